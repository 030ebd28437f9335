package saga

import (
	"context"

	"github.com/troupe/troupe/store"
)

const (
	// logPage is how many records are read from the log at a time.
	logPage = 512
	// maxUnfinishedBytes bounds the unfinished commits by size, as the policy does by count.
	maxUnfinishedBytes = 16 << 20
)

// offer takes in news of the log. A subscription that has caught up gets its
// records from here, straight from the committer, and never reads the store.
func (s *session) offer(head uint64, records []store.Record) {
	s.head = max(s.head, head)
	if len(s.backlog) == 0 {
		s.backlog = records
	}
	s.intake()
}

// intake takes records in the order of the log for as long as there is room,
// and reads the log if it lacks the next one.
func (s *session) intake() {
	before := s.taken
	for len(s.backlog) > 0 && s.hasRoom() {
		switch record := &s.backlog[0]; {
		case record.Head.Position > s.taken+1:
			s.backlog = nil // a gap: another node wrote, or there was no room
			continue
		case record.Head.Position > s.taken:
			s.taken++
			s.take(record)
		}
		s.backlog = s.backlog[1:]
	}
	if s.taken > before {
		s.read.Store(s.taken)
		s.progressed()
		s.resumeAwake()
	}
	if len(s.backlog) == 0 {
		s.backlog = nil
		if s.taken < s.head && s.hasRoom() {
			s.readLog()
		}
	}
}

func (s *session) hasRoom() bool {
	return !s.windingDown && s.unfinished.Len() < s.policy.InFlight && s.unfinishedBytes < maxUnfinishedBytes
}

func (s *session) readLog() {
	if s.reading {
		return
	}
	s.reading = true
	from, known := s.taken+1, s.head
	var records []store.Record
	var head store.Head
	s.useStore(func(ctx context.Context, in store.Store) (err error) {
		records, head, err = in.Tail(ctx, s.partition, from, logPage)
		return err
	}, func() {
		s.reading = false
		if s.head == known {
			s.head = head.Position // lower only if the store has lost records
		}
		s.backlog = nil
		s.offer(head.Position, records)
	})
}

// take gives a commit to its aggregate's track, or to its parking record.
func (s *session) take(record *store.Record) {
	switch p := s.parked[record.Ref]; {
	case !s.saga.wants(record):
		if len(record.Origin) > 0 && len(record.Events) > 0 && s.saga.follows(record.Ref.Kind) {
			s.engine.endWait(s.saga, record, nil)
		}
	case p != nil:
		s.hold(p, record)
	default:
		own := new(*record) // so that it keeps no page or flush alive
		s.unfinishedBytes += own.Size()
		t := s.trackOf(record.Ref)
		t.queue = append(t.queue, queued{own, s.unfinished.PushBack(own)})
		s.start(t)
	}
}

// finish lets the checkpoint pass a commit.
func (s *session) finish(q queued) {
	if q.unfinished != nil {
		s.unfinished.Remove(q.unfinished)
		s.unfinishedBytes -= q.commit.Size()
	}
}
