package pebble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/semaphore"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
	"github.com/troupe/troupe/store/pebble/internal/failure"
	"github.com/troupe/troupe/store/pebble/internal/guard"
	"github.com/troupe/troupe/store/pebble/internal/journal"
	"github.com/troupe/troupe/store/pebble/internal/purge"
)

// Store implements [store.Store] on a directory. [Open] makes one.
type Store struct {
	// This package opens, closes and backs up the database, and keeps the cells in it.
	// Package journal keeps the logs there, and package guard stands between Pebble and
	// the disk. Those two know nothing of each other, and share only the failure latch.
	// Package purge takes what was erased out of the files.
	//
	// Pebble shows a write to readers before it is synced. So a call that has read cells
	// waits for the sync of the latest swap before it answers, holding no lock meanwhile.

	db      *pebble.DB
	journal *journal.Journal
	guard   *guard.FS
	purger  purge.Purger
	failure failure.Latch
	lock    *pebble.Lock // nil if db took its own
	info    store.Info
	logger  *slog.Logger
	files   vfs.FS // without the guard
	dir     string

	closing  sync.RWMutex // calls share it and Close takes it, because a closed Pebble panics
	closed   bool
	lifetime context.Context //nolint:containedctx // it ends when Close is called
	end      context.CancelFunc
	panicked atomic.Bool

	purging      *semaphore.Weighted
	backingUp    sync.Mutex
	checkpointed *semaphore.Weighted // held by a backup, whose files a purge could not remove

	swapping sync.Mutex                    // held from a swap's check until its batch is applied, so swaps share syncs
	lastSwap atomic.Pointer[chan struct{}] // closed when the latest swap is synced, and so all before it
}

// Info implements [store.Store].
func (s *Store) Info() store.Info { return s.info }

// Append implements [store.Store].
func (s *Store) Append(_ context.Context, appends []store.Append) ([]store.Appended, error) {
	if err := bounds.Appends(s.info, appends); err != nil {
		return nil, err
	}
	return whileOpen(s, func() ([]store.Appended, error) { return s.journal.Append(s.db, appends) })
}

// Load implements [store.Store].
func (s *Store) Load(_ context.Context, queries []store.Query) ([]store.History, error) {
	if err := bounds.Queries(s.info, queries); err != nil {
		return nil, err
	}
	return whileOpen(s, func() ([]store.History, error) { return s.journal.Load(s.db, queries) })
}

// Tails implements [store.Store].
func (s *Store) Tails(_ context.Context, spans []store.Span) ([]store.Tail, error) {
	if err := bounds.Spans(s.info, spans); err != nil {
		return nil, err
	}
	return whileOpen(s, func() ([]store.Tail, error) { return s.journal.Tails(s.db, spans) })
}

// Heads implements [store.Store].
func (s *Store) Heads(context.Context) ([]store.Head, error) {
	return whileOpen(s, func() ([]store.Head, error) { return s.journal.Heads(), nil })
}

// Close implements [store.Store]. If the store has failed, it returns why.
func (s *Store) Close() error {
	s.end()
	s.closing.Lock()
	defer s.closing.Unlock()
	var err error
	if !s.closed && s.failure.Err() == nil {
		// After a flush, the next start has no write-ahead log to check or replay.
		if err = s.catchPanic(s.db.Flush); err == nil {
			s.guard.DropWALReceipts()
		}
	}
	err = cmp.Or(err, s.closeDB())
	return cmp.Or(s.failure.Err(), err)
}

// closeDB needs s.closing to be locked.
func (s *Store) closeDB() (err error) {
	// After a panic Pebble may still hold its own locks, and closing it would hang.
	if s.closed || s.panicked.Load() {
		return nil
	}
	s.closed = true
	if s.db != nil {
		err = s.catchPanic(s.db.Close)
	}
	s.guard.Stop() // before the lock lets another process in
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// whileOpen runs a call unless the store has failed or is closed, and keeps it open meanwhile.
// It returns either a result or an error.
func whileOpen[T any](s *Store, call func() (T, error)) (none T, _ error) {
	s.closing.RLock()
	defer s.closing.RUnlock()
	if cause := s.failure.Err(); cause != nil {
		return none, fmt.Errorf("%w since an earlier fault: %w", store.ErrUnavailable, cause)
	}
	if s.closed {
		return none, fmt.Errorf("%w: closed", store.ErrUnavailable)
	}
	var result T
	if err := s.catchPanic(func() (err error) { result, err = call(); return err }); err != nil {
		return none, err
	}
	return result, nil
}

// catchPanic turns a panic into a failure of the store.
func (s *Store) catchPanic(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			s.panicked.Store(true)
			err = s.failure.Fail(fmt.Errorf("pebble panicked: %v", value))
		}
	}()
	return call()
}

// iterate calls read with an iterator over the database as it is now.
func (s *Store) iterate(read func(*pebble.Iterator) error) error {
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	return s.failure.ReadError(cmp.Or(read(iter), iter.Close()))
}

func (s *Store) onFailure(cause error) {
	s.logger.Error("the store has failed, and takes no calls until it is opened again", "error", cause)
	go s.Close() // stops Pebble's background work, which can only fail now
}
