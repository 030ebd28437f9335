package pebble

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// failStop is the file system that Pebble writes to. The first write that fails
// breaks the store, and from then on every write is dropped and said to succeed.
//
// Pebble must not see the error. If it cannot close or start a log, it unlocks a
// mutex twice, which ends the process whatever recovers. If it cannot write a
// table, it tries again for ever while writes and Open hang. This way the disk
// stays as a crash would have left it, which Pebble can recover from, and
// nothing is acknowledged because [Store.awaitSync] finds the store broken.
//
// The files of a backup's checkpoint are exempt: their faults fail only the backup.
type failStop struct {
	vfs.FS
	store *Store
}

// attempt runs a write unless the store is broken, and reports whether it took effect.
func (f failStop) attempt(write func() error) bool {
	if f.store.fault() != nil {
		return false
	}
	err := write()
	if err != nil {
		_ = f.store.breakDown(err)
	}
	return err == nil
}

func (f failStop) guard(name string, open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	if !f.attempt(func() (err error) {
		file, err = open()
		file, err = padIfLog(name, file, err)
		return err
	}) {
		return vfs.NewMem().Create(f.PathBase(name), vfs.WriteCategoryUnspecified)
	}
	return &failStopFile{file, f}, nil
}

func (f failStop) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if f.store.isScratch(name) {
		return asScratch(f.FS.Create(name, category))
	}
	// Pebble points a marker at a new manifest before that one's name is synced, so
	// a crash could keep the marker alone, and the store would never open again.
	if strings.HasPrefix(f.PathBase(name), "marker.") {
		f.attempt(func() error { return syncDir(f.FS, f.PathDir(name)) })
	}
	return f.guard(name, func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f failStop) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.guard(name, func() (vfs.File, error) { return f.FS.ReuseForWrite(old, name, category) })
}

func (f failStop) OpenDir(name string) (vfs.File, error) {
	if f.store.isScratch(name) {
		return asScratch(f.FS.OpenDir(name))
	}
	dir, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, err
	}
	return &failStopFile{dir, f}, nil
}

func (f failStop) Rename(old, name string) error {
	f.attempt(func() error { return f.FS.Rename(old, name) })
	return nil
}

// Remove may fail, which only leaves a file behind. But once writes are dropped,
// what Pebble takes for obsolete is the only copy.
func (f failStop) Remove(name string) (err error) {
	f.attempt(func() error { err = f.FS.Remove(name); return nil })
	return err
}

type failStopFile struct {
	vfs.File
	files failStop
}

func (f *failStopFile) Write(data []byte) (int, error) {
	f.files.attempt(func() error { _, err := f.File.Write(data); return err })
	return len(data), nil
}

func (f *failStopFile) Sync() error {
	f.files.attempt(f.File.Sync)
	return nil
}

func (f *failStopFile) SyncData() error {
	f.files.attempt(f.File.SyncData)
	return nil
}

func (f *failStopFile) SyncTo(length int64) (full bool, _ error) {
	f.files.attempt(func() (err error) { full, err = f.File.SyncTo(length); return err })
	return full, nil
}

func (f *failStopFile) Close() error {
	err := f.File.Close()
	f.files.attempt(func() error { return err })
	return nil
}

var errLocked = errors.New("it is locked, most likely by another process or node")

// Lock names a failure to lock, which otherwise reads "resource temporarily unavailable".
func (f failStop) Lock(name string) (io.Closer, error) {
	// The system's lock keeps out only other processes. Within this one Pebble
	// compares paths, so each directory must have just one.
	if f.FS == vfs.Default {
		dir, err := filepath.Abs(filepath.Dir(name))
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return nil, err
		}
		name = filepath.Join(dir, filepath.Base(name))
	}
	lock, err := f.FS.Lock(name)
	if _, cannotOpen := errors.AsType[*fs.PathError](err); err != nil && !cannotOpen {
		return nil, fmt.Errorf("%w: %w", errLocked, err)
	}
	return lock, err
}
