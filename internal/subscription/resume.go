package subscription

import (
	"context"
	"errors"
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

// adopt takes over a stored record when the session starts.
func (s *session) adopt(p *parking) {
	p.elsewhere = p.Resuming && time.Now().Before(p.ClaimedUntil) && !s.claims[p.Ref].Equal(p.ClaimedUntil)
	switch {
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
		s.proceed(s.trackOf(ref))
	}
}

func (s *session) hasCaughtUp(ref domain.Ref) bool {
	t := s.tracks[ref]
	return t != nil && t.caughtUp
}

// refill reads the next held commits of a track that is being resumed. Until it
// has them all, those that arrive are held too, so none can overtake.
func (s *session) refill(t *track, p *parking) {
	s.loadHeld(t, p, []store.Query{{After: p.From - 1, Limit: logPage}}, func(held []store.History) {
		records, readTo := held[0].Records, held[0].Head.Position
		if held[0].More {
			readTo = records[len(records)-1].Head.Position
		}
		for i := range records {
			if commit := &records[i]; commit.Head.Position <= p.Through && s.wants(commit) {
				t.queue = append(t.queue, queued{commit: commit})
			}
		}
		t.caughtUp = readTo >= p.Through || readTo < p.From // the latter only if the store has lost records
		if len(t.queue) > 0 {
			return
		}
		p.From = readTo + 1
		if t.caughtUp {
			s.release(t)
		}
	})
}

// loadHeld reads for a resume, and goes on with the track after use. If what is
// held is unreadable, the aggregate rests again, so that an operator can skip it.
func (s *session) loadHeld(t *track, p *parking, queries []store.Query, use func([]store.History)) {
	for i := range queries {
		queries[i].Partition, queries[i].Ref = s.partition, t.ref
	}
	var held []store.History
	var damage error
	s.useStore(func(ctx context.Context, in store.Store) (err error) {
		if held, err = in.Load(ctx, queries); errors.Is(err, store.ErrDamaged) {
			damage, err = err, nil
		}
		return err
	}, func() {
		if damage == nil {
			use(held)
			s.proceed(t)
			return
		}
		p.Reason, p.Awaits, p.Resuming, p.ClaimedUntil = damage.Error(), "", false, time.Time{}
		s.keep(p)
		delete(s.tracks, t.ref)
		s.endResume(t.ref)
	})
}

// release unparks the aggregate of a track that has handled all that was held.
func (s *session) release(t *track) {
	t.caughtUp = false
	s.unpark(t.ref)
	s.logger.Info("resumed an aggregate", "aggregate", t.ref)
	s.endResume(t.ref)
}

func (s *session) endResume(ref domain.Ref) {
	delete(s.claims, ref)
	s.resuming--
	s.resumeAwake()
	s.saveNow()
}
