package subscription

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store"
)

// joinedCalls is how many calls of one method a [joinedStore] has under way.
const joinedCalls = 3

// joinedStore is a view of a store that joins concurrent calls on cells into one: those that have come since the last
// one began go together. They are spread over a round trip, so a caller waits for only a small part of one before its own.
type joinedStore struct {
	store.Store
	gets  *joiner[string, store.Cell]
	lists *joiner[store.Range, []store.Cell]
	swaps *joiner[store.Swap, error]
}

func newJoinedStore(inner store.Store, tasks *async.Tasks) *joinedStore {
	return &joinedStore{
		Store: inner,
		gets:  newJoiner(tasks, inner.Get, 1024, func(string) int { return 1 }),
		// A range's answer can take megabytes.
		lists: newJoiner(tasks, inner.Cells, 16384, func(r store.Range) int { return r.Limit }),
		swaps: newJoiner(tasks, inner.Swap, 16384, func(s store.Swap) int { return len(s.Cells) }),
	}
}

func (s *joinedStore) Get(ctx context.Context, keys []string) ([]store.Cell, error) {
	return s.gets.ask(ctx, keys)
}

func (s *joinedStore) Cells(ctx context.Context, ranges []store.Range) ([][]store.Cell, error) {
	return s.lists.ask(ctx, ranges)
}

func (s *joinedStore) Swap(ctx context.Context, swaps []store.Swap) ([]error, error) {
	return s.swaps.ask(ctx, swaps)
}

// joiner joins the calls of one method, which has an answer for each question.
type joiner[Q, A any] struct {
	call  func(context.Context, []Q) ([]A, error)
	tasks *async.Tasks
	pacer *async.Pacer
	// A call takes no further request once its questions weigh as much as room.
	room  int
	weigh func(Q) int

	mu      sync.Mutex
	waiting []*request[Q, A]
}

func newJoiner[Q, A any](tasks *async.Tasks, call func(context.Context, []Q) ([]A, error), room int, weigh func(Q) int) *joiner[Q, A] {
	j := &joiner[Q, A]{call: call, tasks: tasks, room: room, weigh: weigh}
	j.pacer = async.NewPacer(tasks, async.PacerConfig{Call: j.callNext, Calls: joinedCalls})
	return j
}

type request[Q, A any] struct {
	questions []Q
	abandoned func() error
	answers   []A
	err       error
	done      chan struct{}
}

var errStopped = fmt.Errorf("%w: the node has stopped", store.ErrUnavailable)

func (j *joiner[Q, A]) ask(ctx context.Context, questions []Q) ([]A, error) {
	running := j.tasks.Context()
	if running.Err() != nil {
		return nil, errStopped
	}
	r := &request[Q, A]{questions: questions, abandoned: ctx.Err, done: make(chan struct{})}
	j.mu.Lock()
	j.waiting = append(j.waiting, r)
	j.mu.Unlock()
	j.pacer.Wake()
	select {
	case <-r.done:
		return r.answers, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-running.Done(): // its call may have begun, so it is in doubt
		return nil, running.Err()
	}
}

// callNext answers the oldest requests, and reports whether there were any.
func (j *joiner[Q, A]) callNext() bool {
	requests := j.take()
	if len(requests) > 0 {
		j.answer(j.tasks.Context(), requests)
	}
	return len(requests) > 0
}

// take returns the next call's requests.
func (j *joiner[Q, A]) take() []*request[Q, A] {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = slices.DeleteFunc(j.waiting, func(r *request[Q, A]) bool { return r.abandoned() != nil })
	count := 0
	for weight := 0; count < len(j.waiting) && weight < j.room; count++ {
		for _, question := range j.waiting[count].questions {
			weight += j.weigh(question)
		}
	}
	requests := slices.Clone(j.waiting[:count])
	if j.waiting = slices.Delete(j.waiting, 0, count); len(j.waiting) > 0 {
		j.pacer.Wake()
	}
	return requests
}

func (j *joiner[Q, A]) answer(ctx context.Context, requests []*request[Q, A]) {
	var questions []Q
	for _, r := range requests {
		questions = append(questions, r.questions...)
	}
	limited, cancel := context.WithTimeout(ctx, storeTimeout)
	answers, err := j.call(limited, questions)
	cancel()
	for i, r := range requests {
		switch {
		case errors.Is(err, store.ErrDamaged) && len(requests) > 1: // one unreadable cell must not fail the others
			j.answer(ctx, requests[i:i+1])
			continue
		case err != nil:
			r.err = err
		default:
			r.answers, answers = slices.Clip(answers[:len(r.questions)]), answers[len(r.questions):]
		}
		close(r.done)
	}
}
