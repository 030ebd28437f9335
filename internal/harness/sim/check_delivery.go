package sim

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// slack is more than all the hops between a node's goroutines that one answer takes.
func (w *World) slack() time.Duration { return 3*w.Latency + time.Millisecond }

// checkAnsweredInTime sees that a sender waits no longer than its deadline and, if a peer may have its command, the grace.
func (c *command) checkAnsweredInTime() {
	p := c.entry
	var check func()
	check = func() {
		due := c.Deadline
		if c.offered && !c.Punctual {
			due = due.Add(p.Timeouts.Grace)
		}
		switch left := later(due, p.wokeAt).Add(p.slack()).Sub(p.now); {
		case c.outcome != nil:
		case left > 0:
			p.after(left, check)
		default:
			p.violate("%s is not answered in time", c)
		}
	}
	p.after(c.Deadline.Sub(p.now), check)
}

// checkOffer runs when the router gives forwards to a channel.
func (r *routerShell) checkOffer(forwards []*router.Forward, peer *node) {
	for _, f := range forwards {
		c := r.history.commands[f.Command.ID]
		if slices.Contains(c.tried, peer) {
			r.violate("%s is offered to %s twice", c, peer.name)
		}
		c.offered, c.tried = true, append(c.tried, peer)
	}
}

// checkBack runs when a forward goes back to its sender.
func (r *routerShell) checkBack(c *command) {
	if c.back {
		r.violate("the forward of %s ends twice", c)
	}
	c.back = true
}

// checkWrite counts, from the lines alone, the forwards that the peer has not answered and whose grace is not over.
func (c *channelShell) checkWrite(lines []byte) {
	open := c.socket.forwards
	maps.DeleteFunc(open, func(_ uint64, end time.Time) bool { return !end.After(c.now) })
	for line := range bytes.Lines(lines) {
		var cmd message.Command
		id := must(c.parser.Forward(line, c.now, &cmd))
		sent := c.history.commands[cmd.ID]
		if !cmd.Deadline.After(c.now) || cmd.Deadline.After(sent.Deadline) || cmd.Deadline.Sub(c.now) > c.Timeouts.Forward {
			c.violate("%s is sent with %s left", sent, cmd.Deadline.Sub(c.now))
		}
		if open[id] = cmd.Deadline.Add(c.Timeouts.Grace); len(open) > c.Limits.Slots {
			c.violate("%s has %d forwards open on %s, and %d slots", c.name, len(open), c.peer.name, c.Limits.Slots)
		}
	}
}

// checkEnded sees that without faults a forward is left unanswered only when its grace is over, even if the peer stops.
func (c *channelShell) checkEnded(forwards []*router.Forward) {
	for _, f := range forwards {
		sent := c.history.commands[f.Command.ID]
		if f.Fate == router.Unanswered && c.service.calm && !sent.gaveUp && !c.aborted && c.now.Before(f.Deadline.Add(c.Timeouts.Grace)) {
			c.violate("%s gives up on %s early, with no fault to excuse that", c.name, sent)
		}
	}
}

// checkJob runs when a job is admitted. It returns reply with the checks of the answer.
func (o *ownerShell) checkJob(cmd *message.Command, reply func(*message.Outcome)) func(*message.Outcome) {
	c, answered := o.history.commands[cmd.ID], false
	if c.runsOn != nil && !c.IsRead() {
		o.violate("%s admits %s, which may have run on %s", o.name, c, c.runsOn.name)
	}
	if c.runsOn, c.admittedAt, c.decideBy = o, o.tick(), cmd.Deadline; !c.IsRead() {
		c.build = o.build
	}
	o.unanswered++
	return func(outcome *message.Outcome) {
		if answered {
			o.violate("%s answers %s twice", o.name, c)
			return
		}
		answered = true
		o.unanswered--
		if outcome.State != nil {
			c.readBy[string(outcome.State.Value)] = o.build
		}
		if ranNowhere(outcome.Err) {
			c.runsOn = nil
		}
		if outcome.Err != nil && outcome.Err.Is(domain.ErrFailed) && !o.mayFail(c) {
			o.violate("%s fails %s, which has made no mistake: %v", o.name, c, outcome.Err)
		}
		if outcome.Err != nil && outcome.Err.Is(domain.ErrOutdated) && !o.isOutdated(c.Ref) {
			o.violate("%s is outdated for %s, though its build can read all of that", o.name, c)
		}
		reply(outcome)
	}
}

// mayFail reports whether users' code gives a command a reason to fail on this node.
func (o *ownerShell) mayFail(c *command) bool {
	body, ok := c.Value.(*movement)
	return ok && body.Mistake != "" || o.service.gotStuck[c.Ref]
}

// isOutdated reports whether an aggregate has ever had a record that this node's build cannot read.
func (o *ownerShell) isOutdated(ref domain.Ref) bool {
	return slices.ContainsFunc(o.history.inOrder, func(other *command) bool {
		return other.Ref == ref && other.record != nil &&
			slices.ContainsFunc(other.record.Events, func(event store.Event) bool { return !o.build.canRead(event, !o.loadedEarly[ref]) })
	})
}

// checkProgress sees that something will wake an owner that has open jobs. Otherwise only their deadlines would end them.
func (o *ownerShell) checkProgress() {
	if open := o.admission.Stats().InFlight; open > 0 && o.lent == 0 && !o.told && !o.inTurn && !o.closed {
		o.violate("the owner of partition %d on %s is idle, with %d jobs open", o.partition, o.name, open)
	}
}

// checkStopped runs at the end of a graceful stop.
func (p *process) checkStopped() {
	if p.host.unanswered > 0 || len(p.open) > 0 || !p.router.isStopped() {
		p.violate("%s stops with %d jobs and %d commands unanswered, and %d channels open", p.name, p.host.unanswered, len(p.open), len(p.router.channels))
	}
}

// isQuiet reports whether nothing is on its way through the process, and all its channels are connected.
func (p *process) isQuiet() bool {
	return len(p.open) == 0 && p.host.unanswered == 0 && !slices.ContainsFunc(p.host.owners, func(o *ownerShell) bool { return o.lent > 0 || o.inTurn }) &&
		!slices.ContainsFunc(p.router.openChannels(), func(c *channelShell) bool {
			s := c.socket
			return s == nil || !s.open || s.closed || s.isSilent() || len(s.packets)+len(s.peer.packets) > 0 || !c.mailbox.last.Before(p.now)
		})
}

// checkCapacity sees that a quiet process has all its room again. It fills the channels, so it must be the last step of a run.
func (p *process) checkCapacity() {
	if used := p.host.capacity; !used.isFree() {
		p.violate("%s still counts %d commands with %d bytes", p.name, used.count, used.bytes)
	}
	limits := &p.Limits
	for _, c := range p.router.openChannels() {
		body := make([]byte, limits.ForwardBytes)
		for i := range limits.Forwards {
			c.core.Send(p.now, &router.Forward{
				ID: p.router.lastID + uint64(i) + 1, Line: []byte("}\n"), Budget: time.Second, Command: &message.Command{Body: body, Deadline: p.now.Add(time.Second)},
			})
			body = nil
		}
		effects := c.core.Ready(p.now)
		if sent := bytes.Count(effects.Write, []byte("\n")); len(effects.Report.Ended) > 0 || sent < min(limits.Slots, limits.Forwards) {
			p.violate("the idle channel from %s to %s refuses %d forwards, and has %d slots", p.name, c.peer.name, len(effects.Report.Ended), sent)
		}
	}
}
