package partition

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/troupe/troupe/store"
)

func isHit(outage *store.OutageError, partition int) bool {
	_, found := slices.BinarySearch(outage.Partitions, partition)
	return found
}

// headsDuring polls the partitions that an outage spares. The others keep the heads of the last poll.
// So the node stays ready, and goes on with the commands that it can decide.
func (h *Host) headsDuring(ctx context.Context, outage *store.OutageError) ([]store.Head, error) {
	heads := slices.Clone(*h.heads.Load())
	var spans []store.Span
	for partition := range heads {
		if !isHit(outage, partition) {
			spans = append(spans, store.Span{Partition: partition, After: math.MaxUint64})
		}
	}
	tails, err := h.config.Store.Tails(ctx, spans)
	for i, tail := range tails {
		heads[spans[i].Partition] = tail.Head
	}
	return heads, err
}

// readSpared is for a batch whose load has failed. If that was for an outage of some of its partitions,
// it answers the reads of the others. It returns those that have failed.
func (h *Host) readSpared(batch []read, err error) (failed []read) {
	outage, ok := errors.AsType[*store.OutageError](err)
	if !ok || !slices.ContainsFunc(batch, func(r read) bool { return isHit(outage, r.Query.Partition) }) {
		return batch
	}
	var spared []read
	for _, r := range batch {
		if isHit(outage, r.Query.Partition) {
			failed = append(failed, r)
		} else {
			spared = append(spared, r)
		}
	}
	if len(spared) > 0 {
		h.read(spared)
	}
	return failed
}
