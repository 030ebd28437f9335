// Package guard is the file system that Pebble runs on. It wraps the real one, so that
// a bad disk neither ends the process nor loses an acknowledged write unnoticed.
//
// Pebble must not see a write fail. If it cannot close or start a write-ahead log (WAL),
// it unlocks a mutex twice, which ends the process. If it cannot write a table, it retries
// for ever while writes hang. So a failed write sets the store's [failure.Latch], and it
// and all later writes are dropped but reported as successes. The disk stays as a crash
// would have left it, and nothing is acknowledged, because writers check the latch.
//
// The other guards have a file each:
//   - receipts.go records what was synced, to tell damage from a write that a crash tore.
//   - blobs.go finds damaged blob files before Pebble panics on them.
//   - padding.go extends WALs ahead of their writes, which makes syncs faster.
//   - removal.go keeps the files that a backup reads, and removes those that a purge must not leave.
package guard

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store/pebble/internal/failure"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

// FS guards the files of one Pebble database.
type FS struct {
	vfs.FS
	dir, checkpointPrefix string
	failure               *failure.Latch
	receipts              receipts
	removals              removals
}

// New guards the database in dir. Paths that start with checkpointPrefix belong to backups:
// their errors reach Pebble, and fail only the backup. The caller must call [FS.Stop].
func New(files vfs.FS, dir, checkpointPrefix string, latch *failure.Latch) *FS {
	return &FS{
		FS: files, dir: dir, checkpointPrefix: checkpointPrefix, failure: latch, receipts: receipts{byName: map[string]receipt{}},
		removals: removals{pinned: map[string]bool{}, leftovers: map[string]bool{}, retired: map[string]bool{}},
	}
}

// try runs a write unless the store has failed, and reports whether it took effect.
func (f *FS) try(write func() error) bool {
	if f.failure.Err() != nil {
		return false
	}
	err := write()
	if err != nil {
		_ = f.failure.Fail(err)
	}
	return err == nil
}

// openForWrite guards the file that open returns. After a failure it returns a file in memory.
func (f *FS) openForWrite(path string, open func() (vfs.File, error)) (vfs.File, error) {
	file := &guardedFile{fs: f, name: f.PathBase(path)}
	if !f.try(func() (err error) {
		if file.File, err = open(); err == nil && isWAL(path) {
			file.File, err = pad(file.File)
		}
		return err
	}) {
		return vfs.NewMem().Create(file.name, vfs.WriteCategoryUnspecified)
	}
	if isWAL(file.name) || isManifest(file.name) {
		file.written = &receipt{}
	}
	return file, nil
}

// Create implements [vfs.FS].
func (f *FS) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(path, f.checkpointPrefix) {
		return withoutSync(f.FS.Create(path, category))
	}
	// Pebble points a marker at a new manifest before it syncs the manifest's directory
	// entry. A crash could keep only the marker, and the store would never open again.
	if strings.HasPrefix(f.PathBase(path), "marker.") {
		f.try(func() error { return fileutil.SyncDir(f.FS, f.PathDir(path)) })
	}
	return f.openForWrite(path, func() (vfs.File, error) { return f.FS.Create(path, category) })
}

// OpenDir implements [vfs.FS].
func (f *FS) OpenDir(path string) (vfs.File, error) {
	dir, err := f.FS.OpenDir(path)
	if err != nil || strings.HasPrefix(path, f.checkpointPrefix) {
		return withoutSync(dir, err)
	}
	return &guardedFile{File: dir, fs: f}, nil
}

// List is treated as a write, because Pebble leaks goroutines if it fails late in Open.
func (f *FS) List(dir string) (names []string, err error) {
	if strings.HasPrefix(dir, f.checkpointPrefix) {
		return f.FS.List(dir)
	}
	f.try(func() error { names, err = f.FS.List(dir); return err })
	return names, nil
}

// Rename implements [vfs.FS].
func (f *FS) Rename(old, path string) error {
	f.try(func() error { return f.FS.Rename(old, path) })
	return nil
}

type guardedFile struct {
	vfs.File
	fs      *FS
	name    string
	written *receipt // nil unless the file is a WAL or a manifest
}

func (f *guardedFile) Write(data []byte) (int, error) {
	if f.written != nil {
		_, _ = f.written.Write(data)
	}
	f.fs.try(func() error { _, err := f.File.Write(data); return err })
	return len(data), nil
}

func (f *guardedFile) Sync() error     { return f.sync(f.File.Sync) }
func (f *guardedFile) SyncData() error { return f.sync(f.File.SyncData) }

func (f *guardedFile) sync(sync func() error) error {
	if f.fs.try(sync) && f.written != nil {
		f.fs.addReceipt(f.name, *f.written)
		if isManifest(f.name) { // no append waits for a manifest, so this need not be delayed
			f.fs.SaveReceipts()
		}
	}
	return nil
}

func (f *guardedFile) SyncTo(length int64) (full bool, _ error) {
	f.fs.try(func() (err error) { full, err = f.File.SyncTo(length); return err })
	return full, nil
}

func (f *guardedFile) Close() error {
	err := f.File.Close()
	f.fs.try(func() error { return err })
	return nil
}

// unsyncedFile is a file of a checkpoint. Nothing needs it after a crash, and writers
// wait while it is made, so it is never synced.
type unsyncedFile struct{ vfs.File }

func withoutSync(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return unsyncedFile{file}, nil
}

func (unsyncedFile) Sync() error                { return nil }
func (unsyncedFile) SyncData() error            { return nil }
func (unsyncedFile) SyncTo(int64) (bool, error) { return false, nil }
