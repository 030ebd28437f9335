package partition

import (
	"context"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/core/router"
)

// Channel is the way to one peer, as the [Router] needs it. Only the router's actor calls its methods, and none may block.
type Channel interface {
	// Send takes forwards. Each is ended exactly once, by its deadline and the grace at the latest, and never sent twice.
	Send(forwards []*router.Forward)
	// Cancel ends a forward at once, if the channel still has it. The peer goes on with one that was sent.
	Cancel(forward *router.Forward)
	// Close ends the forwards that are not sent yet, and waits for the replies to the others until ctx ends. Then it reports that it is closed.
	Close(ctx context.Context)
}

// Dial returns a channel to the peer at an address, which connects by itself. The channel passes each
// forward that it ends to report, which does not block. For one that has succeeded, it may call Done itself instead.
type Dial func(address string, report func(router.Report)) Channel

// routerActor is the shell of the router's core. It only dispatches, and waits for nothing.
type routerActor struct {
	*Router
	core     *router.Core
	alarm    *actor.Alarm[routerActor]
	channels map[router.ChannelID]Channel
	outages  map[string]func()
}

func spawnRouter(r *Router) *actor.Ref[routerActor] {
	a := &routerActor{Router: r, core: router.New(len(r.config.Host.inboxes)), channels: map[router.ChannelID]Channel{}, outages: map[string]func(){}}
	ref := actor.Spawn(r.config.System, "router", a)
	a.alarm = actor.NewAlarm(ref, func(a *routerActor) { a.flush(time.Now()) })
	return ref
}

func (a *routerActor) route(forwards []*router.Forward) {
	now := time.Now()
	for _, f := range forwards {
		a.core.Route(now, f)
	}
	a.flush(now)
}

func (a *routerActor) cancel(f *router.Forward, cause error) {
	a.core.Cancel(f, cause)
	a.flush(time.Now())
}

func (a *routerActor) report(channel router.ChannelID, report router.Report) {
	now := time.Now()
	if a.core.Report(now, channel, report); report.Closed {
		delete(a.channels, channel)
		defer a.users.Release(0)
	}
	a.flush(now)
}

func (a *routerActor) flush(now time.Time) {
	effects := a.core.Ready(now)
	for _, open := range effects.Open {
		a.users.Acquire(0)
		a.channels[open.Channel] = a.config.Dial(open.Address, func(report router.Report) {
			a.actor.Do(func(a *routerActor) { a.report(open.Channel, report) })
		})
	}
	if local := effects.Local; local != nil {
		a.local.Store(&local)
	}
	for _, send := range effects.Send {
		a.channels[send.Channel].Send(send.Forwards)
	}
	for _, cancel := range effects.Cancel {
		a.channels[cancel.Channel].Cancel(cancel.Forward)
	}
	for _, channel := range effects.Close {
		a.channels[channel].Close(a.lifetime.Context())
	}
	for _, outage := range effects.Outages {
		a.noteOutage(outage)
	}
	for _, f := range effects.Done {
		f.Done()
	}
	if due := a.core.Deadline(); !due.IsZero() {
		a.alarm.RingBy(due)
	}
}

func (a *routerActor) noteOutage(outage router.Outage) {
	if outage.Cause != nil {
		a.config.Logger.Warn("peer cannot be reached; others stand in for it", "peer", outage.Address, "error", outage.Cause)
		if a.config.OnOutage != nil {
			a.outages[outage.Address] = a.config.OnOutage(outage.Address)
		}
		return
	}
	if over := a.outages[outage.Address]; over != nil {
		delete(a.outages, outage.Address)
		over()
	}
	if !outage.Left {
		a.config.Logger.Info("peer can be reached again", "peer", outage.Address)
	}
}
