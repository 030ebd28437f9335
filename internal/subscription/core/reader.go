package core

import (
	"slices"
	"time"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// crowdedPause is how long a catch-up waits for room in a lane before it takes its next page
// anyway. Handlers that are quick thus need no cursors, and slow ones hold up no other tenant for long.
const crowdedPause = 250 * time.Millisecond

// reader takes a partition's log for the lanes that stand at one head. Mostly that is all of them.
type reader struct {
	session *session
	buffer
	// news is a head of the log that the reader has heard of and not reached. It reads the store
	// unless the cache gets it there. Unsure makes it read the store even without news.
	news   *store.Head
	unsure bool
	// While it is reading, the buffer's end stays where it is. While it is looking up, so does its head.
	reading, lookingUp bool
	lastRead           time.Time
	polledAt           store.Head // its end at the last poll
}

func (r *reader) isIdle() bool {
	return len(r.entries) == 0 && !r.reading && !r.lookingUp && r.news == nil && !r.unsure
}

// polled takes in the log's head. Under load the reader is often beyond it already, which is harmless.
// But if the reader has not moved since the last poll either, the log may have lost records.
func (r *reader) polled(head store.Head) {
	if head != r.end && (head.Position >= r.end.Position || r.end == r.polledAt) && r.news == nil {
		r.news = &head
		r.session.touched.add(r.session)
	}
	r.polledAt = r.end
}

func (r *reader) advance() {
	s, before := r.session, r.head
	for !r.lookingUp && !s.isFull() {
		if len(r.entries) == 0 {
			next := s.logs[s.partition].after(r.end)
			if r.reading || next == nil {
				break
			}
			r.push(next)
		} else if r.lookingUp = r.needsLookup(&r.entries[0]); r.lookingUp {
			s.toLookUp.add(s)
		} else {
			r.deliver()
		}
	}
	if r.head != before {
		s.change()
	}
	if r.news != nil && *r.news == r.end {
		r.news = nil
	}
	if (r.news != nil || r.unsure) && len(r.entries) == 0 && !r.reading && !s.isFull() &&
		s.mayTakePage(r.lastRead, func(l *lane) bool { return l.reader == r }) {
		s.toRead.add(r)
	}
}

// mayTakePage reports whether a catch-up may read its next page. It must wait up to crowdedPause
// after its last page while a lane that it feeds is crowded.
func (s *session) mayTakePage(last time.Time, isFor func(*lane) bool) bool {
	due := last.Add(crowdedPause)
	if s.now.Before(due) && slices.ContainsFunc(s.lanes, func(l *lane) bool { return isFor(l) && l.isCrowded() }) {
		s.paced.ringBy(due)
		return false
	}
	return true
}

// lanesFor yields the reader's lanes that take an entry's commit now. The timers and the erasures take none: they only index it.
func (r *reader) lanesFor(e *entry, yield func(*lane)) {
	for _, subscription := range e.wanted {
		if l := r.session.laneOf[subscription.Index]; l != nil && l.reader == r && !l.isTimers() && l.name.Base != progress.Erasures {
			yield(l)
		}
	}
}

func (r *reader) needsLookup(e *entry) (needed bool) {
	r.lanesFor(e, func(l *lane) { needed = needed || l.mayHaveStored(e.commit.Ref) })
	return needed
}

// deliver gives the first entry to the lanes that want it.
func (r *reader) deliver() {
	e := r.take()
	r.lanesFor(&e, func(l *lane) { l.addCommit(e.commit) })
	if timers := r.session.timers; timers != nil && timers.lane.reader == r && slices.Contains(e.wanted, timers.lane.scheduler.Subscription) {
		timers.index(e.commit)
	}
	r.note(&e)
}

// read reads the logs for the readers that the cache could not serve.
func (s *sagas) read() {
	if s.reading || s.toRead.empty() {
		return
	}
	call := &ReadLogs{filter: s.config.Filter}
	var requests []request[logPage]
	for _, r := range s.toRead.take() {
		if r.session.closed || r.news == nil && !r.unsure {
			continue
		}
		r.reading, r.news, r.unsure = true, nil, false
		i := call.add(store.Span{Partition: r.session.partition, After: r.end.Position, Limit: s.config.Sizes.Page, Bytes: pageBytes})
		requests = append(requests, request[logPage]{r.session, i, i + 1, func(pages []logPage) error { return r.received(pages[0]) }})
	}
	ask(s, call, &call.read, requests, &s.reading)
}

func (r *reader) received(page logPage) error {
	s := r.session
	if err := r.accept(page); err != nil {
		return err
	}
	if r.reading, r.lastRead = false, s.now; page.End != page.head && r.news == nil {
		r.news = &page.head
	}
	if page.End != page.Start {
		s.change()
		s.logs[s.partition].share(page)
	}
	return nil
}
