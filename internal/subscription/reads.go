package subscription

import (
	"context"

	"github.com/troupe/troupe/store"
)

func readTail(ctx context.Context, in store.Store, partition int, from uint64, limit int) ([]store.Record, store.Head, error) {
	tail, err := store.ReadTail(ctx, in, store.Span{Partition: partition, After: from - 1, Limit: limit})
	return tail.Records, tail.Head, err
}

func listCells(ctx context.Context, in store.Store, prefix, after string, limit int) ([]store.Cell, error) {
	lists, err := in.Cells(ctx, []store.Range{{Prefix: prefix, After: after, Limit: limit}})
	if err != nil {
		return nil, err
	}
	return lists[0], nil
}
