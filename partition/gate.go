package partition

import (
	"sync"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
)

const (
	// What withdrawn jobs may take in the mailbox of a stuck owner before its
	// partition answers busy. They count against no other limit, so one stuck
	// partition cannot fill the node.
	maxStrandedJobs  = 1024
	maxStrandedBytes = 4 << 20

	// sweepGap keeps a stream of close deadlines from causing a sweep each.
	sweepGap = time.Millisecond
)

// gate stands in front of one owner's mailbox. It admits jobs, answers them and
// enforces their deadlines, none of which may depend on the owner, since users'
// code can block it. One timer serves all their deadlines.
type gate struct {
	node         *actor.Limit // shared by the host's gates
	perAggregate int
	owner        *owner

	mu    sync.Mutex
	open  job // sentinel of the ring of admitted jobs
	count int
	// inFlight counts the jobs by aggregate. It is nil while there are too few
	// for any aggregate to be at its limit, which is nearly always.
	inFlight                map[key]int
	stranded, strandedBytes int
	timer                   *time.Timer
	due                     time.Time   // zero if the timer is not set
	watch                   *time.Timer // see [gate.look]
	watching, closed        bool
	tally                   tally
}

func newGate(node *actor.Limit, perAggregate int, o *owner) *gate {
	g := &gate{node: node, perAggregate: perAggregate, owner: o}
	g.open.prev, g.open.next = &g.open, &g.open
	g.tally.Started = time.Now()
	g.timer = time.AfterFunc(time.Hour, g.sweep)
	g.timer.Stop()
	g.watch = time.AfterFunc(time.Hour, g.look)
	g.watch.Stop()
	return g
}

// admit lets the job in, or says why not.
func (g *gate) admit(j *job) *domain.Error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if refusal := g.makeRoom(j); refusal != nil {
		g.tally.count(j.cmd, Failure(refusal))
		return refusal
	}
	g.tally.begin(j)
	g.count++
	if g.inFlight != nil {
		g.inFlight[j.key]++
	}
	j.prev, j.next = g.open.prev, &g.open
	j.prev.next, j.next.prev = j, j
	g.sweepBy(j.cmd.Deadline)
	if !g.watching {
		g.watching = true
		g.watch.Reset(lookInterval)
	}
	return nil
}

// finish answers a claimed job, unless its sender has stopped waiting.
func (g *gate) finish(j *job, outcome Outcome) {
	g.mu.Lock()
	g.leave(j)
	g.tally.end(j, outcome)
	reply := j.reply
	j.reply = nil
	g.mu.Unlock()
	if reply != nil {
		reply(outcome)
	}
}

// discard notes that the owner has met a withdrawn job and let go of it.
func (g *gate) discard(j *job) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stranded--
	g.strandedBytes -= len(j.cmd.Body)
}

// abandon ends the wait for a job whose sender has given up.
func (g *gate) abandon(j *job, err *domain.Error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.expire(j, err, err)
}

// sweep ends the wait for every job whose deadline has passed.
func (g *gate) sweep() {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	var next time.Time
	for j := range g.jobs {
		switch deadline := j.cmd.Deadline; {
		case deadline.After(now):
			if next.IsZero() || deadline.Before(next) {
				next = deadline
			}
		case j.patient:
			g.expire(j, errNotInTime(), nil)
		case j.reply != nil:
			g.expire(j, errNotInTime(), domain.ErrWaitTimeout.Withf("the wait ran out; the command may still commit"))
		}
	}
	g.due = time.Time{}
	if !next.IsZero() {
		g.sweepBy(now.Add(max(next.Sub(now), sweepGap)))
	}
}

// shut answers all that is still open when the host stops.
func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timer.Stop()
	g.watch.Stop()
	g.closed = true
	for j := range g.jobs {
		g.expire(j, Stopping(), domain.ErrUnknown.Withf("the node stopped before the command's outcome was known"))
	}
}

// The methods below need g.mu.

// makeRoom takes the job's share of the node's limit, or says why it cannot.
func (g *gate) makeRoom(j *job) *domain.Error {
	if g.inFlight == nil && g.count >= g.perAggregate {
		g.inFlight = map[key]int{}
		for open := range g.jobs {
			g.inFlight[open.key]++
		}
	}
	switch {
	case g.node.Closed():
		return Stopping()
	case g.inFlight[j.key] >= g.perAggregate:
		return domain.ErrBusy.Withf("the aggregate has too many commands in flight")
	case g.stranded >= maxStrandedJobs || g.strandedBytes >= maxStrandedBytes:
		return domain.ErrBusy.Withf("the aggregate's partition is not keeping up")
	case !g.node.Acquire(len(j.cmd.Body)):
		return domain.ErrBusy.Withf("the node has too many commands in flight")
	}
	return nil
}

// expire withdraws a queued job and answers it with ifQueued. A claimed job
// runs on, and is answered with ifClaimed unless that is nil.
func (g *gate) expire(j *job, ifQueued, ifClaimed *domain.Error) {
	err := ifClaimed
	if j.move(queued, withdrawn) {
		g.leave(j)
		g.tally.end(j, Failure(ifQueued))
		g.stranded++
		g.strandedBytes += len(j.cmd.Body)
		g.owner.withdrew(j.key)
		err = ifQueued
	}
	if err != nil && j.reply != nil {
		j.reply(Failure(err))
		j.reply = nil
	}
}

func (g *gate) leave(j *job) {
	j.prev.next, j.next.prev = j.next, j.prev
	j.prev, j.next = nil, nil
	g.count--
	switch {
	case g.count <= g.perAggregate/2:
		g.inFlight = nil
	case g.inFlight[j.key] > 1:
		g.inFlight[j.key]--
	default:
		delete(g.inFlight, j.key)
	}
	g.node.Release(len(j.cmd.Body))
}

// jobs yields the admitted jobs, each of which may leave meanwhile.
func (g *gate) jobs(yield func(*job) bool) {
	for j := g.open.next; j != &g.open; {
		next := j.next
		if !yield(j) {
			return
		}
		j = next
	}
}

func (g *gate) sweepBy(t time.Time) {
	if g.due.IsZero() || t.Before(g.due) {
		g.due = t
		g.timer.Reset(max(time.Until(t), time.Nanosecond))
	}
}

// Stopping returns the error with which any part of a node that is stopping refuses work.
func Stopping() *domain.Error { return domain.ErrClosing.Withf("the node is stopping") }

func errNotInTime() *domain.Error {
	return domain.ErrWaitTimeout.Withf("the wait ran out before the command was decided")
}
