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

// park gives up on a track's first commit, and holds it and all that follow.
func (s *session) park(t *track, f *failure) {
	first := t.queue[0].commit
	p := s.parked[t.ref]
	if p == nil {
		p = &parking{Parked: Parked{Saga: s.saga.String(), Ref: t.ref, Since: time.Now().UTC()}}
		p.NextRetry = s.nextSlowRetry(p)
		s.parked[t.ref] = p
	} else {
		s.resuming--
	}
	p.From, p.Version, p.Code, p.Reason, p.Awaits = first.Head.Position, first.Version, f.code, f.reason, f.awaits
	if f.rejection != nil {
		p.NextRetry = time.Time{} // a retry would get the same stored rejection
	}
	s.logger.Warn("parked an aggregate", "aggregate", t.ref, "version", p.Version, "reason", p.Reason)

	delete(s.tracks, t.ref)
	for i, q := range t.queue {
		s.finish(q)
		p.Through = max(p.Through, q.commit.Head.Position)
		if i > 0 {
			f.rejection = nil
		}
		s.engine.endWait(s.saga, q.commit, cmp.Or(f.rejection, p.waitError()))
	}
	s.changed[t.ref] = true
	s.arrangeRetry(p)
	s.resumeAwake()
	s.save()
}

// hold adds a commit to its aggregate's parking record.
func (s *session) hold(p *parking, commit *store.Record) {
	if commit.Head.Position <= p.Through {
		return // the checkpoint was behind the record
	}
	p.Through, s.changed[p.Ref] = commit.Head.Position, true
	if s.tracks[p.Ref] == nil {
		s.engine.endWait(s.saga, commit, p.waitError())
	}
}

func (s *session) arrangeRetry(p *parking) {
	if !p.NextRetry.IsZero() {
		s.retryAlarm.RingBy(time.Now().Add(max(time.Until(p.NextRetry), s.policy.SlowRetry/slowRetryLooks)))
	}
	if target := s.engine.targets[p.Awaits]; target != nil {
		target.await(p.Code == domain.ErrPeerUnavailable.Error() || p.Code == domain.ErrClosing.Error())
	}
}

func (s *session) nextSlowRetry(p *parking) time.Time {
	if p.Retries >= s.policy.SlowRetries {
		return time.Time{}
	}
	return time.Now().Add(doubled(s.policy.SlowRetry, p.Retries, math.MaxInt64/4)).UTC()
}

// claimSlowRetries counts the retries that are due. They start once that is
// saved, so of two nodes only one starts them.
func (s *session) claimSlowRetries() {
	now := time.Now()
	for ref, p := range s.parked {
		if !p.NextRetry.IsZero() && !p.NextRetry.After(now) && s.tracks[ref] == nil {
			p.Retries++
			p.NextRetry, s.changed[ref] = s.nextSlowRetry(p), true
			s.claimed = append(s.claimed, ref)
		}
		s.arrangeRetry(p)
	}
	s.save()
}

// wake resumes the aggregates that await a context, without counting a retry.
func (s *session) wake(context string) {
	awake := map[domain.Ref]bool{}
	for _, ref := range s.awake {
		awake[ref] = true
	}
	for ref, p := range s.parked {
		if p.Awaits == context && !awake[ref] {
			s.awake = append(s.awake, ref)
		}
	}
	s.resumeAwake()
}

// resumeAwake starts resumes while there is room for them.
func (s *session) resumeAwake() {
	var notYet []domain.Ref
	for len(s.awake) > 0 && s.resuming < maxResuming && !s.windingDown {
		ref := s.awake[0]
		s.awake = s.awake[1:]
		switch p := s.parked[ref]; {
		case p == nil || s.tracks[ref] != nil:
		case p.Through > s.taken:
			notYet = append(notYet, ref) // or intake would bring the held commits again
		default:
			s.resuming++
			s.refill(s.trackOf(ref), p)
		}
	}
	s.awake = append(s.awake, notYet...)
}

// refill reads the next held commits of a track that is being resumed. Those
// that arrive meanwhile are held too, so none can overtake. When none is left,
// the aggregate is parked no more.
func (s *session) refill(t *track, p *parking) {
	if p.From > p.Through {
		delete(s.tracks, t.ref)
		delete(s.parked, t.ref)
		s.changed[t.ref] = true
		s.resuming--
		s.logger.Info("resumed an aggregate", "aggregate", t.ref)
		s.resumeAwake()
		s.save()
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
			if commit := &records[i]; commit.Head.Position <= through && s.saga.wants(commit) {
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
