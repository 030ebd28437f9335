package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

const (
	receiptsFile = "receipts.json"
	saveDelay    = time.Second // the longest that a receipt waits to be saved
)

// receipts record how much of each WAL and of the manifest has been synced.
//
// Pebble takes damage in a WAL's last 32 KiB, or anywhere in the manifest, for the torn
// end that a crash leaves, and does not notice a missing WAL. It would then start without
// acknowledged writes, and delete the tables that the rest of the manifest names.
//
// The saved receipts may lag, so no append waits for them. But they never claim too
// much: a receipt is added after its sync, and dropped before its file is removed.
type receipts struct {
	saving  sync.Mutex // keeps saves in order, and guards stopped
	stopped bool

	mu     sync.Mutex // guards the rest
	byName map[string]receipt
	timer  *time.Timer // set while a save is scheduled
}

// receipt is the length and checksum of a file's first bytes.
type receipt struct {
	Bytes int64  `json:"bytes"`
	CRC   uint32 `json:"crc32c"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (r *receipt) Write(data []byte) (int, error) {
	r.Bytes, r.CRC = r.Bytes+int64(len(data)), crc32.Update(r.CRC, castagnoli, data)
	return len(data), nil
}

func isWAL(name string) bool      { return strings.HasSuffix(name, ".log") }
func isManifest(name string) bool { return strings.HasPrefix(name, "MANIFEST-") }

func (f *FS) addReceipt(name string, synced receipt) {
	r := &f.receipts
	r.mu.Lock()
	defer r.mu.Unlock()
	if isManifest(name) { // only the latest manifest counts
		maps.DeleteFunc(r.byName, func(name string, _ receipt) bool { return isManifest(name) })
	}
	if r.byName[name] = synced; r.timer == nil {
		r.timer = time.AfterFunc(saveDelay, f.SaveReceipts)
	}
}

// drop removes the receipts of the files that match. It does not save.
func (r *receipts) drop(matches func(name string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byName, func(name string, _ receipt) bool { return matches(name) })
}

// take cancels the scheduled save, and returns what it would have written.
func (r *receipts) take() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
		r.timer = nil
	}
	encoded, _ := json.Marshal(r.byName) // numbers and text always encode
	return encoded
}

// SaveReceipts writes the receipts now. An error fails the store, as that of any write does.
func (f *FS) SaveReceipts() {
	f.receipts.saving.Lock()
	defer f.receipts.saving.Unlock()
	if !f.receipts.stopped {
		f.try(func() error { return fileutil.Replace(f.FS, f.PathJoin(f.dir, receiptsFile), f.receipts.take()) })
	}
}

// DropWALReceipts is for after a last flush, when the WALs hold nothing that is needed.
func (f *FS) DropWALReceipts() {
	f.receipts.drop(isWAL)
	f.SaveReceipts()
}

// Stop waits for a save of the receipts that is in progress, and prevents further ones.
func (f *FS) Stop() {
	f.receipts.saving.Lock()
	defer f.receipts.saving.Unlock()
	f.receipts.stopped = true
	f.receipts.take()
}

// CheckReceipts loads the saved receipts, and fails with [store.ErrDamaged] if a file does
// not match its own. Call it before Pebble opens the database. A restored backup has none.
func (f *FS) CheckReceipts(logger *slog.Logger) error {
	content, err := fileutil.Read(f.FS, f.PathJoin(f.dir, receiptsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var saved map[string]receipt
	if err := json.Unmarshal(content, &saved); err != nil {
		logger.Warn("the store's logs are not checked, since its "+receiptsFile+" is unreadable", "error", err)
		return nil
	}
	names, err := f.FS.List(f.dir)
	if err != nil {
		return err
	}
	// Pebble reuses an old WAL by renaming it, so one without a receipt may account for a missing one.
	reused := slices.ContainsFunc(names, func(name string) bool { _, known := saved[name]; return isWAL(name) && !known })
	for name, synced := range saved {
		switch path := f.PathJoin(f.dir, name); {
		case slices.Contains(names, name):
			err, f.receipts.byName[name] = f.checkFile(path, synced), synced
		case isWAL(name) && !reused: // Pebble itself notices a missing manifest
			err = fmt.Errorf("%w: %s is missing", store.ErrDamaged, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *FS) checkFile(path string, synced receipt) error {
	file, err := f.FS.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var found receipt
	if _, err = io.Copy(&found, io.LimitReader(file, synced.Bytes)); err == nil && found != synced {
		err = fmt.Errorf("%w: %s has lost some of what was synced to it", store.ErrDamaged, path)
	}
	return err
}
