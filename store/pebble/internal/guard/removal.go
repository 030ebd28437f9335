package guard

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

// removals has the paths of the files that are to go later, or sooner, than Pebble would have it.
type removals struct {
	mu sync.Mutex
	// pinned are the tables and blob files that a backup is reading.
	pinned map[string]bool
	// leftovers are those that Pebble has given up, but that were pinned or could not be removed.
	leftovers map[string]bool
	// retired are WALs that must not be reused, since each would keep the end of its old content.
	retired map[string]bool
}

// Link stands in for the hard links of a checkpoint, which not every file system has. It makes
// none, but keeps the file where it is until [FS.Unpin].
func (f *FS) Link(old, path string) error {
	if !strings.HasPrefix(path, f.checkpointPrefix) {
		return f.FS.Link(old, path)
	}
	f.removals.mu.Lock()
	defer f.removals.mu.Unlock()
	f.removals.pinned[old] = true
	return nil
}

// Pinned returns the paths of the files that belong to the checkpoint, but are not in its directory.
func (f *FS) Pinned() []string {
	f.removals.mu.Lock()
	defer f.removals.mu.Unlock()
	return slices.Sorted(maps.Keys(f.removals.pinned))
}

// Unpin lets go of the checkpoint's files, and removes all that Pebble has given up.
func (f *FS) Unpin() (err error) {
	f.removals.mu.Lock()
	leftovers := f.removals.leftovers
	f.removals.pinned, f.removals.leftovers = map[string]bool{}, map[string]bool{}
	f.removals.mu.Unlock()
	for path := range leftovers {
		err = errors.Join(err, f.remove(path))
	}
	return err
}

// Remove returns its error, and leaves the file to the next [FS.Unpin].
func (f *FS) Remove(path string) error {
	f.removals.mu.Lock()
	delete(f.removals.retired, path)
	pinned := f.removals.pinned[path]
	if pinned {
		f.removals.leftovers[path] = true
	}
	f.removals.mu.Unlock()
	if pinned {
		return nil
	}
	return f.remove(path)
}

// remove does nothing after a failure: a file that Pebble thinks it has replaced may then be the only copy.
func (f *FS) remove(path string) (err error) {
	if isWAL(path) {
		f.receipts.drop(func(name string) bool { return name == f.PathBase(path) })
		f.SaveReceipts()
	}
	f.try(func() error { err = f.FS.Remove(path); return nil })
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f.removals.mu.Lock()
	defer f.removals.mu.Unlock()
	f.removals.leftovers[path] = true
	return err
}

// ReuseForWrite makes a new file in place of a retired one.
func (f *FS) ReuseForWrite(old, path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f.removals.mu.Lock() // so that RetireLogs sees the file under one name or the other
	defer f.removals.mu.Unlock()
	if f.removals.retired[old] {
		delete(f.removals.retired, old)
		return f.Create(path, category)
	}
	f.receipts.drop(func(name string) bool { return name == f.PathBase(old) })
	return f.openForWrite(path, func() (vfs.File, error) { return f.FS.ReuseForWrite(old, path, category) })
}

// RetireLogs returns the paths of all WALs and manifests. No later one has any of their bytes.
func (f *FS) RetireLogs() (paths []string, err error) {
	f.removals.mu.Lock()
	defer f.removals.mu.Unlock()
	names, err := f.FS.List(f.dir)
	for _, name := range names {
		if path := f.PathJoin(f.dir, name); isWAL(name) || isManifest(name) {
			paths, f.removals.retired[path] = append(paths, path), true
		}
	}
	return paths, err
}

// Sweep removes retired logs, which Pebble must be done with, and all leftovers, and syncs that.
func (f *FS) Sweep(logs []string) error {
	err := f.Unpin()
	for _, path := range logs {
		err = errors.Join(err, f.remove(path))
	}
	f.try(func() error { return fileutil.SyncDir(f.FS, f.dir) })
	return errors.Join(err, f.failure.Err())
}
