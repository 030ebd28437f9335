package mongo

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/store"
)

// cell is the content of a cell's document. It is zero for one that does not exist.
type cell struct {
	Revision int64  `bson:"v"`
	Value    []byte `bson:"d"`
	// Stamp is random, and new with each write. A revision starts over when a cell is removed.
	Stamp int64 `bson:"s"`
}

func readCell(document bson.Raw) (c cell, err error) {
	if document == nil {
		return c, nil
	}
	if err = decode(document, &c); c.Value == nil {
		c.Value = []byte{}
	}
	return c, err
}

func (c cell) under(key string) store.Cell {
	return store.Cell{Key: key, Value: c.Value, Revision: uint64(c.Revision)}
}

// readNow reads a snapshot that has all that was acknowledged in some partitions.
func (s *Store) readNow(ctx context.Context, partitions []int, read func(context.Context, *view) error) error {
	return s.whileOpen(func() error {
		if len(partitions) == 0 {
			return nil
		}
		return s.on(ctx, partitions, func(ctx context.Context) error {
			v, err := s.now(ctx, partitions)
			if err != nil {
				return err
			}
			return read(ctx, v)
		})
	})
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	cells, locations := make([]store.Cell, len(keys)), make([]location, len(keys))
	for i, key := range keys {
		locations[i] = s.cellAt(key)
	}
	if err := s.readNow(ctx, partitionsOf(locations, location.partitionOf), func(ctx context.Context, v *view) error {
		documents, err := v.fetch(ctx, locations)
		for i := 0; i < len(keys) && err == nil; i++ {
			var found cell
			found, err = readCell(documents[locations[i]])
			cells[i] = found.under(keys[i])
		}
		return err
	}); err != nil {
		return nil, err
	}
	return cells, nil
}

// Cells implements [store.Store]. A range asks every shard, unless its prefix fixes the home of its cells.
func (s *Store) Cells(ctx context.Context, ranges []store.Range) ([][]store.Cell, error) {
	lists, err := s.list(ctx, ranges, true)
	for i := range lists {
		if r := ranges[i]; isLookup(r) && (len(lists[i]) == 0 || lists[i][0].Key != r.Prefix) {
			return s.list(ctx, ranges, false)
		}
	}
	return lists, err
}

// isLookup reports whether a range's answer is the cell under its prefix, if there is one. That is how a caller
// reads a cell at the same moment as some ranges.
func isLookup(r store.Range) bool {
	return r == store.Range{Prefix: r.Prefix, Limit: 1} && r.Prefix != ""
}

// list reads ranges. If it is hopeful, a lookup asks only the home of its prefix.
func (s *Store) list(ctx context.Context, ranges []store.Range, hopeful bool) ([][]store.Cell, error) {
	lists, homes := make([][]store.Cell, len(ranges)), make([][]int, len(ranges))
	everywhere := upTo(s.info.Partitions)
	var partitions []int
	for i, r := range ranges {
		if home, fixed := homeOf(r.Prefix, s.info.Partitions); fixed || hopeful && isLookup(r) {
			homes[i], partitions = []int{home}, append(partitions, home)
		} else {
			homes[i], partitions = everywhere, slices.Clip(everywhere)
		}
	}
	if err := s.readNow(ctx, partitionsOf(partitions, func(p int) int { return p }), func(ctx context.Context, v *view) error {
		return inParallel(upTo(len(ranges)), func(i int) (err error) {
			lists[i], err = v.listRange(ctx, ranges[i], homes[i])
			return err
		})
	}); err != nil {
		return nil, err
	}
	return lists, nil
}

func (v *view) listRange(ctx context.Context, r store.Range, homes []int) ([]store.Cell, error) {
	const batch = 4096
	page, order := store.CellPage{Limit: r.Limit}, 1
	if r.Descending {
		order = -1
	}
	for more := true; more && !page.Full(); {
		keys := command("$gte", r.Prefix, "$gt", r.After) // which only strings match
		if end := r.End(); end != "" {
			keys = append(keys, bson.E{Key: "$lt", Value: end})
		}
		documents, cut, err := v.find(ctx, byID, command("p", command("$in", homes), "_id", keys), command("_id", order), min(r.Limit-len(page.Cells), batch))
		for i := 0; i < len(documents) && err == nil && !page.Full(); i++ {
			var found cell
			key, _ := documents[i].Lookup("_id").StringValueOK()
			found, err = readCell(documents[i])
			page.Add(found.under(key))
			r = r.Beyond(key)
		}
		if more = cut; err != nil {
			return nil, err
		}
	}
	return page.Cells, nil
}
