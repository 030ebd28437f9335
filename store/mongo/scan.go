package mongo

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// One command serves up to scanBatch scans, and gets up to scanBlocks blocks.
const scanBatch, scanBlocks = 128, 1024

// scan asks for some of a partition's records, in log order.
type scan struct {
	partition int
	// From and through bound the positions. From rises as blocks are read.
	from, through uint64
	// If there are keys, only blocks with one of them are read, and only records of aggregates, which is sorted.
	keys, aggregates []int64
	// most is how many blocks it can need.
	most int
	// take reports whether it wants further records.
	take func(*store.Record) bool
	// found, if set, is told of each block before its records are taken.
	found func(*block)
}

// positions scans a range of a log.
func positions(partition int, from, through uint64, take func(*store.Record) bool) *scan {
	return &scan{partition: partition, from: from, through: through, most: int(min(through-from+1, scanBlocks)), take: take}
}

// firstRecordOf scans for a record of one of some aggregates beyond a position, and calls found if there is one.
func (s *Store) firstRecordOf(partition int, after uint64, refs []domain.Ref, found func()) *scan {
	keys := make([]int64, len(refs))
	for i, ref := range refs {
		keys[i] = s.aggregateKey(partition, ref)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	return &scan{partition: partition, from: after + 1, through: maxPosition, keys: keys, aggregates: keys, most: 1, take: func(r *store.Record) bool {
		if !slices.Contains(refs, r.Ref) {
			return true
		}
		found()
		return false
	}}
}

func (c *scan) isDone() bool { return c.from > c.through }

func (c *scan) filter() bson.D {
	from := address(c.partition, c.from)
	if c.keys != nil {
		return command("p", c.partition, "k", command("$in", c.keys), "e", command("$gte", from))
	}
	// The index has only last positions, and the block that has the scan's own may go on beyond it.
	ends := command("$gte", from, "$lte", address(c.partition, min(c.through, maxPosition)+blockRecords))
	return command("p", c.partition, "e", ends, "_id", command("$lte", address(c.partition, c.through)))
}

// feed gives the scan a block of its partition. It may be one that another scan has asked for.
func (c *scan) feed(b *block) error {
	last := positionOf(b.Last)
	if c.isDone() || last < c.from {
		return nil
	}
	if c.found != nil {
		c.found(b)
	}
	err := b.each(func(position uint64, key int64) bool {
		_, listed := slices.BinarySearch(c.aggregates, key)
		return position >= c.from && position <= c.through && (listed || c.keys == nil)
	}, func(record *store.Record) bool {
		if !c.take(record) {
			c.through = 0
		}
		return !c.isDone()
	})
	c.from = last + 1
	return err
}

// scan serves scans, which all have keys or all have none.
//
// MongoDB has no limit for each branch of a query. So a round asks for the blocks of all scans, in order
// and up to one limit. If the answer is cut short, the next round asks for what is still wanted.
func (v *view) scan(ctx context.Context, scans []*scan) error {
	scans = slices.DeleteFunc(slices.Clone(scans), (*scan).isDone)
	slices.SortStableFunc(scans, func(a, b *scan) int { return a.partition - b.partition })
	for batch := range slices.Chunk(scans, scanBatch) {
		for len(batch) > 0 {
			if err := v.scanRound(ctx, batch); err != nil {
				return err
			}
			batch = slices.DeleteFunc(batch, (*scan).isDone)
		}
	}
	return nil
}

func (v *view) scanRound(ctx context.Context, scans []*scan) error {
	index, branches, limit := byEnd, make([]bson.D, len(scans)), 1
	if scans[0].keys != nil {
		index = byKey
	}
	for i, c := range scans {
		branches[i], limit = c.filter(), min(limit+min(c.most, scanBlocks), scanBlocks)
	}
	documents, more, err := v.find(ctx, index, command("$or", branches), command("e", 1), limit, "projection", command("k", 0))
	if err != nil {
		return err
	}
	for _, document := range documents {
		b, err := readBlock(document)
		if err != nil {
			return err
		}
		for ; len(scans) > 0 && scans[0].partition < b.Partition; scans = scans[1:] {
			scans[0].through = 0
		}
		for i := 0; i < len(scans) && scans[i].partition == b.Partition; i++ {
			if err := scans[i].feed(b); err != nil {
				return err
			}
		}
	}
	for i := 0; i < len(scans) && !more; i++ {
		scans[i].through = 0
	}
	return nil
}
