package partition

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// storeTimeout bounds each call to the store.
const storeTimeout = 10 * time.Second

// pollPatience is how long a poll may take before the store counts as unreachable.
const pollPatience = 3 * time.Second

// HostConfig is what a [Host] is made from. Only Observer is optional.
type HostConfig struct {
	System   *actor.System
	Catalog  *Catalog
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
	// PollInterval is how often the host looks for records of other nodes.
	PollInterval time.Duration
}

// Observer follows the logs. Its methods must not block.
type Observer interface {
	// Appended is given what one flush has stored. It must keep none of the slices.
	Appended(runs []Run)
	// Polled is given the heads of all logs, at each poll.
	Polled(heads []store.Head)
}

// Run is the records of one append.
type Run struct {
	Partition int
	// Start is the head before them. Its token is 0 if they went past another writer's records.
	Start   store.Head
	Records []store.Record
}

// Host decides commands on this node, for any partition.
type Host struct {
	catalog          *Catalog
	store            store.Store
	observer         Observer
	logger           *slog.Logger
	seed             uint64 // of keys
	ids              *idSource
	snapshotInterval int
	// waiters is the host's own, since a channel must stay in its synctest bubble.
	waiters *sync.Pool

	owners     []*owner
	backlog    backlog
	memory     *memory
	inFlight   *actor.Limit
	replays    *actor.Limit
	committer  *actor.Batcher[*lane]
	loader     *actor.Batcher[*fetch]
	unreturned sync.Map // the refs of the aggregates that an apply function is stuck on

	lastPoll     atomic.Pointer[time.Time] // of the last one that reached the store
	pollInterval time.Duration
	storeTrouble rate.Sometimes
	tasks        *actor.Tasks
}

// StartHost starts an owner for each of the store's partitions.
func StartHost(ctx context.Context, config HostConfig) (*Host, error) {
	heads, err := config.Store.Heads(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the heads of the logs: %w", err)
	}
	h := &Host{
		catalog: config.Catalog, store: config.Store, observer: config.Observer, logger: config.Logger,
		ids: newIDSource(), seed: rand.Uint64(), //nolint:gosec // it is never shown
		snapshotInterval: config.SnapshotInterval,
		waiters:          &sync.Pool{New: newWaiter},
		backlog:          backlog{limit: config.InFlightBytes},
		memory:           &memory{budget: config.CacheBytes},
		inFlight:         actor.NewLimit(config.InFlight, config.InFlightBytes),
		replays:          actor.NewLimit(maxReplays, 0),
		storeTrouble:     rate.Sometimes{Interval: time.Second},
		tasks:            actor.NewTasks(),
	}
	h.pollInterval = config.PollInterval
	h.lastPoll.Store(new(time.Now()))
	h.committer = actor.NewBatcher(1, len(heads), (&committer{host: h}).flush)
	h.loader = actor.NewBatcher(loaders, loadBatch, h.load)
	for partition, head := range heads {
		o := &owner{
			host: h, partition: partition,
			cache: newCache(h.memory, len(heads)), unreturned: map[call]bool{},
		}
		o.gate = newGate(h.inFlight, config.InFlightPerAggregate, o)
		o.lane = &lane{owner: o, committer: h.committer}
		o.lane.beginEpoch()
		o.lane.moveTo(head)
		o.self = actor.Spawn(config.System, "owner-"+strconv.Itoa(partition), o)
		h.owners = append(h.owners, o)
	}
	h.tasks.Every(config.PollInterval, h.poll)
	h.tasks.Every(config.PollInterval, h.trim)
	return h, nil
}

// poll finds records that another node appended to a partition which then went quiet.
func (h *Host) poll(context.Context) {
	ctx, cancel := h.storeContext()
	defer cancel()
	heads, err := h.store.Heads(ctx)
	if err != nil {
		h.lastPoll.Store(new(time.Time))
		h.logTrouble("read the heads", err)
		return
	}
	h.lastPoll.Store(new(time.Now()))
	for partition, head := range heads {
		if o := h.owners[partition]; head.Position > o.lane.position.Load() {
			o.self.Do(func(o *owner) { o.noticeHead(head) })
		}
	}
	if h.observer != nil {
		h.observer.Polled(heads)
	}
}

// StoreReachable reports whether the store has answered the last poll, and is not
// long overdue with the next.
func (h *Host) StoreReachable() bool {
	return time.Since(*h.lastPoll.Load()) < h.pollInterval+pollPatience
}

// trim makes quiet partitions give up the memory that busy ones need.
func (h *Host) trim(context.Context) {
	if h.memory.exceeded() {
		for _, o := range h.owners {
			o.self.Do(func(o *owner) { o.cache.trim(o.lane.settled.Load()) })
		}
	}
}

// Stop refuses new commands and lets those in flight finish until ctx ends.
// Whatever is still open then is answered: closing if it was queued, and
// unknown if it was being decided.
func (h *Host) Stop(ctx context.Context) error {
	var drainErr error
	if err := actor.Await(ctx, h.inFlight.Close()); err != nil {
		drainErr = fmt.Errorf("commands were still in flight: %w", err)
	}
	stopped := []<-chan struct{}{h.tasks.Stop(), h.committer.Close(), h.loader.Close()}
	for _, o := range h.owners {
		o.gate.shut()
		o.self.Stop()
		stopped = append(stopped, o.self.Stopped())
	}
	for _, done := range stopped {
		if err := actor.Await(ctx, done); err != nil {
			return errors.Join(drainErr, fmt.Errorf("a handler or the store is stuck: %w", err))
		}
	}
	return drainErr
}

func (h *Host) storeContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(h.tasks.Context(), storeTimeout)
}

func (h *Host) logTrouble(action string, err error) {
	if h.tasks.Context().Err() == nil {
		h.storeTrouble.Do(func() { h.logger.Error("the store failed", "action", action, "error", err) })
	}
}

// storageFailure logs a failed call to the store, whose words clients must not see.
func (h *Host) storageFailure(action string, err error) *domain.Error {
	h.logTrouble(action, err)
	return domain.ErrStorageUnavailable.Withf("the store is unavailable").WithCause(err)
}

func (h *Host) loadFailure(ref domain.Ref, err error) *domain.Error {
	h.catalog.kinds[ref.Kind].unloadable.Do(func() {
		h.logger.Error("aggregate cannot be loaded", "aggregate", ref, "error", Explain(err))
	})
	return domain.ErrFailed.Withf("this node cannot replay the events of %s %q", ref.Kind.Name, ref.ID).WithCause(err)
}

func (h *Host) logFailure(cmd *Command, err error) {
	h.catalog.kinds[cmd.Ref.Kind].failed.Do(func() {
		h.logger.Error("command failed", "aggregate", cmd.Ref, "command", cmd.Name, "error", Explain(err))
	})
}

// logMistake reports a mistake in users' code that has failed no command.
func (h *Host) logMistake(ref domain.Ref, message string, err error) {
	h.catalog.kinds[ref.Kind].mistaken.Do(func() { h.logger.Error(message, "aggregate", ref, "error", err) })
}

func errGaveUp(ctx context.Context) *domain.Error {
	return domain.ErrWaitTimeout.Withf("the wait ended; the command may still commit").WithCause(ctx.Err())
}
