package partition

import (
	"context"
	"errors"
	"time"

	"github.com/troupe/troupe/domain"
)

// forward offers a command to one peer: connect, reserve, send. Unless the
// outcome is final, the command has certainly not run and there is time left
// for the next candidate. What may have arrived is never offered again.
//
// The time from the connect's end on is taken from budget.
func (r *Router) forward(ctx context.Context, p *peer, cmd *Command, budget *time.Duration) (outcome Outcome, final bool) {
	host := r.config.Host
	if !p.inFlight.Acquire(len(cmd.Body)) {
		if p.inFlight.Closed() {
			return Outcome{}, false
		}
		return host.turnAway(cmd, domain.ErrBusy.Withf("too many commands are on their way to the owner")), true
	}
	defer p.inFlight.Release(len(cmd.Body))

	stream := p.channel.TryReserve()
	var err error
	if stream == nil {
		err = connect(ctx, p.channel, cmd.Deadline)
	}
	start := time.Now()
	if ctx.Err() != nil || !start.Before(cmd.Deadline) {
		if stream != nil {
			stream.Release()
		} else if err != nil {
			r.probe(p) // or commands with short waits would never learn that the peer is down
		}
		return host.turnAway(cmd, notRun(ctx, cmd)), true
	}
	if err != nil {
		r.markDown(p, err)
		return Outcome{}, false
	}

	deadline := start.Add(min(*budget, cmd.Deadline.Sub(start)))
	if stream == nil {
		stream, err = reserve(ctx, p, deadline)
	}
	if err == nil {
		cmd.accept()
		outcome, err = stream.Forward(ctx, cmd, deadline)
	}
	switch {
	case err == nil && outcome.Err != nil && outcome.Err.Is(domain.ErrWaitTimeout):
		return Failure(notRun(ctx, cmd)), true // the peer withdrew it, and has counted it
	case err == nil && (outcome.Err == nil || !outcome.Err.Is(domain.ErrClosing)):
		return outcome, true
	case err != nil && !errors.Is(err, ErrUnsent) && !cmd.IsRead(): // a read can run twice
		return unknown(ctx), true
	}
	if *budget = time.Until(deadline); *budget <= 0 || ctx.Err() != nil {
		return host.turnAway(cmd, notRun(ctx, cmd)), true
	}
	return Outcome{}, false
}

func connect(ctx context.Context, channel Channel, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return channel.Connect(ctx)
}

// reserve queues for a slot until the deadline.
func reserve(ctx context.Context, p *peer, deadline time.Time) (Stream, error) {
	queueing, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	stream, err := p.channel.Reserve(queueing)
	if err != nil {
		return nil, ErrUnsent
	}
	// A lost connection frees all its slots, and their next holders must not wait for a new one.
	if ctx.Err() != nil || !time.Now().Before(deadline) || p.down.Load() {
		stream.Release()
		return nil, ErrUnsent
	}
	return stream, nil
}

// notRun is the error of a command that ran nowhere because its time was up.
func notRun(ctx context.Context, cmd *Command) *domain.Error {
	if ctx.Err() != nil || !time.Now().Before(cmd.Deadline) {
		return errNotInTime().WithCause(ctx.Err())
	}
	return domain.ErrBusy.Withf("the owner did not take the command in time")
}

// unknown is the outcome of a command that a peer may have run. It leaves out
// the channel's error, which names the peer.
func unknown(ctx context.Context) Outcome {
	if ctx.Err() != nil {
		return Failure(errGaveUp(ctx))
	}
	return Failure(domain.ErrUnknown.Withf("the owner did not answer; the command may have committed"))
}
