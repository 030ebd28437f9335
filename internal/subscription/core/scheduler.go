package core

import (
	"log/slog"
	"time"

	"github.com/troupe/troupe/domain"
)

const (
	// A tenant gets another slot only while it holds fewer than tenantShare times the free ones. So
	// one takes at most 15 in 16, and if its handlers hang, the others still get a turn.
	tenantShare = 15
	// slowHandler is how long a saga's handler runs before the log names it, and how often it
	// does so. Nothing more is done: a handler may be waiting for good reason.
	slowHandler = time.Minute
)

// scheduler starts the attempts of one saga, or of the timers, in all partitions. It has a
// slot for each that may run, and gives them to the tenants in turn.
type scheduler struct {
	*Subscription
	sagas *sagas

	// running holds the attempts that have not returned, even those of a session that has
	// ended. So one node never handles an aggregate twice at once.
	running map[domain.Ref]*Attempt
	used    int // slots, by attempts and by tracks that are loading their commits
	queues  map[string]*tenantQueue
	turns   []*tenantQueue // those with a track that waits
	slow    *alarm

	// While the node's own store is down, one attempt at a time probes it, with pauses between.
	probing   bool
	probe     *Attempt
	outage    outage
	nextProbe *alarm
}

// tenantQueue is a tenant's tracks that wait for a slot, and the number that it holds.
type tenantQueue struct {
	waiting []*track
	used    int
}

func newScheduler(s *sagas, subscription *Subscription) *scheduler {
	sc := &scheduler{Subscription: subscription, sagas: s, running: map[domain.Ref]*Attempt{}, queues: map[string]*tenantQueue{}}
	sc.slow = s.alarms.new(sc.reportSlow)
	sc.nextProbe = s.alarms.new(func() {
		if sc.probe != nil { // it has run long without meeting the outage, so its handler is just slow
			sc.probe, sc.probing = nil, false
		}
		s.runnable.add(sc)
	})
	return sc
}

func (sc *scheduler) queue(tenant string) *tenantQueue {
	q := sc.queues[tenant]
	if q == nil {
		q = &tenantQueue{}
		sc.queues[tenant] = q
	}
	return q
}

// enqueue has an active track wait for a slot.
func (sc *scheduler) enqueue(t *track) {
	q := sc.queue(t.Ref.Tenant)
	if q.waiting = append(q.waiting, t); len(q.waiting) == 1 {
		sc.turns = append(sc.turns, q)
	}
	sc.sagas.runnable.add(sc)
}

func (sc *scheduler) free() int {
	if sc.nextProbe.isSet() {
		return 0
	}
	return sc.Policy.Concurrency - sc.used
}

// dispatch gives out the free slots.
func (sc *scheduler) dispatch() {
	for passed := 0; passed < len(sc.turns) && sc.free() > 0; {
		q := pop(&sc.turns)
		if q.used >= tenantShare*sc.free() {
			sc.turns, passed = append(sc.turns, q), passed+1
			continue
		}
		t := pop(&q.waiting)
		if passed = 0; len(q.waiting) > 0 {
			sc.turns = append(sc.turns, q)
		}
		q.used++
		sc.used++
		sc.start(t)
	}
}

// start takes a track's next step, in a slot that is held for it.
func (sc *scheduler) start(t *track) {
	s := t.lane.session
	switch {
	case s.closed:
	case sc.running[t.Ref] != nil:
		t.blocked = true
	case len(t.queue) == 0 && s.mayRead():
		sc.sagas.toRefill = append(sc.sagas.toRefill, t)
		return
	case len(t.queue) > 0 && s.takeRecalled(sc.Subscription, t.queue[0]):
		t.succeeded()
	case !s.owned, !s.acquired.IsZero(): // no other node would wait for one that the checkpoint does not name
		s.suspended = append(s.suspended, t)
	case sc.nextProbe.isSet(): // an outage began while it was loading its commits
		sc.enqueue(t)
	default:
		sc.attempt(t)
		return
	}
	sc.release(t)
}

