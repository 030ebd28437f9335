package mongo

import (
	"context"
	"math"
	"slices"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/troupe/troupe/store"
)

// anyNumber bounds no read.
const anyNumber = math.MaxInt64

// end is the head and the order number of a block's last record. It is zero for an empty log.
type end struct {
	store.Head
	number uint64
}

func endFields() bson.D { return command("_id", 0, "e", 1, "o", 1, "t", 1) }

// endOf reads a document with the endFields.
func endOf(document bson.Raw) (partition int, _ end) {
	last, _ := document.Lookup("e").AsInt64OK()
	number, _ := document.Lookup("o").AsInt64OK()
	token, _ := document.Lookup("t").AsInt64OK()
	return int(last >> positionBits), (&block{Last: last, Number: number, Token: token}).end()
}

// heads returns where some logs end, leaving out the blocks above an order number. The view must be exact.
//
// A server skips from log to log in the index only if the query goes to no other shard. Otherwise it
// reads every entry. So if the query takes long, a partition has probably moved, and each log is asked by itself.
func (v *view) heads(ctx context.Context, partitions []int, highest uint64) (map[int]end, error) {
	blocksIn := func(partitions ...int) bson.D {
		return command("p", command("$in", partitions), "e", command("$gt", 0), "o", command("$lte", int64(highest)))
	}
	backwards := command("p", -1, "e", -1)
	first := func(field string) bson.D { return command("$first", "$"+field) }
	briefly, cancel := context.WithTimeout(ctx, v.patience/4)
	defer cancel()
	got, err := v.run(briefly, command("aggregate", data, "hint", byEnd, "cursor", command("batchSize", len(partitions)+1), "pipeline", []bson.D{
		command("$match", blocksIn(partitions...)), command("$sort", backwards),
		command("$group", command("_id", "$p", "e", first("e"), "o", first("o"), "t", first("t"))),
	}))
	if mongo.IsTimeout(err) && ctx.Err() == nil {
		v.refreshes.Do(func() { v.tasks.Go(v.refreshPlacement) })
		var mu sync.Mutex
		err = inParallel(partitions, func(partition int) error {
			last, _, err := v.find(ctx, byEnd, blocksIn(partition), backwards, 1, "projection", endFields())
			mu.Lock()
			defer mu.Unlock()
			got.documents = append(got.documents, last...)
			return err
		})
	}
	ends := make(map[int]end, len(partitions))
	for _, document := range got.documents {
		partition, last := endOf(document)
		ends[partition] = last
	}
	return ends, err
}

func markPartition(m store.Mark) int { return m.Partition }

// blockEnds returns those of some marks at which a block ends, or a log begins. It reads only the index.
func (v *view) blockEnds(ctx context.Context, marks []store.Mark) (map[store.Mark]end, error) {
	ends := make(map[store.Mark]end, len(marks))
	for batch := range slices.Chunk(marks, store.MaxPartitions) {
		addresses := make([]int64, len(batch))
		for i, mark := range batch {
			addresses[i], ends[store.Mark{Partition: mark.Partition}] = address(mark.Partition, mark.Head.Position), end{}
		}
		filter := command("p", command("$in", partitionsOf(batch, markPartition)), "e", command("$in", addresses))
		documents, _, err := v.find(ctx, byEnd, filter, bson.D{}, len(batch), "projection", endFields())
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			partition, last := endOf(document)
			ends[store.Mark{Partition: partition, Head: last.Head}] = last
		}
	}
	return ends, nil
}

// locate returns those of some marks that are in the log, also in the middle of a block. It looks for the others only at blocks' ends.
func (v *view) locate(ctx context.Context, marks []store.Mark, others ...store.Mark) (map[store.Mark]end, error) {
	found, err := v.blockEnds(ctx, slices.Concat(marks, others))
	if err != nil {
		return nil, err
	}
	var scans []*scan
	for _, mark := range marks {
		if _, ok := found[mark]; !ok && mark.Head.Position > 0 {
			scans = append(scans, positions(mark.Partition, mark.Head.Position, mark.Head.Position, func(r *store.Record) bool {
				found[store.Mark{Partition: mark.Partition, Head: r.Head}] = end{r.Head, r.Number}
				return false
			}))
		}
	}
	return found, v.scan(ctx, scans)
}
