package core

import (
	"math"
	"slices"

	"github.com/troupe/troupe/store"
)

// sagas runs a node's sagas and timers. Each of its calls to the store serves all the
// partitions that want one of that sort, and one of each sort is under way at a time.
type sagas struct {
	*Core
	partitions []*ownership // empty if there is no saga and no timer
	schedulers []*scheduler // by the subscription's index; nil for a projection
	targets    map[string]*target

	// touched are the sessions that may be able to go on, and runnable the schedulers that may start attempts.
	touched  worklist[*session]
	runnable worklist[*scheduler]

	toOpen                      worklist[*ownership]
	toRead                      worklist[*reader]
	toRefill                    []*track
	opening, reading, refilling bool

	// Saves, lookups and scans all concern cursors, so they take turns.
	toSave, toLookUp, toScan worklist[*session]
	usingCursors             bool
	turn                     int
}

func (s *sagas) init(c *Core) {
	s.Core, s.targets = c, map[string]*target{}
	s.schedulers = make([]*scheduler, len(c.config.Filter.subscriptions))
	for i, subscription := range c.config.Filter.subscriptions {
		if !subscription.isProjection() {
			s.schedulers[i] = newScheduler(s, subscription)
		}
	}
	s.addPartitions()
}

// addPartitions does so once there is anything to run in them.
func (s *sagas) addPartitions() {
	for partition := len(s.partitions); partition < s.config.Partitions && len(s.config.Filter.Sagas()) > 0; partition++ {
		s.partitions = append(s.partitions, newOwnership(s, partition))
	}
}

func (s *sagas) assign() {
	for _, o := range s.partitions {
		o.own(!s.stopping && s.assignment.Owns(o.partition))
	}
}

// sessions yields those that are loaded, by partition.
func (s *sagas) sessions(yield func(*session) bool) {
	for _, o := range s.partitions {
		if o.session != nil && !yield(o.session) {
			return
		}
	}
}

func (s *sagas) sessionOf(partition int) *session {
	if len(s.partitions) == 0 {
		return nil
	}
	return s.partitions[partition].session
}

func (s *sagas) idle() bool {
	return !slices.ContainsFunc(s.partitions, func(o *ownership) bool { return o.session != nil || o.wantsSession() })
}

func (s *sagas) grown(partition int, head store.Head) {
	if session := s.sessionOf(partition); session != nil {
		for _, r := range session.readers {
			r.news = &head
		}
		session.advance()
	}
}

func (s *sagas) polled(heads []store.Head) {
	for session := range s.sessions {
		for _, r := range session.readers {
			r.polled(heads[session.partition])
		}
	}
}

// position returns how far all of a partition's readers have fetched its log.
func (s *sagas) position(partition int) uint64 {
	position := uint64(math.MaxUint64)
	if session := s.sessionOf(partition); session != nil {
		for _, r := range session.readers {
			position = min(position, r.end.Position)
		}
	}
	return position
}

func (s *sagas) fences() (all []*fence) {
	for session := range s.sessions {
		all = append(all, &session.fence)
	}
	return all
}

func (s *sagas) saveChanged() {
	for session := range s.sessions {
		if session.changed {
			s.toSave.add(session)
		}
	}
}

// rescanParked is [parkedSet.rescan] for every lane.
func (s *sagas) rescanParked(context string) {
	for session := range s.sessions {
		for _, l := range session.lanes {
			l.parked.rescan(context)
		}
	}
}

// settled reports whether a step would do nothing.
func (s *sagas) settled() bool { return s.touched.empty() && s.runnable.empty() }

// step goes on with what the inputs have made possible.
func (s *sagas) step() {
	for !s.settled() {
		for _, session := range s.touched.take() {
			session.advance()
		}
		for _, scheduler := range s.runnable.take() {
			scheduler.dispatch()
		}
	}
	s.open()
	s.read()
	s.refill()
	// A fixed order would let a stream of saves starve the lookups, or the other way round.
	for tries := 0; tries < 3 && !s.usingCursors; tries++ {
		switch s.turn = (s.turn + 1) % 3; s.turn {
		case 0:
			s.save()
		case 1:
			s.lookUp()
		default:
			s.scan()
		}
	}
}

// request is one session's share of a call: the questions from first up to end, and what to do with their answers.
type request[A any] struct {
	session    *session
	first, end int
	use        func(answers []A) error
}

// ask emits a call that has any requests, and sets busy while it is under way. An error ends the session that it concerns.
func ask[Q, A any](s *sagas, call Call, r *read[Q, A], requests []request[A], busy *bool) {
	if len(requests) == 0 {
		return
	}
	*busy = true
	s.call(call, func() {
		*busy = false
		for _, request := range requests {
			if request.session.closed {
				continue
			}
			answers, err := r.result(request.first, request.end)
			if err == nil {
				err = request.use(answers)
			}
			if s.touched.add(request.session); err != nil {
				request.session.fail(err)
			}
		}
	})
}
