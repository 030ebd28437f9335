package live

import (
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
)

// Request says what to watch, and for whom.
type Request struct {
	// Key is comparable. Requests with the same key share a Read, so it must name all that the outcome depends on.
	Key  any
	Read Read
	// Tenant and Owner are the watcher's. Authorize checks, before each value, that it may still read.
	Tenant, Owner string
	Authorize     func() *domain.Error
}

// Watcher is one watch. Its methods are for one goroutine at a time.
type Watcher struct {
	hub       *Hub
	topic     *topic
	owner     string
	authorize func() *domain.Error
	// ready has a token when there may be an outcome to take.
	ready chan struct{}

	// The hub's lock guards the rest.

	// joined is the topic's version when the watch began, and seen that of the last read that was offered.
	joined, seen uint64
	// place is the watcher's index in the topic's waiting list, or -1.
	place int
	// last is the tag of the last outcome, be that a value or an error. It is zero before the first.
	last    Tag
	outcome *outcome
	// ended is why no value will follow.
	ended  *domain.Error
	closed bool
}

type outcome struct {
	value Value
	err   *domain.Error
}

// Watch begins a watch, which must be closed.
func (h *Hub) Watch(r Request) (*Watcher, *domain.Error) {
	w := &Watcher{hub: h, owner: r.Owner, authorize: r.Authorize, ready: make(chan struct{}, 1), place: -1}
	displaced, admitted := h.admission.Admit(w, async.Party{Tenant: r.Tenant, Owner: r.Owner})
	if !admitted {
		return nil, domain.ErrQueryBusy.Withf("the node has %d watchers, which is its limit, and the sender has its share of them", h.config.Watchers)
	}
	if displaced != nil {
		displaced.end(domain.ErrQueryBusy.Withf("the node has %d watchers, which is its limit, and the sender had more than its share", h.config.Watchers))
	}
	if !h.join(w, r) {
		h.admission.Release(w)
		return nil, message.Stopping()
	}
	return w, nil
}

func (h *Hub) join(w *Watcher, r Request) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopped {
		return false
	}
	t := h.topics[r.Key]
	if t == nil {
		t = &topic{key: r.Key, read: r.Read}
		h.topics[r.Key] = t
	}
	// The first value must be as fresh as an ordinary read's, so a read that is under way will not do.
	t.watchers++
	h.wake(t)
	w.topic, w.joined = t, t.version
	if !h.following {
		declarations := h.config.Declarations()
		h.following = h.tasks.Go(func(ctx context.Context) { h.follow(ctx, declarations) })
	}
	return true
}

// Next returns the current value at first, and then waits for one that differs from the last.
//
// The watch goes on after an error unless [Watcher.Ended]. The next value is then returned even if it is
// the one from before. If ctx ends, the error is [domain.ErrWaitTimeout], and nothing is lost.
func (w *Watcher) Next(ctx context.Context) (Value, *domain.Error) {
	for ctx.Err() == nil {
		if o := w.take(); o != nil {
			if refusal := w.authorize(); refusal != nil {
				w.end(refusal)
				return Value{}, refusal
			}
			return o.value, o.err
		}
		select {
		case <-w.ready:
		case <-ctx.Done():
		}
	}
	return Value{}, errNoChange
}

var errNoChange = domain.ErrWaitTimeout.Withf("the value did not change in time")

// take returns the watcher's outcome. If there is none, the watcher waits for one.
func (w *Watcher) take() (o *outcome) {
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	switch o, w.outcome = w.outcome, nil; {
	case w.ended != nil:
		return &outcome{err: w.ended}
	case o == nil && w.place < 0:
		if w.wait(); w.seen < w.topic.version {
			w.hub.schedule(w.topic)
		}
	}
	return o
}

func (w *Watcher) wait() {
	w.place, w.topic.waiting = len(w.topic.waiting), append(w.topic.waiting, w)
}

// offer shows a waiting watcher what came of a read that began at a version, and reports whether it takes that.
// An error that may pass is taken only in place of a first value, or if it has lasted.
func (w *Watcher) offer(version uint64, value Value, err *domain.Error, lasted bool) bool {
	if version < w.joined {
		return false
	}
	switch w.seen = version; {
	case err != nil && !err.Retryable():
		w.ended = err
	case err != nil && !lasted && w.last != Tag{}:
		return false
	case value.Owner != "" && w.owner != "" && value.Owner != w.owner:
		value = Value{Tag: tagOf(nil)}
	}
	tag := value.Tag
	if err != nil {
		tag = tagOf([]byte(err.Code)) // which is no JSON, and so no value's
	}
	if tag == w.last {
		return false
	}
	w.last, w.outcome, w.place = tag, &outcome{value, err}, -1
	w.signal()
	return true
}

func (w *Watcher) signal() {
	select {
	case w.ready <- struct{}{}:
	default:
	}
}

func (w *Watcher) end(why *domain.Error) {
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	w.ended, w.outcome = why, nil
	w.signal()
}

// Ended reports whether err, which came from [Watcher.Next], has ended the watch.
func (w *Watcher) Ended(err *domain.Error) bool {
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	return err != nil && err == w.ended
}

// Close ends the watch. Closing again does no harm.
func (w *Watcher) Close() {
	h, t := w.hub, w.topic
	h.admission.Release(w)
	h.mu.Lock()
	defer h.mu.Unlock()
	if w.closed {
		return
	}
	if w.closed, w.outcome = true, nil; w.place >= 0 {
		last := len(t.waiting) - 1
		t.waiting[w.place], t.waiting[last].place = t.waiting[last], w.place
		t.waiting = slices.Delete(t.waiting, last, last+1)
	}
	if t.watchers--; t.watchers == 0 {
		h.index.remove(t)
		delete(h.topics, t.key)
	}
}
