package partition

import (
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

const (
	// importCacheShare is the part of the cache's budget that an import takes besides.
	importCacheShare = 2
	// An import loads up to importLoads aggregates in one call, and importPage records of each.
	importLoads, importPage = 256, 256
)

// importCache keeps the aggregates of an import from one batch to the next.
type importCache struct {
	host     *Host
	options  aggregate.Options
	resolver *aggregate.EntryResolver

	// heads are what the next batch is decided on. A partition's generation rises whenever its
	// head passes records of another writer. Its aggregates must then look for records of their own.
	heads       []store.Head
	generations []int

	targets map[domain.Ref]*importTarget
	bytes   int64
}

// importTarget is an aggregate as of its partition's head, if its generation is the partition's.
type importTarget struct {
	aggregate.Loader
	generation int
	// imported is a version up to which all its commits are known to be imported.
	imported int64
	size     int64 // as counted in the cache's bytes
}

func newImportCache(h *Host) *importCache {
	c := &importCache{
		host: h, options: h.options, resolver: h.config.Catalog.NewEntryResolver(), targets: map[domain.Ref]*importTarget{},
		heads: make([]store.Head, len(h.inboxes)), generations: make([]int, len(h.inboxes)),
	}
	c.options.StateCheck = aggregate.CheckNever // no decide function runs
	return c
}

// load returns the aggregate of each entry, as of the logs' present heads.
func (c *importCache) load(ctx context.Context, entries []aggregate.Entry) ([]*importTarget, error) {
	if err := c.readHeads(ctx); err != nil {
		return nil, err
	}
	targets := make([]*importTarget, len(entries))
	var behind []*importTarget
	for i, e := range entries {
		t := c.targets[e.Stored]
		if t == nil {
			t = &importTarget{Loader: e.Type.Load(e.Stored, store.PartitionOf(e.Stored, len(c.heads)), &c.options), generation: -1}
			t.Query.Limit, c.targets[e.Stored] = importPage, t
		}
		if generation := c.generations[t.Query.Partition]; t.generation != generation {
			t.generation, behind = generation, append(behind, t)
		}
		targets[i] = t
	}
	for len(behind) > 0 {
		some := behind[:min(len(behind), importLoads)]
		unfinished, err := c.loadPages(ctx, some)
		if err != nil {
			return nil, err
		}
		behind = append(behind[len(some):], unfinished...)
	}
	return targets, nil
}

func (c *importCache) readHeads(ctx context.Context) error {
	spans := make([]store.Span, len(c.heads))
	for partition, head := range c.heads {
		spans[partition] = store.Span{Partition: partition, After: head.Position}
	}
	tails, err := callStore(ctx, c.host.config.Store.Tails, spans)
	if err != nil {
		return err
	}
	for partition, tail := range tails {
		if tail.Start != c.heads[partition] {
			return domain.ErrStorageUnavailable.Withf("the store has lost records, as in a failover, and imported ones may be among them")
		}
		if tail.Head != c.heads[partition] {
			c.heads[partition] = tail.Head
			c.generations[partition]++
		}
	}
	return nil
}

// loadPages folds the next page of each aggregate, and returns those that have more.
func (c *importCache) loadPages(ctx context.Context, targets []*importTarget) ([]*importTarget, error) {
	queries := make([]store.Query, len(targets))
	for i, t := range targets {
		queries[i] = t.Query
	}
	pages, err := callStore(ctx, c.host.config.Store.Load, queries)
	if err != nil {
		return nil, err
	}
	var unfinished []*importTarget
	var failure *domain.Error
	call, why := c.host.watchdog.Run(func(watch *actor.Watch[aggregate.Call]) {
		for i, t := range targets {
			more, err := t.Fold(upTo(&pages[i], c.heads[t.Query.Partition].Position), watch)
			if err != nil {
				failure = c.host.loadFailure(t.Query.Ref, err)
				return
			}
			if more {
				unfinished = append(unfinished, t)
			}
		}
	})
	if why != nil {
		return nil, c.host.loadFailure(call.Ref, fmt.Errorf("%s %w", call, why))
	}
	if failure != nil {
		return nil, failure
	}
	return unfinished, nil
}

// upTo cuts a page off at a position. An append vouches only for the log up to its base,
// so later records could be lost in a failover without failing it.
func upTo(page *store.History, position uint64) *store.History {
	if page.SnapshotAt > position {
		return &store.History{More: true} // the loader asks again, without a snapshot
	}
	if i := slices.IndexFunc(page.Records, func(r store.Record) bool { return r.Head.Position > position }); i >= 0 {
		page.Records, page.More = page.Records[:i], false
	}
	return page
}

// appended moves on past an append that has ended at a head.
func (c *importCache) appended(a *store.Append, head store.Head) {
	if c.heads[a.Partition] = head; head.Position != a.Base.Position+uint64(len(a.Records)) {
		c.generations[a.Partition]++
	}
	for i := range a.Records {
		t := c.targets[a.Records[i].Ref]
		t.Query.After, t.generation = head.Position, c.generations[a.Partition]
	}
}

// keep counts the aggregates of a batch, and evicts at random while the cache is too large.
// Evicting the least recently used would keep nothing of use when an input goes round its aggregates.
func (c *importCache) keep(targets []*importTarget) {
	for _, t := range targets {
		size := int64(t.Instance.Size())
		c.bytes, t.size = c.bytes+size-t.size, size
	}
	for ref, t := range c.targets {
		if c.bytes <= c.host.config.CacheBytes/importCacheShare {
			return
		}
		c.bytes -= t.size
		delete(c.targets, ref)
	}
}
