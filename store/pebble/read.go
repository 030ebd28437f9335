package pebble

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Load implements [store.Store].
func (s *Store) Load(_ context.Context, queries []store.Query) ([]store.History, error) {
	histories := make([]store.History, len(queries))
	for i := range queries {
		histories[i].Head = s.head(queries[i].Partition) // before the reader's view is taken
	}
	err := s.use(func() error {
		return s.read(func(r *reader) error {
			for i := range queries {
				if err := errors.Join(r.history(&queries[i], &histories[i]), r.decided(&queries[i], &histories[i])); err != nil {
					return fmt.Errorf("load %s: %w", queries[i].Ref, err)
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return histories, nil
}

// Tail implements [store.Store].
func (s *Store) Tail(_ context.Context, partition int, from uint64, limit int) ([]store.Record, store.Head, error) {
	head, page := s.head(partition), store.Page{Limit: limit}
	err := s.use(func() error {
		return s.read(func(r *reader) error {
			for position := max(from, 1); position <= head.Position && !page.Full(); position++ {
				record, err := r.record(partition, position, true)
				if err != nil {
					return err
				}
				page.Add(&record)
			}
			return nil
		})
	})
	if err != nil {
		return nil, store.Head{}, err
	}
	return page.Records, head, nil
}

// reader reads the logs and their indexes. Its view may include what is not yet
// synced, so its callers name the head to stop at.
type reader struct {
	index, log *pebble.Iterator
	key        []byte

	// The chunk that log is on, so that neighbouring records cost no seek.
	chunk          chunk
	chunkPartition int
}

func (s *Store) read(use func(*reader) error) error {
	index, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	log, err := index.Clone(pebble.CloneOptions{})
	if err != nil {
		return errors.Join(err, index.Close())
	}
	// A failed seek looks like a missing key; Close tells them apart.
	return errors.Join(use(&reader{index: index, log: log}), index.Close(), log.Close())
}

// check returns [store.ErrConflict] if an append may not go after head.
func (r *reader) check(a *store.Append, head store.Head) error {
	if a.Base.Position > head.Position {
		return store.ErrConflict
	}
	if a.Base.Position > 0 {
		if err := r.seek(a.Partition, a.Base.Position); err != nil {
			return err
		}
		if r.chunk.next != a.Base {
			return store.ErrConflict
		}
	}
	for ref := range a.Touches {
		if _, found := r.seekIndex(a.Partition, ref, a.Base.Position); found {
			return store.ErrConflict
		}
		if err := r.index.Error(); err != nil {
			return err
		}
	}
	return nil
}

// seekIndex finds the first of an aggregate's index entries that ends beyond a position.
func (r *reader) seekIndex(partition int, ref domain.Ref, after uint64) (last uint64, found bool) {
	r.key = aggregateKey(r.key, partition, ref, after+1)
	if !r.index.SeekGE(r.key) {
		return 0, false
	}
	return positionIn(r.index.Key(), r.key)
}

func (r *reader) history(query *store.Query, history *store.History) error {
	if query.Limit == 0 {
		return nil
	}
	page := store.Page{Limit: query.Limit}
	defer func() { history.Records = page.Records }()
	var positions []uint64
	last, found := r.seekIndex(query.Partition, query.Ref, query.After)
	for like := slices.Clone(r.key); found && last <= history.Head.Position; {
		entry := decoder{data: r.index.Value()}
		for positions = append(positions[:0], last); entry.more(); {
			positions = append(positions, last-entry.uvarint())
		}
		for _, position := range slices.Backward(positions) {
			if position <= query.After {
				continue
			}
			if history.More = page.Full(); history.More {
				return nil
			}
			record, err := r.recordOf(query, position, true)
			if err := errors.Join(err, entry.err); err != nil {
				return err
			}
			page.Add(&record)
		}
		if found = r.index.Next(); found {
			last, found = positionIn(r.index.Key(), like)
		}
	}
	return r.index.Error()
}

func (r *reader) decided(query *store.Query, history *store.History) error {
	for _, id := range query.RequestIDs {
		r.key = requestKey(r.key, query.Partition, query.Ref, id)
		if !r.index.SeekPrefixGE(r.key) {
			if err := r.index.Error(); err != nil {
				return err
			}
			continue
		}
		entry := decoder{data: r.index.Value()}
		if position := entry.uvarint(); position <= history.Head.Position {
			record, err := r.recordOf(query, position, false)
			if err != nil {
				return err
			}
			history.Decided = append(history.Decided, record)
		}
	}
	return nil
}

// recordOf reads a record that an index names for the query's aggregate.
func (r *reader) recordOf(query *store.Query, position uint64, withEvents bool) (store.Record, error) {
	record, err := r.record(query.Partition, position, withEvents)
	if err == nil && record.Ref != query.Ref {
		err = fmt.Errorf("position %d belongs to another aggregate: %w", position, errDamaged)
	}
	return record, err
}

func (r *reader) record(partition int, position uint64, withEvents bool) (store.Record, error) {
	if err := r.seek(partition, position); err != nil {
		return store.Record{}, err
	}
	return r.chunk.record(withEvents)
}

// seek makes the record at a position the chunk's next.
func (r *reader) seek(partition int, position uint64) (err error) {
	if r.chunkPartition == partition && r.skipTo(position) {
		return nil
	}
	r.key, r.chunk = logKey(r.key, partition, position), chunk{}
	if r.log.SeekGE(r.key) {
		if _, ours := positionIn(r.log.Key(), r.key); ours {
			r.chunkPartition = partition
			r.chunk, err = openChunk(r.log.Value())
		}
	}
	if err = errors.Join(err, r.log.Error()); err == nil && !r.skipTo(position) {
		err = errDamaged
	}
	if err != nil {
		return fmt.Errorf("partition %d, position %d: %w", partition, position, err)
	}
	return nil
}

func (r *reader) skipTo(position uint64) bool {
	for r.chunk.rest.more() && r.chunk.next.Position < position {
		r.chunk.skip()
	}
	return r.chunk.rest.more() && r.chunk.next.Position == position
}

func (r *reader) lastHead(partition int) (store.Head, error) {
	r.key = logKey(r.key, partition, math.MaxUint64)
	if !r.log.SeekLT(r.key) {
		return store.Head{}, r.log.Error()
	}
	last, ours := positionIn(r.log.Key(), r.key)
	if !ours {
		return store.Head{}, nil
	}
	c, err := openChunk(r.log.Value())
	return store.Head{Position: last, Token: c.next.Token}, err
}
