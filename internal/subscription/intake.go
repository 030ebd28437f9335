package subscription

import (
	"context"

	"github.com/troupe/troupe/store"
)

const (
	// logPage is how many records are read from the log at a time.
	logPage = 512
	// maxUnfinishedBytes bounds the unfinished commits by size, as the policy does by count.
	maxUnfinishedBytes = 16 << 20
	// maxUnsaved bounds what one save holds besides the checkpoint.
	maxUnsaved = 16384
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
		s.saveLater()
	}
	if len(s.backlog) == 0 {
		s.backlog = nil
		if s.taken < s.head && s.hasRoom() {
			s.readLog()
		}
	}
}

func (s *session) hasRoom() bool {
	if s.windingDown || s.unfinished.Len() >= s.policy.InFlight || s.unfinishedBytes >= maxUnfinishedBytes {
		return false
	}
	// Only an unfinished commit holds the checkpoint back. Without one, taking more is what shrinks beyond.
	if len(s.changed) >= maxUnsaved || len(s.beyond) >= maxUnsaved && s.unfinished.Len() > 0 {
		if s.dirty || len(s.changed) > 0 {
			s.saveNow()
		}
		return false
	}
	return true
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
		records, head, err = readTail(ctx, in, s.partition, from, logPage)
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

func (s *session) wants(record *store.Record) bool {
	return s.consumer.wants(s.engine.config.Catalog, record)
}

// take gives a commit to its aggregate's track, or to its parking record.
func (s *session) take(record *store.Record) {
	switch p, position := s.parked[record.Ref], record.Head.Position; {
	case s.consumer.deferred:
		s.index(record)
	case s.beyond[position], p != nil && position < p.From: // dealt with in an earlier session
	case !s.wants(record):
		if len(record.Events) > 0 && s.consumer.Follows(record.Ref.Kind) {
			s.engine.endWait(s.consumer, record, nil)
		}
	case p != nil && !s.hasCaughtUp(record.Ref):
		s.hold(p, queued{commit: record}, p.waitError())
	default:
		own := new(*record) // so that it keeps no page or flush alive
		own.Snapshot = nil
		s.unfinishedBytes += own.Size()
		s.enqueue(queued{commit: own, unfinished: s.unfinished.PushBack(own)})
	}
}

// finish lets go of a commit that is handled, or held from now on.
func (s *session) finish(q queued) {
	if q.unfinished != nil {
		s.unfinished.Remove(q.unfinished)
		s.unfinishedBytes -= q.commit.Size()
	}
	if q.cell != "" {
		delete(s.firing, q.cell)
		s.changed[q.cell] = nil
		s.saveNow()
	}
}
