package partition

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// importAttempts is how often a batch may lose a race for one of its aggregates.
	importAttempts = 8
	// importLinger is how long the aggregates of an import stay in memory after its last batch.
	importLinger = 30 * time.Second
)

// importer stores the batches of imports, one at a time.
//
// It goes past the owners, and appends to any partition as a stand-in does: on heads up to which it has folded
// the aggregates. So the store refuses a batch if one of them has got a commit meanwhile, and owners find its
// records as they find any other writer's. A batch is one atomic call. Otherwise one partition's conflict
// would put its entries behind later ones of other partitions.
type importer struct {
	host *Host
	// turn holds a token while the rest is in use.
	turn   chan struct{}
	cache  *importCache // nil between imports
	linger *time.Timer
}

func newImporter(h *Host) *importer { return &importer{host: h, turn: make(chan struct{}, 1)} }

// Import stores a batch of entries that have versions, in order and up to the first that is bad.
// The error is then [domain.ErrMalformed], and the counts are those of the entries before it.
func (h *Host) Import(ctx context.Context, entries []domain.Entry) (domain.Imported, error) {
	if len(entries) > message.MaxEntries {
		return domain.Imported{}, domain.ErrRequestMalformed.Withf("a batch has at most %d entries, not %d", message.MaxEntries, len(entries))
	}
	im := h.importer
	select {
	case im.turn <- struct{}{}:
	case <-ctx.Done():
		return domain.Imported{}, context.Cause(ctx)
	}
	defer im.endTurn()
	for range importAttempts {
		if h.capacity.Closed() {
			return domain.Imported{}, message.Stopping()
		}
		if im.cache == nil {
			im.cache = newImportCache(h)
		}
		b := importBatch{importCache: im.cache, now: time.Now(), token: newSeed(), digests: map[importedVersion]uint64{}}
		err := b.run(ctx, entries)
		if err != nil || b.bad != nil {
			im.cache = nil // its aggregates may be ahead of the store
		}
		switch {
		case errors.Is(err, store.ErrConflict):
			continue
		case err != nil:
			return domain.Imported{}, im.explain(ctx, err)
		case b.counts.Stored > 0:
			h.poll(ctx) // so that this node's projections go on at once
		}
		if b.bad != nil {
			return b.counts, domain.ErrMalformed.Withf("%v", b.bad)
		}
		return b.counts, nil
	}
	return domain.Imported{}, domain.ErrContended.Withf("others kept writing to the aggregates of a batch first")
}

func (im *importer) endTurn() {
	if im.linger == nil {
		im.linger = time.AfterFunc(importLinger, func() {
			im.turn <- struct{}{}
			im.cache = nil
			<-im.turn
		})
	}
	im.linger.Reset(importLinger)
	<-im.turn
}

