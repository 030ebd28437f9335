package saga

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	// maxResuming bounds the aggregates of one session that are being resumed, so
	// that a context which has just come back is not flooded.
	maxResuming = 4
	// slowRetryLooks is how often, at most, parked aggregates are looked through
	// in the time before a first slow retry: every 10 s by default.
	slowRetryLooks = 18
)

// Parked describes an aggregate whose commits a subscription holds back, because
// one kept failing.
type Parked struct {
	// Subscription is "context/name" for a saga, "context/name@revision" for a
	// projection, and "wow/timers" for timers.
	Subscription string     `json:"subscription"`
	Ref          domain.Ref `json:"ref"`
	// Version is the earliest one that is not handled.
	Version int64     `json:"version"`
	Code    string    `json:"code"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
	// Retries counts the slow retries so far. NextRetry is zero if there is no other.
	Retries   int       `json:"retries"`
	NextRetry time.Time `json:"nextRetry,omitzero"`
	// Awaits, if set, is a called context whose return resumes the aggregate.
	Awaits string `json:"awaits,omitzero"`
	// Resuming says that the held commits are being handled, or about to be.
	Resuming bool `json:"resuming,omitzero"`
}

// parking is the stored record of a parked aggregate. It holds the aggregate's
// commits at the positions From to Through.
//
// Whatever the cause, a resume starts only once Resuming is stored. So a skip
// cannot cross it, and it survives a crash.
type parking struct {
	Parked
	From    uint64 `json:"from"`
	Through uint64 `json:"through"`
	// ClaimedUntil is how long a slow retry is left to the session that started it.
	ClaimedUntil time.Time `json:"claimedUntil,omitzero"`
	// DueBy is, for timers, when the latest one that is held was due.
	DueBy int64 `json:"dueBy,omitzero"`
	// RejectedCall is the first id of the call whose rejection is the cause, if one
	// is. Generations are those of the commit at From.
	RejectedCall string      `json:"rejectedCall,omitzero"`
	Generations  generations `json:"generations,omitempty"`

	elsewhere bool // another session has that claim
}

// waitError is what a client that waits for a held commit is told. The reason
// is left out: it is a handler's own words.
func (p *parking) waitError() *domain.Error {
	return domain.ErrParked.Withf("%s has parked the aggregate at version %d, with %s", p.Subscription, p.Version, p.Code)
}

// park gives up on a track's first commit, and holds it and all that follow.
func (s *session) park(t *track, f *failure) {
	first := t.queue[0].commit
	p := s.parked[t.ref]
	if p == nil {
		p = &parking{Parked: Parked{Subscription: s.consumer.String(), Ref: t.ref, Since: time.Now().UTC()}}
	} else {
		s.resuming--
	}
	p.From, p.Version, p.Resuming, p.ClaimedUntil = first.Head.Position, first.Version, false, time.Time{}
	p.Code, p.Reason, p.Awaits, p.RejectedCall = f.code, f.reason, f.awaits, f.rejectedCall
	if f.rejection != nil {
		p.NextRetry = time.Time{} // a retry would get the same stored rejection
	} else if p.NextRetry.IsZero() {
		p.NextRetry = s.nextSlowRetry(p)
	}
	s.logger.Warn("parked an aggregate", "aggregate", t.ref, "version", p.Version, "reason", p.Reason)

	delete(s.tracks, t.ref)
	for _, q := range t.queue {
		s.finish(q)
		s.hold(p, q.commit, cmp.Or(f.rejection, p.waitError()))
		f.rejection = nil
	}
	s.arrangeRetry(p)
	s.resumeAwake()
	s.saveNow()
}

// hold adds a commit to its aggregate's parking record. A client that waits for
// it is told why, unless a resume may yet handle it.
func (s *session) hold(p *parking, commit *store.Record, why *domain.Error) {
	position := commit.Head.Position
	if position < p.From { // timers fall due in any order
		p.From, p.Version = position, commit.Version
	}
	p.Through = max(p.Through, position)
	if s.consumer.deferred {
		p.DueBy = max(p.DueBy, commit.Time)
	}
	s.pass(position)
	s.keep(p)
	if !p.Resuming {
		s.engine.endWait(s.consumer, commit, why)
	}
}

// adopt takes over a stored record when the session starts.
func (s *session) adopt(p *parking) {
	switch p.elsewhere = p.Resuming && time.Now().Before(p.ClaimedUntil); {
	case p.elsewhere:
	case p.Resuming:
		s.awake = append(s.awake, p.Ref)
	case p.Code == codeNewerEvent && s.fresh:
		s.claim(p) // this build may be the newer one
	}
	s.arrangeRetry(p)
}

func (s *session) arrangeRetry(p *parking) {
	if p.elsewhere {
		s.retryAlarm.RingBy(p.ClaimedUntil)
	}
	if !p.NextRetry.IsZero() {
		s.retryAlarm.RingBy(time.Now().Add(max(time.Until(p.NextRetry), s.policy.SlowRetry/slowRetryLooks)))
	}
	if target := s.engine.targets[p.Awaits]; target != nil && !p.Resuming {
		target.await(p.Code == domain.ErrPeerUnavailable.Error() || p.Code == domain.ErrClosing.Error())
	}
}

func (s *session) nextSlowRetry(p *parking) time.Time {
	if p.Retries >= s.policy.SlowRetries {
		return time.Time{}
	}
	return time.Now().Add(doubled(s.policy.SlowRetry, p.Retries, math.MaxInt64/4)).UTC()
}

// claim has an aggregate resumed after the next save.
func (s *session) claim(p *parking) {
	if !p.Resuming {
		p.Resuming, s.claimed = true, append(s.claimed, p.Ref)
		s.keep(p)
		s.saveNow()
	}
}

// claimSlowRetries claims those that are due, and those that another session has left undone.
func (s *session) claimSlowRetries() {
	now := time.Now()
	for _, p := range s.parked {
		lapsed := p.elsewhere && !p.ClaimedUntil.After(now)
		due := !p.Resuming && !p.NextRetry.IsZero() && !p.NextRetry.After(now)
		if due {
			p.Retries++
			p.NextRetry = s.nextSlowRetry(p)
		}
		if due || lapsed {
			p.Resuming, p.elsewhere, p.ClaimedUntil = false, false, now.Add(s.policy.SlowRetry/3*2).UTC()
			s.claim(p)
		}
		s.arrangeRetry(p)
	}
}

// wake resumes the aggregates that await a context, without counting a retry.
func (s *session) wake(context string) {
	for _, p := range s.parked {
		if p.Awaits == context {
			s.claim(p)
		}
	}
}

// resumeAwake starts resumes while there is room for them.
func (s *session) resumeAwake() {
	for len(s.awake) > 0 && s.resuming < maxResuming && !s.windingDown {
		ref := s.awake[0]
		s.awake = s.awake[1:]
		s.resuming++
		s.refill(s.trackOf(ref), s.parked[ref])
	}
}

// refill reads the next held commits of a track that is being resumed. Those
// that arrive meanwhile are held too, so none can overtake. When none is left,
// the aggregate is parked no more.
func (s *session) refill(t *track, p *parking) {
	if p.From > p.Through {
		delete(s.tracks, t.ref)
		s.unpark(t.ref)
		s.resuming--
		s.logger.Info("resumed an aggregate", "aggregate", t.ref)
		s.resumeAwake()
		s.saveNow()
		return
	}
	query, through := store.Query{Partition: s.partition, Ref: t.ref, After: p.From - 1, Limit: logPage}, p.Through
	var held []store.History
	s.useStore(func(ctx context.Context, in store.Store) (err error) {
		held, err = in.Load(ctx, []store.Query{query})
		return err
	}, func() {
		records := held[0].Records
		for i := range records {
			commit := &records[i]
			if s.consumer.deferred {
				commit.Time = p.DueBy
			}
			if commit.Head.Position <= through && (s.consumer.deferred || s.wants(commit)) {
				t.queue = append(t.queue, queued{commit: commit})
			}
		}
		if len(t.queue) > 0 {
			s.start(t)
			return
		}
		if p.From = through + 1; held[0].More {
			p.From = min(p.From, records[len(records)-1].Head.Position+1)
		}
		s.refill(t, p)
	})
}
