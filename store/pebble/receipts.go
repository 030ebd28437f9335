package pebble

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store"
)

const (
	receiptsFile = "receipts.json"
	// receiptDelay is how long the receipt for a log's sync may wait to be saved.
	receiptDelay = time.Second
)

// receipts say, in a file of their own, what the disk has confirmed of Pebble's logs
// and manifest, so that [Open] can tell damage from the torn end that a crash leaves.
//
// Pebble cannot. It takes damage in a log's last 32 KiB, or anywhere in the manifest,
// for the end of that file, and does not miss a log. It would then go on without
// acknowledged writes, and delete the tables that the rest of the manifest names.
//
// What is saved may lag, so no append waits for it. But it never claims too much: a
// receipt is issued after its sync, and withdrawn before its file is removed.
type receipts struct {
	store *Store

	saving sync.Mutex // keeps saves in order
	ended  bool

	mu     sync.Mutex
	byName map[string]receipt
	timer  *time.Timer // set while a save is due
}

// receipt describes the start of a file.
type receipt struct {
	Bytes int64  `json:"bytes"`
	CRC   uint32 `json:"crc32c"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (r *receipt) Write(data []byte) (int, error) {
	r.Bytes, r.CRC = r.Bytes+int64(len(data)), crc32.Update(r.CRC, castagnoli, data)
	return len(data), nil
}

func isLog(name string) bool      { return strings.HasSuffix(name, ".log") }
func isManifest(name string) bool { return strings.HasPrefix(name, "MANIFEST-") }

// issue notes that a file is synced.
func (r *receipts) issue(name string, synced receipt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if isManifest(name) { // only the latest counts
		maps.DeleteFunc(r.byName, func(name string, _ receipt) bool { return isManifest(name) })
	}
	if r.byName[name] = synced; r.timer == nil {
		r.timer = time.AfterFunc(receiptDelay, r.save)
	}
}

// withdraw drops the receipts of the files that match, as of the next save.
func (r *receipts) withdraw(matches func(name string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byName, func(name string, _ receipt) bool { return matches(name) })
}

// save breaks the store if it fails, as any write does.
func (r *receipts) save() {
	r.saving.Lock()
	defer r.saving.Unlock()
	if s := r.store; !r.ended {
		s.attempt(func() error { return replaceFile(s.files, s.enginePath(receiptsFile), r.take()) })
	}
}

// take returns what is to be saved, and calls off the save that is due.
func (r *receipts) take() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
		r.timer = nil
	}
	encoded, _ := json.Marshal(r.byName) // it has only numbers and text
	return encoded
}

// end waits for a save in progress, and allows no more.
func (r *receipts) end() {
	r.saving.Lock()
	defer r.saving.Unlock()
	r.ended = true
	r.take()
}

// check loads the saved receipts, and holds the files to them. A backup has none.
func (r *receipts) check() error {
	s := r.store
	content, err := readFile(s.files, s.enginePath(receiptsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var saved map[string]receipt
	if err := json.Unmarshal(content, &saved); err != nil {
		s.logger.Warn("the store's logs are not checked, since its "+receiptsFile+" is unreadable", "error", err)
		return nil
	}
	names, err := s.files.List(s.enginePath(""))
	if err != nil {
		return err
	}
	// A log without a receipt may be an old one, which Pebble has renamed to use it again.
	reused := slices.ContainsFunc(names, func(name string) bool { _, known := saved[name]; return isLog(name) && !known })
	for name, synced := range saved {
		switch {
		case slices.Contains(names, name):
			err, r.byName[name] = synced.check(s.files, s.enginePath(name)), synced
		case isLog(name) && !reused: // Pebble itself misses a manifest
			err = fmt.Errorf("%w: %s is missing", store.ErrDamaged, s.enginePath(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *receipt) check(files vfs.FS, path string) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var found receipt
	if _, err = io.Copy(&found, io.LimitReader(file, r.Bytes)); err == nil && found != *r {
		err = fmt.Errorf("%w: %s has lost some of what was synced to it", store.ErrDamaged, path)
	}
	return err
}
