// Package fileutil has the local file system, and helpers for small files on any file system.
package fileutil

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

// Only the process's own user may read a store.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

// Local is the operating system's file system, with private modes and a clear error for a locked directory.
var Local vfs.FS = localFS{vfs.Default}

type localFS struct{ vfs.FS }

func (f localFS) MkdirAll(dir string, _ fs.FileMode) error { return f.FS.MkdirAll(dir, DirMode) }

func (f localFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := f.FS.Create(name, category)
	if err == nil {
		_ = os.Chmod(name, FileMode) // some file systems have no modes
	}
	return file, err
}

// ErrLocked replaces the system's "resource temporarily unavailable".
var ErrLocked = errors.New("it is locked, most likely by another process or node")

func (f localFS) Lock(name string) (io.Closer, error) {
	// The system's lock keeps out only other processes. Within this one Pebble
	// compares paths, so resolve each to its canonical form.
	dir, err := filepath.Abs(filepath.Dir(name))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	lock, err := f.FS.Lock(filepath.Join(dir, filepath.Base(name)))
	if _, cannotOpen := errors.AsType[*fs.PathError](err); err != nil && !cannotOpen {
		return nil, fmt.Errorf("%w: %w", ErrLocked, err)
	}
	return lock, err
}

// TempSuffix ends the name of the file that [Replace] writes before it renames it.
const TempSuffix = ".new"

// Replace gives a file new content, atomically and durably.
func Replace(files vfs.FS, path string, content []byte) error {
	file, err := files.Create(path+TempSuffix, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+TempSuffix, path); err != nil {
		return err
	}
	return SyncDir(files, files.PathDir(path))
}

// Read returns the content of a small file.
func Read(files vfs.FS, path string) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 1<<20)) // far more than any of the store's small files needs
}

// SyncDir makes a directory's entries durable.
func SyncDir(files vfs.FS, dir string) error {
	directory, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}
