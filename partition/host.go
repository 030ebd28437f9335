package partition

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/fair"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// storeTimeout bounds each call to the store.
	storeTimeout = 10 * time.Second
	// pollPatience is how long a poll may take before the store counts as unreachable.
	pollPatience = 3 * time.Second
	// patience is how long users' code may run for one command or commit. Commands behind a stuck one still have half of the default wait.
	patience = message.DefaultWait / 2
	// filterShare is the part of the cache's budget that one aggregate's filter of request ids may take.
	filterShare = 8
)

// HostConfig configures a [Host]. Only Observer is optional.
type HostConfig struct {
	System   *actor.System
	Catalog  *aggregate.Catalog
	Store    store.Store
	Observer Observer
	Logger   *slog.Logger

	// InFlight and InFlightBytes bound the commands that the host has admitted
	// and not finished; InFlightPerAggregate those of one aggregate.
	InFlight, InFlightPerAggregate int
	InFlightBytes                  int64
	// CacheBytes is the budget for aggregates in memory.
	CacheBytes int64
	// SnapshotInterval is the least number of records between two snapshots of an aggregate.
	SnapshotInterval int
	StateCheck       aggregate.StateCheck
	// PollInterval is how often the host looks for records of other nodes.
	PollInterval time.Duration
}

// Observer follows the logs. Its methods must not block.
type Observer interface {
	// Appended is given what one flush has stored. It must keep none of the slices.
	Appended(runs []owner.Run)
	// Polled is given the heads of all logs, at each poll.
	Polled(heads []store.Head)
}

// Host decides commands on this node, for any partition.
type Host struct {
	config  HostConfig
	started time.Time
	options aggregate.Options
	keySeed uint64
	ids     message.IDs
	// waiters is per host, since a channel must stay in its synctest bubble.
	waiters sync.Pool

	inboxes   []*inbox
	capacity  *capacity
	replays   *async.Limit
	cached    atomic.Int64 // the bytes in all owners' caches
	committer *committer
	reads     readQueue
	importer  *importer
	watchdog  *actor.Watchdog[aggregate.Call]
	log       pacedLog
	tasks     *async.Tasks

	heads    atomic.Pointer[[]store.Head] // as last polled
	lastPoll atomic.Pointer[time.Time]    // zero if it failed
}

// StartHost starts an owner for each of the store's partitions.
func StartHost(ctx context.Context, config HostConfig) (*Host, error) {
	heads, err := config.Store.Heads(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the heads of the logs: %w", err)
	}
	h := &Host{
		config: config, started: time.Now(), keySeed: newSeed(),
		options: aggregate.Options{
			SnapshotInterval: config.SnapshotInterval, FilterBytes: int(config.CacheBytes / filterShare), FilterSeed: newSeed(), StateCheck: config.StateCheck,
		},
		ids:      message.IDs{Prefix: strings.ToLower(rand.Text()[:16]) + "-"},
		capacity: newCapacity(fair.Size{Count: config.InFlight, Bytes: config.InFlightBytes}),
		replays:  async.NewLimit(maxReplays, 0),
		watchdog: actor.NewWatchdog[aggregate.Call](patience),
		log:      pacedLog{logger: config.Logger, trouble: rate.Sometimes{Interval: time.Second}},
		tasks:    async.NewTasks(),
	}
	h.heads.Store(&heads)
	h.lastPoll.Store(&h.started)
	h.committer = startCommitter(h, len(heads))
	h.reads.pacer = async.NewPacer(h.tasks, async.PacerConfig{Call: h.readNext, Calls: readers})
	h.importer = newImporter(h)
	for partition := range heads {
		h.inboxes = append(h.inboxes, newInbox(h, partition))
	}
	h.tasks.Every(config.PollInterval, h.poll)
	return h, nil
}

func newSeed() uint64 { return mathrand.Uint64() } //nolint:gosec // it is unpredictable enough, and guards no secret

// poll tells the owners of heads that have moved. It also makes quiet ones give up the memory that busy ones need.
func (h *Host) poll(context.Context) {
	ctx, cancel := h.storeContext()
	defer cancel()
	heads, err := h.config.Store.Heads(ctx)
	if outage, ok := errors.AsType[*store.OutageError](err); ok {
		h.logTrouble("read the heads", err)
		heads, err = h.headsDuring(ctx, outage)
	}
	if err != nil {
		h.lastPoll.Store(new(time.Time))
		h.logTrouble("read the heads", err)
		return
	}
	h.lastPoll.Store(new(time.Now()))
	before, overBudget := *h.heads.Swap(new(slices.Clone(heads))), h.cached.Load() > h.config.CacheBytes
	for partition, head := range heads {
		if head != before[partition] || overBudget {
			h.inboxes[partition].put(owner.Polled(head))
		}
	}
	if h.config.Observer != nil {
		h.config.Observer.Polled(heads)
	}
}

// StoreReachable reports whether the last poll of the store succeeded, and the next is not long overdue.
func (h *Host) StoreReachable() bool {
	return time.Since(*h.lastPoll.Load()) < h.config.PollInterval+pollPatience
}

// Stats returns when the host started, and what it has counted since. Each partition's figures are of their own moment.
func (h *Host) Stats() (started time.Time, sum owner.Stats) {
	for _, in := range h.inboxes {
		sum.Add(in.stats())
	}
	return h.started, sum
}

// Stop refuses new commands and lets those in flight finish until ctx ends. A command that is still queued then
// fails with [domain.ErrClosing], and one that is being decided with [domain.ErrUnknown].
func (h *Host) Stop(ctx context.Context) error {
	var drainErr error
	for _, drained := range h.capacity.close() {
		if err := async.Await(ctx, drained); err != nil {
			drainErr = fmt.Errorf("commands were still in flight: %w", err)
		}
	}
	stopped := []<-chan struct{}{h.tasks.Stop()}
	for _, in := range h.inboxes {
		stopped = append(stopped, in.close())
	}
	for _, done := range stopped {
		if err := async.Await(ctx, done); err != nil {
			return errors.Join(drainErr, fmt.Errorf("a handler or the store is stuck: %w", err))
		}
	}
	return drainErr
}

func (h *Host) storeContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(h.tasks.Context(), storeTimeout)
}

// logTrouble logs a failed call to the store, unless the stop has caused that.
func (h *Host) logTrouble(action string, err error) {
	if h.tasks.Context().Err() == nil {
		h.log.trouble.Do(func() { h.config.Logger.Error("the store failed", "action", action, "error", err) })
	}
}
