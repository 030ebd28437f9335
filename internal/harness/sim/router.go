package sim

import (
	"context"
	"maps"
	"slices"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

// routerShell drives a router's core, as partition.Router and its actor do.
type routerShell struct {
	*process
	core     *router.Core
	mailbox  mailbox
	forwards batch[*router.Forward]
	alarm    alarm

	local    []bool
	lastID   uint64
	channels map[router.ChannelID]*channelShell
	outages  map[string]func()
	// away counts the forwards that are not back with their senders.
	away    int
	stopped bool
}

func newRouterShell(p *process) *routerShell {
	r := &routerShell{
		process: p, core: router.New(p.Partitions), mailbox: mailbox{process: p},
		channels: map[router.ChannelID]*channelShell{}, outages: map[string]func(){},
	}
	r.alarm = alarm{process: p, ring: r.flush}
	r.forwards = batch[*router.Forward]{mailbox: &r.mailbox, take: func(forwards []*router.Forward) {
		for _, f := range forwards {
			r.core.Route(r.now, f)
		}
		r.flush()
	}}
	r.flush()
	return r
}

// route checks a command and has it decided, here or on a peer.
func (r *routerShell) route(c *command) {
	handler, refusal := r.catalog.Check(c.sent)
	if refusal != nil {
		c.answer(message.Outcome{Err: refusal})
		return
	}
	if c.sent = r.breakNames(handler.Stored(c.sent), c.sent); r.local[r.db.partitionOf(c.sent.Ref)] || r.stopped {
		r.decide(c)
	} else {
		r.forward(c, false, func() { r.decide(c) })
	}
}

// decide runs a command here. If this build is outdated, the peers with another get it next.
func (r *routerShell) decide(c *command) {
	r.host.decide(c, func(outcome message.Outcome) {
		if outcome.Err == nil || !outcome.Err.Is(domain.ErrOutdated) || r.stopped {
			c.answer(outcome)
		} else {
			r.forward(c, true, func() { c.answer(message.Outcome{Err: outcome.Err}) })
		}
	})
}

// forward calls local if no peer takes the command.
func (r *routerShell) forward(c *command, fallback bool, local func()) {
	c.tried, c.back = nil, false
	r.lastID++
	r.away++
	f := &router.Forward{ID: r.lastID, Partition: r.db.partitionOf(c.sent.Ref), Command: c.sent, Fallback: fallback, Budget: r.Timeouts.Forward}
	f.Line = must(channel.EncodeForward(nil, f.ID, f.Command))
	f.Done = func() {
		r.checkBack(c)
		r.after(r.hop(), func() { r.takeBack(c, f, local) })
	}
	c.cancel = func() { r.input(func() { r.core.Cancel(f, context.Canceled) }) }
	if c.Punctual {
		r.after(c.Deadline.Sub(r.now), c.giveUp)
	}
	if r.forwards.add(f); c.gaveUp {
		c.cancel()
	}
}

func (r *routerShell) takeBack(c *command, f *router.Forward, local func()) {
	r.away--
	fate, outcome := f.Fate, f.Outcome
	if !c.gaveUp { // a real sender uses it again, so nothing may still hold it
		*f = router.Forward{}
	}
	if fate == router.Local {
		local()
	} else {
		c.answer(outcome)
	}
}

func (r *routerShell) input(change func()) {
	r.mailbox.post(func() {
		change()
		r.flush()
	})
}

func (r *routerShell) update(view cluster.View) {
	r.core.Update(view)
	r.flush()
}

func (r *routerShell) report(from router.ChannelID, report router.Report) {
	r.input(func() {
		if r.core.Report(r.now, from, r.breakReport(report)); report.Closed {
			delete(r.channels, from)
		}
	})
}

func (r *routerShell) flush() {
	effects := r.core.Ready(r.now)
	for _, open := range effects.Open {
		r.channels[open.Channel] = newChannelShell(r.process, open.Channel, r.World.node(open.Address))
	}
	if effects.Local != nil {
		r.local = effects.Local
	}
	for _, send := range effects.Send {
		to := r.channels[send.Channel]
		for _, f := range send.Forwards {
			r.say(r.name, "forwards %s to %s", f.Command.ID, to.peer.name)
		}
		r.checkOffer(send.Forwards, to.peer)
		to.forwards.add(send.Forwards...)
	}
	for _, cancel := range effects.Cancel {
		r.channels[cancel.Channel].cancel(cancel.Forward)
	}
	for _, id := range effects.Close {
		r.channels[id].close()
	}
	for _, outage := range effects.Outages {
		r.noteOutage(outage)
	}
	for _, f := range effects.Done {
		f.Done()
	}
	r.alarm.ringBy(r.core.Deadline())
}

func (r *routerShell) noteOutage(outage router.Outage) {
	if outage.Cause != nil {
		r.say(r.name, "stands in for %s", outage.Address)
		r.outages[outage.Address] = r.standIn(outage.Address)
		return
	}
	r.say(r.name, "no longer stands in for %s", outage.Address)
	r.outages[outage.Address]()
	delete(r.outages, outage.Address)
}

// stop closes all channels, which wait for their replies until abort.
func (r *routerShell) stop() {
	r.stopped = true
	r.core.Stop()
	r.flush()
}

func (r *routerShell) abort() {
	for _, c := range r.openChannels() {
		c.abort()
	}
}

func (r *routerShell) isStopped() bool { return len(r.channels) == 0 && r.away == 0 }

func (r *routerShell) openChannels() (open []*channelShell) {
	for _, id := range slices.Sorted(maps.Keys(r.channels)) {
		open = append(open, r.channels[id])
	}
	return open
}
