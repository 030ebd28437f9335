package subscription

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Timers are a subscription whose commits are handled later. As it reads the
// log, it keeps a cell for each live setting, in the order in which they are due,
// and saves these with its checkpoint. A cell that is due goes to its
// aggregate's track like any commit, and so is retried and parked in the same
// way.
// The cells are only an index: whether a setting fires is up to the owner.

const (
	timersContext, timersName = spec.TimersContext, "timers"
	// maxFiring bounds the due timers of one session that are being handled, and
	// firingsInFlight their commands on a node, which leaves room for all others.
	maxFiring, firingsInFlight = 64, 256
)

// dueTimer is the value of a timer's cell: what firing needs of the commit that set it.
type dueTimer struct {
	heldTimer
	Ref       domain.Ref     `json:"ref"`
	Version   int64          `json:"version"`
	CommandID string         `json:"commandId"`
	Origin    jsontext.Value `json:"origin,omitzero"`
	Change    jsontext.Value `json:"change"`
}

// queued gives the timer a stand-in for its commit, whose one event is its setting.
func (d *dueTimer) queued(cell string) queued {
	return queued{cell: cell, timer: d.heldTimer, commit: &store.Record{
		Head: store.Head{Position: d.Position}, Ref: d.Ref, Version: d.Version, CommandID: d.CommandID, Origin: d.Origin,
		Events: []store.Event{{Name: partition.TimerEvent, Data: d.Change}},
	}}
}

func newDueTimer(commit *store.Record, event int, due int64) *dueTimer {
	return &dueTimer{
		heldTimer{due, commit.Head.Position, event}, commit.Ref, commit.Version, commit.CommandID, commit.Origin, commit.Events[event].Data,
	}
}

// heldTimer is what a parking record keeps of a timer: where the log has its setting.
type heldTimer struct {
	Due      int64  `json:"due"`
	Position uint64 `json:"position"`
	Event    int    `json:"event"`
}

// holdTimer keeps the record's timers in the order in which they were due.
func (p *parking) holdTimer(timer heldTimer) {
	i, held := slices.BinarySearchFunc(p.Timers, timer, func(a, b heldTimer) int {
		return cmp.Or(cmp.Compare(a.Due, b.Due), cmp.Compare(a.Position, b.Position), cmp.Compare(a.Event, b.Event))
	})
	if !held {
		p.Timers = slices.Insert(p.Timers, i, timer)
	}
}

// refillTimers is [session.refill] for timers.
func (s *session) refillTimers(t *track, p *parking) {
	if len(p.Timers) == 0 {
		s.release(t)
		s.proceed(t)
		return
	}
	next := slices.Clone(p.Timers[:min(len(p.Timers), maxFiring)])
	queries := make([]store.Query, len(next))
	for i, timer := range next {
		queries[i] = store.Query{After: timer.Position - 1, Limit: 1}
	}
	s.loadHeld(t, p, queries, func(held []store.History) {
		for i, timer := range next {
			if commits := held[i].Records; len(commits) > 0 && timer.Event < len(commits[0].Events) {
				t.queue = append(t.queue, newDueTimer(&commits[0], timer.Event, timer.Due).queued(""))
			} else { // the store has lost it
				p.Timers = slices.DeleteFunc(p.Timers, func(other heldTimer) bool { return other == timer })
			}
		}
	})
}

func (e *Engine) timersConsumer() *consumer {
	own := newTarget(e, timersContext, true, min(firingsInFlight, e.config.CallsInFlight))
	e.targets[timersContext] = own
	return &consumer{
		subscription: named(timersContext, timersName, edition{}), deferred: true,
		attempt: func(ctx context.Context, commit *store.Record, _ generations) error { return fire(ctx, own, commit) },
	}
}

// fire sends the command of a timer that is due. A rejection is an outcome too.
func fire(ctx context.Context, own *target, commit *store.Record) error {
	origin, badOrigin := partition.DecodeOrigin(commit.Origin)
	change, badChange := partition.DecodeTimerChange(commit.Events[0].Data)
	if err := errors.Join(badOrigin, badChange); err != nil {
		return saga.Unrecoverable(err)
	}
	cmd := change.Firing(commit)
	cmd.Origin = new(causedBy(commit, &origin))
	attempt := Attempt{Context: timersContext, Name: timersName, Commit: commit, Trace: origin.Trace, Timer: true}
	return own.engine.config.Watch.around(ctx, attempt, func(ctx context.Context) error {
		if err := own.call(ctx, nil, cmd).Err; err != nil && !err.Decided() {
			contract := &domain.Contract{Kind: domain.Kind{Context: timersContext, Name: "timer"}, Name: change.Slot}
			return &spec.CallError{Request: domain.Request{Contract: contract}, Target: commit.Ref, Err: err, Local: true}
		}
		return nil
	})
}
