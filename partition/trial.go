package partition

import (
	"context"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/store"
)

const (
	// trialInterval is the least time between two trials of an event on a node.
	trialInterval = 10 * time.Second
	// trialPause lets a clock of whole seconds move on.
	trialPause = time.Second
	// A trial takes no larger state, and no more of a commit.
	maxTrialBytes, maxTrialEvents = 64 << 10, 16
)

// trial is a commit that is applied again in the background, to a copy of the state that it was decided
// on. An apply function that is not deterministic cannot be made harmless, but it can be named.
type trial struct {
	kind   *kind
	state  []byte
	events []model.Stored
}

// dueForTrial reports true for the first occurrence of the event, and then for one in each interval.
func (e *emitted) dueForTrial(now int64) bool {
	next := e.nextTrial.Load()
	return now >= next && e.nextTrial.CompareAndSwap(next, now+trialInterval.Milliseconds())
}

// newTrial returns nil if the state is too large to copy, or cannot be encoded.
func newTrial(m *image, events []store.Event) *trial {
	if m.measured+m.growth > maxTrialBytes {
		return nil
	}
	t := &trial{kind: m.kind}
	if Guard(func() (err error) { t.state, err = m.kind.State.Encode(m.state); return err }) != nil {
		return nil
	}
	for _, event := range events[:min(len(events), maxTrialEvents)] {
		if event.Name != TimerEvent {
			t.events = append(t.events, model.Stored(event))
		}
	}
	return t
}

// try runs a trial. A stop does not wait for it, since users' code may not return.
func (h *Host) try(ref domain.Ref, t *trial) {
	if !t.kind.onTrial.Acquire(0) {
		return
	}
	go func(ctx context.Context) {
		defer t.kind.onTrial.Release(0)
		_ = confine(func() error { // a load that panics reports that itself
			if err := t.kind.Rehearse(ctx, t.state, t.events, func() { actor.Sleep(ctx, trialPause) }); err != nil {
				h.logMistake(ref, "an apply function is not deterministic", err)
			}
			return nil
		})
	}(h.tasks.Context())
}
