package partition

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strconv"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/store"
)

const (
	// longestTurn keeps slow decide functions from holding back the decisions before them.
	longestTurn = 5 * time.Millisecond
	// maxTail is how far an owner reads to catch up. If it is further behind, it forgets all its aggregates instead.
	maxTail = 4096
	// leastReads is how many reads an owner may have under way, however many partitions share the node's limit on commands.
	leastReads = 1024
	// optimisticAfter keeps conflicts rare where commands that may create often meet an aggregate that exists.
	optimisticAfter = 16
)

// ownerActor is the actor of one partition. Its mailbox serializes the partition's commands, and
// only it touches the core. It never waits for the store: the committer and the readers do.
type ownerActor struct {
	*Host
	inbox *inbox
	core  *owner.Core
	watch *actor.Watch[aggregate.Call]
	mail  mail
	size  int // of its cache, as counted in the host's
}

func spawnOwner(in *inbox) *actor.Ref[ownerActor] {
	h := in.host
	heads := *h.heads.Load()
	o := &ownerActor{Host: h, inbox: in}
	o.watch = h.watchdog.Watch(o.leftBehind)
	o.core = owner.New(owner.Config{
		Partition: in.partition, Seed: newSeed(), KeySeed: h.keySeed, Options: &h.options, Watch: o.watch,
		CacheBytes: int(h.config.CacheBytes) / len(heads), PendingBytes: int(h.config.InFlightBytes) / len(heads),
		MaxReads: max(4*h.config.InFlight/len(heads), leastReads), MaxTail: maxTail, OptimisticAfter: optimisticAfter,
	}, heads[in.partition])
	return actor.Spawn(h.config.System, "owner-"+strconv.Itoa(in.partition), o)
}

// turn has an owner take what is in its inbox.
type turn struct{}

// Deliver implements [actor.Message].
func (turn) Deliver(o *ownerActor) {
	defer o.watch.Close()
	runtime.Gosched() // lets more senders add their jobs, as in an [actor.Batch]
	o.mail = o.inbox.take(o.mail)
	for _, input := range o.mail.inputs {
		o.core.Step(input)
	}
	for _, j := range o.mail.jobs {
		o.core.Submit(j)
	}
	clear(o.mail.inputs) // the next turn may be far off
	clear(o.mail.jobs)
	began := time.Now()
	if !o.mail.since.IsZero() {
		o.capacity.waited(began.Sub(o.mail.since))
	}
	now := began
	for o.core.Decide(now) && o.core.HasWork() && now.Sub(began) < longestTurn {
		now = began.Add(time.Since(began)) // which costs half of what time.Now does
	}
	if excess := o.countCache() - o.config.CacheBytes; excess > 0 {
		o.core.Trim(int(excess))
		o.countCache()
	}
	o.carryOut(now, o.core.Ready())
}

// countCache adds the growth of this owner's cache to the host's total, and returns that: the size of all the host's caches.
func (o *ownerActor) countCache() int64 {
	growth := o.core.Size() - o.size
	if o.size += growth; growth == 0 {
		return o.cached.Load()
	}
	return o.cached.Add(int64(growth))
}

func (o *ownerActor) carryOut(now time.Time, effects owner.Effects) {
	for _, line := range effects.Logs {
		o.log.write(line)
	}
	if b := effects.Batch; b != nil && !o.committer.add(b) {
		o.inbox.put(b)
	}
	for _, r := range effects.Reads {
		o.startRead(read{r, o.inbox})
	}
	if u := effects.CatchUp; u != nil {
		o.tasks.Go(func(context.Context) { o.catchUp(u, o.inbox) })
	}
	if hasWork := o.core.HasWork(); hasWork || effects.Waiting || len(effects.Finished) > 0 {
		o.inbox.endTurn(now, effects.Finished, effects.Waiting, hasWork)
	}
}

func (h *Host) catchUp(u *owner.CatchUp, in *inbox) {
	ctx, cancel := h.storeContext()
	defer cancel()
	if u.Tail, u.Err = store.ReadTail(ctx, h.config.Store, u.Span); u.Err != nil {
		h.logTrouble("read the log", u.Err)
	}
	in.put(u)
}

// leftBehind replaces an owner whose call into users' code does not return. It does not run on the actor.
func (o *ownerActor) leftBehind(call aggregate.Call, why error) {
	why = fmt.Errorf("%s %w", call, why)
	o.log.write(owner.Log{Level: slog.LevelError, Message: "an owner is replaced", Ref: call.Ref, Command: call.Command, Err: why})
	o.cached.Add(int64(-o.size))
	o.inbox.replace(o.core, why)
}