// release waits for the batch that is under way, and drops the cache.
func (im *importer) release(ctx context.Context) error {
	select {
	case im.turn <- struct{}{}:
		im.cache = nil
		<-im.turn
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// explain returns what the sender is told of a batch that has failed as a whole.
func (im *importer) explain(ctx context.Context, err error) error {
	_, shown := errors.AsType[*domain.Error](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case im.host.capacity.Closed():
		return message.Stopping()
	case shown:
		return err
	}
	im.host.logTrouble("import", err)
	return domain.ErrUnknown.Withf("the store failed, and may or may not have the last batch").WithCause(err)
}

// importBatch is one attempt at a batch.
type importBatch struct {
	*importCache
	now   time.Time
	token uint64

	entries []aggregate.Entry
	targets []*importTarget // the aggregate of each entry
	// digests has those of the imported commits that the entries may repeat or follow.
	digests map[importedVersion]uint64

	records [][]store.Record // by partition
	counts  domain.Imported
	// bad is the fault of the entry after those that are counted.
	bad error
}

type importedVersion struct {
	of      *importTarget
	version int64
}

func (b *importBatch) run(ctx context.Context, entries []domain.Entry) error {
	b.entries = make([]aggregate.Entry, 0, len(entries))
	for i := 0; i < len(entries) && b.bad == nil; i++ {
		var entry aggregate.Entry
		if entry, b.bad = b.resolver.Resolve(&entries[i]); b.bad == nil {
			b.entries = append(b.entries, entry)
		}
	}
	var err error
	if b.targets, err = b.load(ctx, b.entries); err != nil {
		return err
	}
	if err := b.lookUp(ctx); err != nil {
		return err
	}
	b.applyAll()
	return b.write(ctx)
}

// lookUp reads the digests of the commits that entries repeat, and finds out whether those that they follow were imported.
func (b *importBatch) lookUp(ctx context.Context) error {
	var queries []store.Query
	var asked []*importTarget
	queryOf := map[*importTarget]int{}
	for i, t := range b.targets {
		version := min(b.entries[i].Version, t.Instance.Version())
		if version < b.entries[i].Version && version == t.imported {
			continue
		}
		n, found := queryOf[t]
		if !found {
			n, queryOf[t], asked = len(queries), len(queries), append(asked, t)
			queries = append(queries, store.Query{Partition: t.Query.Partition, Ref: t.Query.Ref})
		}
		queries[n].RequestIDs = append(queries[n].RequestIDs, aggregate.ImportRequestID(version))
	}
	if len(queries) == 0 {
		return nil
	}
	histories, err := callStore(ctx, b.host.config.Store.Load, queries)
	if err != nil {
		return err
	}
	for n, t := range asked {
		for i := range histories[n].Decided {
			if record := &histories[n].Decided[i]; record.IsImported() {
				b.digests[importedVersion{t, record.Version}], t.imported = record.Digest, max(t.imported, record.Version)
			}
		}
	}
	return nil
}

// applyAll makes the records of the entries, up to the first that is bad.
func (b *importBatch) applyAll() {
	b.records = make([][]store.Record, len(b.heads))
	var bad error
	call, why := b.host.watchdog.Run(func(watch *actor.Watch[aggregate.Call]) {
		for i := 0; i < len(b.entries) && bad == nil; i++ {
			bad = b.apply(&b.entries[i], b.targets[i], watch)
		}
	})
	if why != nil {
		bad = fmt.Errorf("%s %w", call, why)
	}
	if bad != nil {
		e := &b.entries[b.counts.Stored+b.counts.Duplicates]
		b.bad = fmt.Errorf("%s %q: %w", e.Ref.Kind.Name, e.Ref.ID, bad)
	}
}

// apply changes the batch only after users' code has returned, since that may be left behind.
func (b *importBatch) apply(e *aggregate.Entry, t *importTarget, watch aggregate.Watch) error {
	current := t.Instance.Version()
	if b.host.config.Catalog.Binding().Ledger.Tenants[e.Stored.Tenant] != 0 {
		return errors.New("its tenant is deleted")
	}
	if min(e.Version, current) > t.imported {
		return errors.New("it has a commit that was not imported, and history cannot be added after that")
	}
	call := aggregate.Call{Ref: e.Stored, Version: e.Version, Event: e.Event}
	if err := watch.Enter(call); err != nil {
		return fmt.Errorf("%s %w", call, err)
	}
	record, value, err := e.Decode()
	if err == nil && e.Version > current {
		record.MarkImported(b.now.UnixMilli(), int(b.counts.Stored), b.token)
		err = t.Instance.Import(e, &record, value, b.now, &b.options)
	}
	watch.Leave()

	switch key := (importedVersion{t, e.Version}); {
	case err != nil:
		return err
	case e.Version > current:
		b.records[t.Query.Partition] = append(b.records[t.Query.Partition], record)
		b.digests[key], t.imported = record.Digest, e.Version
		b.counts.Stored++
	case b.digests[key] == record.Digest || t.Instance.Erasure().Covers(&record):
		b.counts.Duplicates++
	default:
		return fmt.Errorf("version %d was imported with another event, body, time or sender; stored history cannot be changed, "+
			"and an input that goes on from an earlier one needs versions", e.Version)
	}
	return nil
}

func (b *importBatch) write(ctx context.Context) error {
	var appends []store.Append
	for partition, records := range b.records {
		if len(records) > 0 {
			appends = append(appends, store.Append{Partition: partition, Base: b.heads[partition], Token: b.token, Records: records, Atomic: true})
		}
	}
	if len(appends) > 0 {
		results, err := callStore(ctx, b.host.config.Store.Append, appends)
		if err == nil {
			err = failureOf(results)
		}
		if err != nil {
			return err
		}
		for i, a := range appends {
			b.appended(&a, results[i].Head)
		}
	}
	if b.bad == nil { // otherwise users' code may still hold an instance
		b.keep(b.targets)
	}
	return nil
}

// failureOf returns the cause for which an atomic call has failed, or nil.
func failureOf(results []store.Appended) (err error) {
	for _, result := range results {
		if err = result.Err; err != nil && !errors.Is(err, store.ErrConflict) {
			break
		}
	}
	return err
}

func callStore[In, Out any](ctx context.Context, method func(context.Context, In) (Out, error), in In) (out Out, _ error) {
	if err := ctx.Err(); err != nil { // a store that waits for no network does not look
		return out, err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return method(ctx, in)
}
