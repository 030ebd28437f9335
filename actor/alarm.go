package actor

import "time"

// Alarm is a timer that an actor sets for itself. Its tick arrives through the mailbox, so its function runs on the
// actor like any message, and an actor with nothing due costs nothing. Only the actor may call its methods.
type Alarm[A any] struct {
	ref   *Ref[A]
	ring  func(actor *A)
	timer *time.Timer
	due   time.Time // zero if not set
}

// NewAlarm returns an alarm that is not set.
func NewAlarm[A any](ref *Ref[A], ring func(actor *A)) *Alarm[A] {
	return &Alarm[A]{ref: ref, ring: ring}
}

// RingBy makes the alarm ring at t, unless it is set to ring sooner. Ringing unsets the alarm, so its function must
// set it again for whatever is due next.
func (a *Alarm[A]) RingBy(t time.Time) {
	if t.IsZero() { // a zero time is in the past, but a zero due means unset
		t = time.Now()
	}
	if !a.due.IsZero() && !t.Before(a.due) {
		return
	}
	a.due = t
	if left := time.Until(t); left > 0 {
		a.tickIn(left)
	} else {
		a.ref.Tell(a) // see async.Sleep on timers that are due when they are set
	}
}

func (a *Alarm[A]) tickIn(d time.Duration) {
	if a.timer == nil {
		a.timer = time.AfterFunc(d, func() { a.ref.Tell(a) })
	} else {
		a.timer.Reset(d)
	}
}

// Stop unsets the alarm, even if its tick is already in the mailbox.
func (a *Alarm[A]) Stop() {
	a.due = time.Time{}
	if a.timer != nil {
		a.timer.Stop()
	}
}

// Deliver implements [Message].
func (a *Alarm[A]) Deliver(actor *A) {
	switch left := time.Until(a.due); {
	case a.due.IsZero():
	case left > 0: // a tick of an earlier setting, or the wall clock was set back
		a.tickIn(left)
	default:
		a.due = time.Time{}
		a.ring(actor)
	}
}
