package pebble

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Users' data is for the process's own user alone.
const (
	dirMode  = 0o700
	fileMode = 0o600
)

// localFS is the real file system.
type localFS struct{ vfs.FS }

var local vfs.FS = localFS{vfs.Default}

func (f localFS) MkdirAll(dir string, _ fs.FileMode) error { return f.FS.MkdirAll(dir, dirMode) }

func (f localFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := f.FS.Create(name, category)
	if err == nil {
		_ = os.Chmod(name, fileMode) // some file systems have no modes
	}
	return file, err
}

var errLocked = errors.New("it is locked, most likely by another process or node")

// Lock names a failure to lock, which otherwise reads "resource temporarily unavailable".
func (f localFS) Lock(name string) (io.Closer, error) {
	// The system's lock keeps out only other processes. Within this one Pebble
	// compares paths, so each directory must have just one.
	dir, err := filepath.Abs(filepath.Dir(name))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	lock, err := f.FS.Lock(filepath.Join(dir, filepath.Base(name)))
	if _, cannotOpen := errors.AsType[*fs.PathError](err); err != nil && !cannotOpen {
		return nil, fmt.Errorf("%w: %w", errLocked, err)
	}
	return lock, err
}

// replaceFile gives a file new content, atomically and durably.
func replaceFile(files vfs.FS, path string, content []byte) error {
	file, err := files.Create(path+unfinishedSuffix, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+unfinishedSuffix, path); err != nil {
		return err
	}
	return syncDir(files, files.PathDir(path))
}

const unfinishedSuffix = ".new"

func readFile(files vfs.FS, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 1<<20)) // far more than any of ours has
}

func syncDir(files vfs.FS, dir string) error {
	directory, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}
