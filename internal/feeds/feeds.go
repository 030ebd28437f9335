// Package feeds serves a node's consumers of the feed. It is the shell around package feed.
//
// A consumer pulls on its own goroutine, straight from the store, and nothing is ever pushed to it. So
// one that stalls delays nobody. Those that have caught up wait together, and share their reads.
package feeds

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/feed"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

const (
	// MaxConsumers is how many reads of the feed a node serves at a time. Tenants and owners get fair shares of it.
	MaxConsumers = 1024
	// maxReads is how many of them read the store at a time, so that commands keep their share of it.
	maxReads     = 2
	storeTimeout = 10 * time.Second

	// One read fetches at most readRecords, and about readBytes, from all logs together.
	readRecords, readBytes = 16 << 10, 4 << 20
)

// Config is what [Feeds] is made from.
type Config struct {
	Catalog *aggregate.Catalog
	Store   store.Store
	Logger  *slog.Logger
	// Builds lists those of the cluster's members.
	Builds func() []string
	// Stopping ends when the node begins to stop, and all reads end with it.
	Stopping context.Context //nolint:containedctx // the node's lifetime
}

// Feeds is safe for concurrent use. It runs nothing while it has no consumer.
type Feeds struct {
	config    Config
	consumers *async.Shares[*Consumer]
	reads     *semaphore.Weighted
	tail      tail
	faults    rate.Sometimes
}

// New returns a node's feeds.
func New(config Config) *Feeds {
	f := &Feeds{config: config, consumers: async.NewShares[*Consumer](MaxConsumers), reads: semaphore.NewWeighted(maxReads), faults: rate.Sometimes{Interval: time.Minute}}
	f.tail.init(&f.config)
	return f
}

// Grown says that this node has written to the logs. It does not block.
func (f *Feeds) Grown() { f.tail.wake() }

// Open begins a read for the sender of read, and makes its first fetch. Expected is about how many events
// the caller is going to take, or 0 if it does not know. The caller must close the consumer.
func (f *Feeds) Open(ctx context.Context, read *message.Command, asked message.Feed, expected int) (*Consumer, *domain.Error) {
	selection, refusal := feed.Select(f.config.Catalog, f.config.Builds, read, asked)
	if refusal != nil {
		return nil, refusal
	}
	partitions := f.config.Store.Info().Partitions
	sizes := feed.Sizes{Most: readRecords / partitions, Bytes: readBytes / partitions}
	sizes.First = min(expected/partitions+4, sizes.Most)
	reader, refusal := feed.NewReader(selection, asked.After, partitions, sizes)
	if refusal != nil {
		return nil, refusal
	}
	c := &Consumer{feeds: f, reader: reader}
	c.place, c.losePlace = context.WithCancel(context.Background())
	displaced, admitted := f.consumers.Admit(c, async.Party{Tenant: cmp.Or(read.Ref.Tenant, domain.DefaultTenant), Owner: read.Owner()})
	if !admitted {
		return nil, domain.ErrQueryBusy.Withf("the node serves %d consumers of the feed, which is its limit, and the sender has its share of them", MaxConsumers)
	}
	if displaced != nil {
		displaced.losePlace()
	}
	if refusal = c.Fetch(ctx); refusal != nil {
		c.Close()
		return nil, refusal
	}
	return c, nil
}

// perform carries out the read of a consumer that is behind.
func (f *Feeds) perform(ctx context.Context, read *feed.Read) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	defer context.AfterFunc(f.config.Stopping, cancel)()
	if err := f.reads.Acquire(ctx, 1); err != nil {
		return errCrowded
	}
	defer f.reads.Release(1)
	return f.config.fetch(ctx, read)
}

// fetch carries out reads, and masks what they have found of aggregates that are being erased.
func (c *Config) fetch(ctx context.Context, reads ...*feed.Read) error {
	err := feed.Perform(ctx, c.Store, reads...)
	for i := 0; i < len(reads) && err == nil; i++ {
		err = progress.MaskUnscrubbed(ctx, c.Store, c.Catalog.Binding().Ledger, reads[i].Tails)
	}
	return err
}

var errCrowded = errors.New("other consumers keep the store busy")

// explain returns nil if a read has succeeded, and its consumer may go on.
func (f *Feeds) explain(ctx context.Context, err error) *domain.Error {
	switch {
	case f.config.Stopping.Err() != nil:
		return message.Stopping()
	case ctx.Err() != nil:
		return message.NotInTime().WithCause(ctx.Err())
	case err == nil:
		return nil
	case errors.Is(err, errCrowded):
		return domain.ErrQueryBusy.Withf("%v", err)
	case errors.Is(err, store.ErrDamaged):
		return f.logged(domain.ErrFailed.Withf("the feed has reached a damaged record").WithCause(err))
	}
	return message.StoreUnavailable(err)
}

// logged tells the operator the cause of a failure, which no remote consumer hears.
func (f *Feeds) logged(failure *domain.Error) *domain.Error {
	if cause := failure.Unwrap(); cause != nil {
		f.faults.Do(func() {
			f.config.Logger.Error("a consumer of the feed cannot go on", "reason", failure.Message, "error", panics.Explain(cause))
		})
	}
	return failure
}
