package sim

import (
	"context"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/core/owner"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const pollInterval = 250 * time.Millisecond

// host decides commands on a node, for any partition, as partition.Host does.
type host struct {
	*process
	options   aggregate.Options
	keySeed   uint64
	capacity  capacity
	owners    []*ownerShell
	committer *committer
	watchdog  *watchdog
	heads     []store.Head // as last polled
	// unanswered counts the admitted jobs that have no answer yet.
	unanswered int
	closed     bool
}

func newHost(p *process) *host {
	h := &host{process: p, keySeed: p.random.Uint64(), capacity: capacity{Limits: &p.Limits}, heads: must(p.db.Heads(context.Background()))}
	h.options = aggregate.Options{
		SnapshotInterval: p.Limits.SnapshotInterval, FilterBytes: p.Limits.FilterBytes, FilterSeed: p.random.Uint64(), StateCheck: p.breakStateCheck(),
	}
	if p.sometimes(2) { // it can then hold the request ids that other nodes' snapshots lack
		h.options.FilterBytes = DefaultSetup().Limits.FilterBytes
	}
	h.committer, h.watchdog = newCommitter(h), newWatchdog(p)
	for partition := range p.Partitions {
		h.owners = append(h.owners, newOwnerShell(h, partition))
	}
	h.after(pollInterval, h.poll)
	return h
}

// decide runs a command that has entered at this node.
func (h *host) decide(c *command, then func(message.Outcome)) {
	handler, _ := h.catalog.Handler(c.sent.Ref.Kind, c.sent.Name) // the router has checked it
	j, o := h.newJob(c.sent, handler), h.owners[h.db.partitionOf(c.sent.Ref)]
	c.cancel = func() { o.abandon(j) }
	refusal := o.submit(j, func(outcome *message.Outcome) {
		c.cancel = nil
		then(*outcome)
		if outcome == &j.Outcome { // a real sender uses it again, so nothing may still hold it
			*j = owner.Job{}
		}
	})
	if refusal != nil {
		then(message.Outcome{Err: refusal})
	} else if c.gaveUp {
		c.cancel()
	}
}

// accept runs a peer's forward, unless it refuses that.
func (h *host) accept(cmd *message.Command, reply func(*message.Outcome)) *domain.Error {
	handler, refusal := h.catalog.Handler(cmd.Ref.Kind, cmd.Name)
	if refusal != nil {
		return refusal
	}
	if !h.now.Before(cmd.Deadline) {
		return message.NotInTime()
	}
	j := h.newJob(cmd, handler)
	j.Patient = true
	if refusal = h.owners[h.db.partitionOf(cmd.Ref)].submit(j, reply); refusal != nil && refusal.Is(domain.ErrBusy) {
		reply(&message.Outcome{Err: refusal})
		return nil
	}
	return refusal
}

func (h *host) newJob(cmd *message.Command, handler *aggregate.Handler) *owner.Job {
	j := &owner.Job{Key: owner.KeyOf(cmd.Ref, h.keySeed)}
	j.Command, j.Handler = cmd, handler
	h.breakDue(cmd)
	return j
}

// excess returns by how much the owners' caches together are over their budget.
func (h *host) excess() int {
	excess := -h.Limits.CacheBytes
	for _, o := range h.owners {
		excess += o.core.Size()
	}
	return excess
}

func (h *host) poll() {
	var heads []store.Head
	h.call(func() { heads = must(h.db.Heads(context.Background())) }, func(err error) {
		if h.after(pollInterval, h.poll); err != nil || h.closed {
			return
		}
		for partition, head := range heads {
			if head != h.heads[partition] || h.excess() > 0 {
				h.owners[partition].put(owner.Polled(head))
			}
		}
		h.heads = slices.Clone(heads)
		h.subscriptions.polled(heads)
	})
}

// close answers all that is still open.
func (h *host) close() {
	h.closed = true
	for _, o := range h.owners {
		o.tell(o.admission.Close(h.now))
	}
}

// capacity implements [owner.Capacity].
type capacity struct {
	*Limits
	count, bytes int
	closed       bool
}

func (c *capacity) Acquire(_ time.Time, j *owner.Job) bool {
	bytes := len(j.Command.Body)
	if c.closed || c.count >= c.Commands || c.bytes+bytes > c.CommandBytes {
		return false
	}
	c.count, c.bytes = c.count+1, c.bytes+bytes
	return true
}

func (c *capacity) Release(j *owner.Job) { c.count, c.bytes = c.count-1, c.bytes-len(j.Command.Body) }
func (c *capacity) Closed() bool         { return c.closed }
func (c *capacity) isFree() bool         { return c.count == 0 && c.bytes == 0 }
