package pebble

import (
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
func (s *Store) attempt(write func() error) bool {
	if s.failure.Err() != nil {
		return false
	}
	err := write()
	if err != nil {
		_ = s.failure.Fail(err)
	}
	return err == nil
}

func (f failStop) guard(name string, open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	if !f.store.attempt(func() (err error) {
		if file, err = open(); err == nil && isLog(name) {
			file, err = pad(file)
		}
		return err
	}) {
		return vfs.NewMem().Create(f.PathBase(name), vfs.WriteCategoryUnspecified)
	}
	guarded := &failStopFile{File: file, store: f.store, name: f.PathBase(name)}
	if isLog(guarded.name) || isManifest(guarded.name) {
		guarded.written = &receipt{}
	}
	return guarded, nil
}

func (f failStop) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if f.store.isScratch(name) {
		return asScratch(f.FS.Create(name, category))
	}
	// Pebble points a marker at a new manifest before that one's name is synced, so
	// a crash could keep the marker alone, and the store would never open again.
	if strings.HasPrefix(f.PathBase(name), "marker.") {
		f.store.attempt(func() error { return syncDir(f.FS, f.PathDir(name)) })
	}
	return f.guard(name, func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f failStop) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f.withdrawReceipt(old)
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
	return &failStopFile{File: dir, store: f.store}, nil
}

// List is no write, but if it fails at the end of Pebble's start, that leaves goroutines running.
func (f failStop) List(dir string) (names []string, err error) {
	if f.store.isScratch(dir) {
		return f.FS.List(dir)
	}
	f.store.attempt(func() error { names, err = f.FS.List(dir); return err })
	return names, nil
}

func (f failStop) Rename(old, name string) error {
	f.store.attempt(func() error { return f.FS.Rename(old, name) })
	return nil
}

// Remove may fail, which only leaves a file behind. But once writes are dropped,
// what Pebble takes for obsolete is the only copy.
func (f failStop) Remove(name string) (err error) {
	if isLog(name) {
		f.withdrawReceipt(name)
		f.store.receipts.save()
	}
	f.store.attempt(func() error { err = f.FS.Remove(name); return nil })
	return err
}

func (f failStop) withdrawReceipt(path string) {
	f.store.receipts.withdraw(func(name string) bool { return name == f.PathBase(path) })
}

type failStopFile struct {
	vfs.File
	store   *Store
	name    string
	written *receipt // nil unless the file is a log or a manifest
}

func (f *failStopFile) Write(data []byte) (int, error) {
	if f.written != nil {
		_, _ = f.written.Write(data)
	}
	f.store.attempt(func() error { _, err := f.File.Write(data); return err })
	return len(data), nil
}

func (f *failStopFile) Sync() error     { return f.sync(f.File.Sync) }
func (f *failStopFile) SyncData() error { return f.sync(f.File.SyncData) }

func (f *failStopFile) sync(sync func() error) error {
	if f.store.attempt(sync) && f.written != nil {
		f.store.receipts.issue(f.name, *f.written)
		if isManifest(f.name) { // no append waits for this
			f.store.receipts.save()
		}
	}
	return nil
}

func (f *failStopFile) SyncTo(length int64) (full bool, _ error) {
	f.store.attempt(func() (err error) { full, err = f.File.SyncTo(length); return err })
	return full, nil
}

func (f *failStopFile) Close() error {
	err := f.File.Close()
	f.store.attempt(func() error { return err })
	return nil
}
