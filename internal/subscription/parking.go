package subscription

import (
	"cmp"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// parking is the stored record of a parked aggregate. It holds the aggregate's
// commits at the positions From to Through or, for timers, those in Timers.
//
// Whatever the cause, a resume starts only once Resuming is stored. So a skip
// cannot cross it, and it survives a crash.
type parking struct {
	domain.Parked
	From    uint64      `json:"from"`
	Through uint64      `json:"through"`
	Timers  []heldTimer `json:"timers,omitempty"`
	// ClaimedUntil is how long a slow retry is left to the session that started it.
	ClaimedUntil time.Time `json:"claimedUntil,omitzero"`
	// RejectedCall is the first id of the call whose rejection is the cause, if one
	// is. Generations are those of the commit at From.
	RejectedCall string      `json:"rejectedCall,omitzero"`
	Generations  generations `json:"generations,omitempty"`

	elsewhere bool // another session has that claim
}

// waitError is what a client that waits for a held commit is told. The reason
// is left out: it is a handler's own words, or another tenant's.
func (p *parking) waitError() *domain.Error {
	return domain.ErrParked.Withf("%s has parked the aggregate at version %d", p.Subscription, p.Version)
}

// park gives up on a track's first commit, and holds it and all that follow.
func (s *session) park(t *track, f *failure) {
	first := t.queue[0].commit
	p := s.parked[t.ref]
	if p == nil {
		p = &parking{Parked: domain.Parked{Subscription: s.consumer.String(), Ref: t.ref, Since: time.Now().UTC()}}
	} else {
		defer s.endResume(t.ref)
	}
	p.From, p.Version, p.Resuming, p.ClaimedUntil = first.Head.Position, first.Version, false, time.Time{}
	p.Code, p.Reason, p.Awaits, p.RejectedCall = f.code, f.reason, f.awaits, f.rejectedCall
	if f.rejection != nil {
		p.NextRetry = time.Time{} // a retry would get the same stored rejection
	} else if p.NextRetry.IsZero() {
		p.NextRetry = s.nextSlowRetry(p)
	}
	s.consumer.parkings.Do(func() {
		s.logger.Warn("parked an aggregate", "aggregate", t.ref, "version", p.Version, "reason", cmp.Or(f.explained, f.reason))
	})

	if f.rejectedCall != "" && f.rejecter != t.ref.Tenant {
		f.rejection = nil // the client that waits may not see it
	}
	delete(s.tracks, t.ref)
	for _, q := range t.queue {
		s.finish(q)
		s.hold(p, q, cmp.Or(f.rejection, p.waitError()))
		f.rejection = nil
	}
	s.arrangeRetry(p)
	s.saveNow()
}

// hold adds a commit to its aggregate's parking record. A client that waits for
// it is told why once that is saved, unless a resume may yet handle it.
func (s *session) hold(p *parking, q queued, why *domain.Error) {
	s.keep(p)
	if s.consumer.deferred {
		p.holdTimer(q.timer)
		return
	}
	p.Through = max(p.Through, q.commit.Head.Position)
	s.pass(q.commit.Head.Position)
	if !p.Resuming && len(q.commit.Origin) > 0 {
		s.untold = append(s.untold, heldWait{q.commit, why})
		s.saveNow()
	}
}

// heldWait is a held commit that a client may be waiting for.
type heldWait struct {
	commit *store.Record
	why    *domain.Error
}

// letGo notes that the first of what the record holds is handled.
func (p *parking) letGo(q queued) {
	p.From, p.Version, p.Generations = q.commit.Head.Position+1, q.commit.Version+1, nil
	if i := slices.Index(p.Timers, q.timer); i >= 0 {
		p.Timers = slices.Delete(p.Timers, i, i+1)
	}
}
