package pebble

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
	"github.com/troupe/troupe/store/pebble/internal/purge"
)

// Erase implements [store.Store].
func (s *Store) Erase(_ context.Context, erasures []store.Erasure) ([]error, error) {
	if err := bounds.Erasures(s.info, erasures); err != nil {
		return nil, err
	}
	return whileOpen(s, func() ([]error, error) { return s.journal.Erase(s.db, erasures) })
}

// Purge implements [store.Store]. It rewrites the files that hold erased records and snapshots,
// and those of the cells that were written since the last purge. It waits for a backup that is
// under way, and [Store.Close] cuts it short.
func (s *Store) Purge(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	_, err := whileOpen(s, func() (any, error) { return nil, s.failure.ReadError(s.purge(ctx)) })
	if errors.Is(err, context.Canceled) && s.lifetime.Err() != nil {
		err = errors.New("the store was closed meanwhile")
	}
	if err != nil {
		return fmt.Errorf("purge the store: %w", err)
	}
	return nil
}

func (s *Store) purge(ctx context.Context) error {
	if err := s.purging.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.purging.Release(1)
	keys, forget, err := s.journal.Unpurged(s.db)
	if err != nil {
		return err
	}
	cells := purge.Span{Start: cellsStart, End: cellsEnd, Touch: s.touchCell}
	if err := s.purger.Compact(ctx, s.db, keys, cells); err != nil {
		return err
	}
	if err := cmp.Or(forget(), s.failure.Err()); err != nil {
		return err
	}
	if err := s.checkpointed.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.checkpointed.Release(1)
	return errors.Join(s.removeCheckpoints(), s.purger.RemoveFiles(ctx, s.db))
}

// touchCell writes a cell again as it is.
func (s *Store) touchCell(key []byte) error {
	s.swapping.Lock()
	defer s.swapping.Unlock()
	var value []byte
	if err := s.iterate(func(iter *pebble.Iterator) error {
		if iter.SeekPrefixGE(key) {
			value = bytes.Clone(iter.Value())
		}
		return iter.Error()
	}); err != nil {
		return err
	}
	if value == nil {
		return s.db.Delete(key, pebble.NoSync)
	}
	return s.db.Set(key, value, pebble.NoSync)
}
