package partition

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/actor"
)

// outageAfter tells an outage from a broken connection that is replaced at once,
// as all of a node's are when it wakes from a freeze.
const outageAfter = 100 * time.Millisecond

// peer is another node, as one router sees it.
type peer struct {
	address  string
	channel  Channel
	inFlight *actor.Limit // closed when the peer leaves the routes
	// down says that the connection was lost or the last connect failed. Commands
	// step past the peer, and one background connect keeps trying.
	down atomic.Bool
	// probing says that a background connect waits to see whether the peer is down.
	probing atomic.Bool
}

// open connects to a new peer before any command needs it.
func (r *Router) open(address string) *peer {
	p := &peer{
		address: address, channel: r.config.Dial(address),
		inFlight: actor.NewLimit(r.config.ForwardsPerPeer, r.config.ForwardBytesPerPeer),
	}
	p.channel.OnLoss(func(cause error) { r.markDown(p, cause) })
	r.probe(p)
	return p
}

// probe sees a connect through to its end, which no command may have time for.
func (r *Router) probe(p *peer) {
	if p.probing.Swap(true) {
		return
	}
	r.tasks.Go(func(ctx context.Context) {
		defer p.probing.Store(false)
		if err := p.channel.Connect(ctx); err != nil {
			r.markDown(p, err)
		}
	})
}

// markDown lets commands step past a peer until a connect to it succeeds. It does not block.
func (r *Router) markDown(p *peer, cause error) {
	if p.inFlight.Closed() || p.down.Swap(true) {
		return
	}
	r.tasks.Go(func(ctx context.Context) {
		outage, end := context.WithCancel(ctx)
		defer end()
		r.tasks.Go(func(context.Context) { r.report(outage, p, cause) })
		pauses := &backoff.ExponentialBackOff{
			InitialInterval: 10 * time.Millisecond, MaxInterval: 200 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.2,
		}
		for actor.Sleep(ctx, pauses.NextBackOff()) && !p.inFlight.Closed() {
			if p.channel.Connect(ctx) == nil {
				p.down.Store(false)
				return
			}
		}
	})
}

// report makes an outage known, unless it is over in a moment.
func (r *Router) report(outage context.Context, p *peer, cause error) {
	if !actor.Sleep(outage, outageAfter) || p.inFlight.Closed() {
		return
	}
	r.config.Logger.Warn("peer cannot be reached; others stand in for it", "peer", p.address, "error", cause)
	if r.config.OnOutage != nil {
		defer r.config.OnOutage(p.address)()
	}
	if <-outage.Done(); !p.inFlight.Closed() {
		r.config.Logger.Info("peer can be reached again", "peer", p.address)
	}
}
