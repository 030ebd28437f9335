package pebble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// Store implements [store.Store] on a directory. [Open] makes one.
type Store struct {
	// What a write costs in Pebble is its keys, and above all keys in random order:
	// a log key, an aggregate key and a request key for each record took half of a
	// command's time. So an append only adds pages to one journal, for all
	// partitions, whose keys ascend and overlap no older table. Each partition's
	// index of its recent records is kept in memory, and written in bulk, as a
	// segment, now and then. Open rebuilds it from the journal's end.
	//
	// Pebble shows a write to readers before its sync has ended. So the store keeps
	// each partition's synced head in memory, moves it only after the sync, and
	// ends every read of a log there. Once a write has failed, nobody knows what is
	// on disk, and all calls fail until the store is opened again.

	db     *pebble.DB
	lock   *pebble.Lock // nil if db took its own
	info   store.Info
	hasher hasher
	limits limits
	logger *slog.Logger
	files  vfs.FS
	dir    string

	receipts *receipts

	backingUp sync.Mutex

	// life is shared by calls and taken by Close, since a closed Pebble panics.
	life     sync.RWMutex
	closed   bool
	broken   atomic.Pointer[error]
	panicked atomic.Bool

	// appending[p] is held from the check of an append to p until its sync has ended.
	appending []sync.Mutex
	writing   sync.Mutex // guards writer
	writer    writer

	mu      sync.Mutex // guards what readers see, by partition
	heads   []store.Head
	recents []recent

	// swapping is held from a swap's check until it is visible, so swaps share syncs.
	// lastSwap is closed once the latest is synced, and so all before it. Whoever has
	// read cells waits for that before it answers, and holds up no swap meanwhile.
	swapping sync.Mutex
	lastSwap atomic.Pointer[chan struct{}]
}

// Info implements [store.Store].
func (s *Store) Info() store.Info { return s.info }

// Heads implements [store.Store].
func (s *Store) Heads(context.Context) (heads []store.Head, err error) {
	err = s.use(func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		heads = slices.Clone(s.heads)
		return nil
	})
	return heads, err
}

// Close implements [store.Store]. If the store has failed, it returns why.
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	var err error
	if !s.closed && s.fault() == nil {
		err = s.contain(s.flush)
	}
	err = cmp.Or(err, s.closeEngine())
	return cmp.Or(s.fault(), err)
}

// flush moves all that is in the logs to tables, so that the next start has none to replay or check.
func (s *Store) flush() error {
	if err := s.db.Flush(); err != nil {
		return err
	}
	s.receipts.withdraw(isLog)
	s.receipts.save()
	return nil
}

// closeEngine needs life.
func (s *Store) closeEngine() (err error) {
	// After a panic Pebble may still hold its own locks, and closing it would hang.
	if s.closed || s.panicked.Load() {
		return nil
	}
	s.closed = true
	if s.db != nil {
		err = s.contain(s.db.Close)
	}
	s.receipts.end() // before another may open the store
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// use runs one call on the open database.
func (s *Store) use(call func() error) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if cause := s.fault(); cause != nil {
		return fmt.Errorf("%w since an earlier fault: %w", store.ErrUnavailable, cause)
	}
	if s.closed {
		return fmt.Errorf("%w: closed", store.ErrUnavailable)
	}
	return s.contain(call)
}

// contain turns a panic into a broken store.
func (s *Store) contain(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			s.panicked.Store(true)
			err = s.breakDown(fmt.Errorf("pebble panicked: %v", value))
		}
	}()
	return call()
}

// explainRead marks the error of a read that has met damage. A broken store drops
// the files that it is given, so there a read's error proves none.
func (s *Store) explainRead(err error) error {
	switch {
	case err == nil:
		return nil
	case s.fault() != nil:
		return s.fault()
	case pebble.IsCorruptionError(err) || errors.Is(err, codec.ErrMalformed):
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return err
}

// apply shows a batch to readers and starts its sync, so that the next batch can share it.
func (s *Store) apply(batch *pebble.Batch) error { return s.db.ApplyNoSyncWait(batch, pebble.Sync) }

// awaitSync is given what [Store.apply] returned.
func (s *Store) awaitSync(batch *pebble.Batch, err error) error {
	if err == nil {
		err = batch.SyncWait()
	}
	if err != nil {
		return s.breakDown(err)
	}
	return s.fault()
}

// fault returns what broke the store, or nil.
func (s *Store) fault() error {
	if cause := s.broken.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (s *Store) breakDown(cause error) error {
	if s.broken.CompareAndSwap(nil, &cause) {
		s.logger.Error("the store has failed, and takes no calls until it is opened again", "error", cause)
		go s.Close() // stops Pebble's background work, which can only fail now
	}
	return cause
}
