package mongo

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Erase implements [store.Store]. The erasures of each shard are one transaction, which rewrites their blocks.
func (s *Store) Erase(ctx context.Context, erasures []store.Erasure) ([]error, error) {
	if err := bounds.Erasures(s.info, erasures); err != nil {
		return nil, err
	}
	refusals, all := make([]error, len(erasures)), make([]*erasing, len(erasures))
	for i := range erasures {
		all[i] = &erasing{&erasures[i], &refusals[i]}
	}
	if err := s.whileOpen(func() error {
		return writeEach(byShard(s, all, (*erasing).partition), func(group []*erasing) error {
			partitions := partitionsOf(group, (*erasing).partition)
			return s.contend(ctx, partitions, func(ctx context.Context, _ bool) error { return s.erase(ctx, partitions, group) })
		})
	}); err != nil {
		return nil, err
	}
	return refusals, nil
}

// erasing is an erasure and its result.
type erasing struct {
	*store.Erasure
	refusal *error
}

func (e *erasing) partition() int { return e.Partition }

// rewrite is the records that some erasures name, by address, and the blocks that have them.
type rewrite struct {
	records map[int64]store.Record
	changed map[int64]bool
	blocks  map[int64]*block
}

func (s *Store) erase(ctx context.Context, partitions []int, erasures []*erasing) error {
	v, err := s.now(ctx, partitions)
	if err != nil {
		return err
	}
	heads, err := v.heads(ctx, partitions, anyNumber)
	if err != nil {
		return err
	}
	r := &rewrite{map[int64]store.Record{}, map[int64]bool{}, map[int64]*block{}}
	if err := v.scan(ctx, r.scans(erasures)); err != nil {
		return err
	}
	var statements []statement
	for _, e := range erasures {
		if *e.refusal = r.apply(e.Erasure); *e.refusal == nil {
			statements = append(statements, removeSnapshot(snapshotAt(e.Partition, s.aggregateKey(e.Partition, e.Ref)), heads[e.Partition].Position))
		}
	}
	for _, first := range slices.Sorted(maps.Keys(r.blocks)) {
		was := r.blocks[first]
		now, err := r.rewritten(was)
		if err != nil {
			return err
		}
		if now.Checksum != was.Checksum {
			asRead := location{was.Partition, first}.filter("x", was.Checksum)
			statements = append(statements, update(asRead, command("$set", command("r", now.Records, "x", now.Checksum)), len(now.Records)))
		}
	}
	return s.commit(ctx, statements)
}

func (r *rewrite) scans(erasures []*erasing) (scans []*scan) {
	for _, e := range erasures {
		for i := range e.Records {
			position := e.Records[i].Was.Head.Position
			c := positions(e.Partition, position, position, func(record *store.Record) bool {
				r.records[address(e.Partition, position)] = *record
				return false
			})
			c.found = func(b *block) { r.blocks[b.First] = b }
			scans = append(scans, c)
		}
	}
	return scans
}

func (r *rewrite) apply(e *store.Erasure) error {
	stored := make([]store.Record, len(e.Records))
	for i := range stored {
		stored[i] = r.records[address(e.Partition, e.Records[i].Was.Head.Position)]
	}
	records, err := e.Apply(stored)
	for _, record := range records {
		at := address(e.Partition, record.Head.Position)
		r.records[at], r.changed[at] = record, true
	}
	return err
}

func (r *rewrite) rewritten(was *block) (*block, error) {
	now := &block{First: was.First, Partition: was.Partition}
	var key int64
	err := was.each(func(_ uint64, of int64) bool { key = of; return true }, func(record *store.Record) bool {
		if at := address(was.Partition, record.Head.Position); r.changed[at] {
			*record = r.records[at]
		}
		now.add(key, record.Head, record.Number, record)
		return true
	})
	if err == nil && !now.seal() {
		err = fmt.Errorf("the erasure would take a block past %d MiB", documentBytes>>20)
	}
	return now, err
}