func (sc *scheduler) attempt(t *track) {
	s := t.lane.session
	a := &Attempt{
		Subscription: sc.Subscription, Filter: s.filter, Partition: s.partition, Commit: t.queue[0],
		Generations: t.Generations, GiveUp: t.attempts.giveUp, Skipped: len(t.Timers) > 0 && t.Timers[0].Skipped, track: t, began: s.now,
	}
	if sc.running[t.Ref] = a; sc.probing {
		sc.probe = a
		sc.nextProbe.ringBy(s.now.Add(maxOutagePauseFactor * s.config.Policy.ProbeInterval)) // in case its handler is slow
	}
	s.running++
	if !sc.slow.isSet() {
		sc.slow.ringBy(s.now.Add(slowHandler))
	}
	s.emit(a)
}

// release frees the slot that a track held.
func (sc *scheduler) release(t *track) {
	q := sc.queues[t.Ref.Tenant]
	sc.used--
	if q.used--; q.used == 0 && len(q.waiting) == 0 && len(sc.queues) > 1 {
		delete(sc.queues, t.Ref.Tenant)
	}
	if len(sc.turns) > 0 {
		sc.sagas.runnable.add(sc)
	}
}

// returned takes in the result of an attempt.
func (sc *scheduler) returned(a *Attempt) {
	t, s := a.track, a.track.lane.session
	delete(sc.running, t.Ref)
	sc.release(t)
	sc.noteOutage(a)
	if s.running--; !s.owned && s.session != nil {
		s.reconcile()
	}
	switch {
	case s.closed:
		s.returnedLate(a)
	case a.Failure == nil:
		s.bases.addAll(a.Bases)
		t.succeeded()
	case a.Failure.Outage || !s.owned: // neither uses up an attempt: the stop itself may be the cause
		sc.enqueue(t)
	case t.givesUp(a):
		t.giveUp(a)
	default:
		t.failed(a.Failure)
	}
}

// returnedLate takes in an attempt that an ended session began.
func (o *ownership) returnedLate(a *Attempt) {
	if a.Failure == nil && !a.track.lane.isTimers() && (o.wantsSession() || o.session != nil) {
		var restOn bases
		restOn.addAll(a.Bases)
		o.recalled.add([]handled{{a.Subscription, a.Commit.Head}}, a.Filter, restOn)
		o.startLinger()
	}
	if o.session != nil && o.session.laneOf[a.Subscription.Index] != nil { // it may have been retired since
		l := o.session.laneOf[a.Subscription.Index]
		if t := l.tracks[a.Commit.Ref]; t != nil && t.blocked {
			t.blocked = false
			l.scheduler.enqueue(t)
		}
	}
}

func (sc *scheduler) noteOutage(a *Attempt) {
	s, down, probed := sc.sagas, a.Failure != nil && a.Failure.Outage, a == sc.probe
	if probed {
		sc.probe = nil
		sc.nextProbe.stop()
	}
	switch {
	case down && (probed || !sc.probing):
		s.log(slog.LevelWarn, "a subscription pauses until its calls reach the store again", sc.Name, "error", a.Failure.Reason)
		sc.probing = true
		sc.nextProbe.ringBy(s.now.Add(sc.outage.pause(s.now, &s.config.Policy)))
	case probed:
		sc.probing, sc.outage = false, outage{}
		s.runnable.add(sc)
	}
}

// reportSlow names the handler that has run longest.
func (sc *scheduler) reportSlow() {
	var slowest *Attempt
	for _, a := range sc.running {
		if slowest == nil || a.began.Before(slowest.began) || a.began.Equal(slowest.began) && a.Commit.Ref.String() < slowest.Commit.Ref.String() {
			slowest = a
		}
	}
	if slowest == nil {
		return
	}
	s, due := sc.sagas, slowest.began.Add(slowHandler)
	if !due.After(s.now) {
		s.log(slog.LevelWarn, "a handler has not returned", sc.Name, "aggregate", slowest.Commit.Ref,
			"version", slowest.Commit.Version, "after", s.now.Sub(slowest.began).Round(time.Second))
		due = s.now.Add(slowHandler)
	}
	sc.slow.ringBy(due)
}
