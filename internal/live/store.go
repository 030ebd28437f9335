package live

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/store"
)

// topicKey is the key of the topic in the context of its read.
type topicKey struct{}

// register lets a topic's read add to what it depends on. It does nothing for any other
// read, nor if the topic was woken meanwhile, and so will be read again anyway.
func (h *Hub) register(ctx context.Context, add func(*topic)) {
	t, watched := ctx.Value(topicKey{}).(*topic)
	if !watched {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.watchers > 0 && t.version == t.readAt {
		before := len(h.index.sources)
		if add(t); len(h.index.sources) != before {
			h.subscribeSelf()
		}
	}
}

// DependOn says that a [Read] is about to read the aggregate with the given stored name.
func (h *Hub) DependOn(ctx context.Context, ref domain.Ref) {
	log := Source{Partition: store.PartitionOf(ref, h.config.Store.Info().Partitions)}
	h.register(ctx, func(t *topic) { h.index.addKey(t, log, string(ref.AppendKey(nil))) })
}

// Appended publishes what one flush of the node's commands has stored.
func (p *Publisher) Appended(runs []owner.Run) {
	if !p.followed.Load() {
		return
	}
	// All the keys share one string and one slice, since this holds up the next flush.
	var text []byte
	var ends []int
	for _, run := range runs {
		for i := range run.Records {
			text = run.Records[i].Ref.AppendKey(text)
			ends = append(ends, len(text))
		}
	}
	all, keys, start := string(text), make([]string, len(ends)), 0
	for i, end := range ends {
		keys[i], start = all[start:end], end
	}
	changes := make([]Change, len(runs))
	for i, run := range runs {
		count := len(run.Records)
		changes[i] = Change{Source{Partition: run.Partition}, logHead(run.Start), logHead(run.Records[count-1].Head), keys[:count]}
		keys = keys[count:]
	}
	p.publish(changes)
}

// Track returns a view of a store that makes a [Read] depend on the cells that it asks for, and publishes swaps.
func (h *Hub) Track(inner store.Store) store.Store { return &tracked{inner, h} }

type tracked struct {
	store.Store
	hub *Hub
}

func (s *tracked) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	s.hub.register(ctx, func(t *topic) {
		for _, key := range keys {
			if fence := s.hub.config.Fence(key); fence == key {
				s.hub.index.addWhole(t, Source{Fence: fence})
			} else {
				s.hub.index.addKey(t, Source{Fence: fence}, key)
			}
		}
	})
	return s.Store.Get(ctx, keys)
}

// Cells depends on each range as a whole, until it knows where a page has ended. Nothing beyond that can change the page.
func (s *tracked) Cells(ctx context.Context, ranges []store.Range) ([][]store.Cell, error) {
	index, fenceOf := &s.hub.index, s.hub.config.Fence
	s.hub.register(ctx, func(t *topic) {
		for _, r := range ranges {
			if fence := fenceOf(r.Prefix); fence == r.Prefix {
				index.addWhole(t, Source{Fence: fence})
			} else {
				index.addSpan(t, Source{Fence: fence}, spanOf(r))
			}
		}
	})
	pages, err := s.Store.Cells(ctx, ranges)
	s.hub.register(ctx, func(t *topic) {
		for i, page := range pages {
			r := ranges[i]
			if fence := fenceOf(r.Prefix); fence != r.Prefix && len(page) > 0 && !r.IsLast(page) {
				narrow := spanOf(r)
				if end := page[len(page)-1].Key; r.Descending {
					narrow.first = end
				} else {
					narrow.last = end
				}
				index.narrow(t, Source{Fence: fence}, spanOf(r), narrow)
			}
		}
	})
	return pages, err
}

// spanOf returns a span that holds all keys of a range. No key has the byte 0xff, since keys are UTF-8.
func spanOf(r store.Range) span {
	keys := span{max(r.Prefix, r.After), r.Prefix + "\xff"}
	if r.Before != "" {
		keys.last = min(keys.last, r.Before)
	}
	return keys
}

func (s *tracked) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	refusals, err := s.Store.Swap(ctx, swaps)
	if err != nil || !s.hub.followed.Load() {
		return refusals, err
	}
	for i, swap := range swaps {
		if refusals[i] == nil {
			s.hub.publish(changesOf(swap))
		}
	}
	return refusals, nil
}

// changesOf takes each cell that a swap compares by value for a fence. If it misses one, the polls do not.
func changesOf(swap store.Swap) (changes []Change) {
	keys := make([]string, len(swap.Cells))
	for i, cell := range swap.Cells {
		if keys[i] = cell.Key; cell.Was != nil {
			changes = append(changes, Change{Source{Fence: cell.Key}, fenceHead(cell.Was), fenceHead(cell.Value), keys})
		}
	}
	return changes
}
