package subscription

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store"
)

// joinedCalls is how many calls of one method a [joinedStore] has under way.
const joinedCalls = 2

// joinedStore is a view of a store that joins concurrent calls on cells into one, with no
// timer: those that come while the store is busy with the last go together.
type joinedStore struct {
	store.Store
	gets  joiner[string, store.Cell]
	lists joiner[store.Range, []store.Cell]
	swaps joiner[store.Swap, error]
}

func newJoinedStore(inner store.Store, tasks *async.Tasks) *joinedStore {
	return &joinedStore{
		Store: inner,
		gets:  joiner[string, store.Cell]{call: inner.Get, tasks: tasks, room: 1024, weigh: func(string) int { return 1 }},
		// A range's answer can take megabytes.
		lists: joiner[store.Range, []store.Cell]{call: inner.Cells, tasks: tasks, room: 16384, weigh: func(r store.Range) int { return r.Limit }},
		swaps: joiner[store.Swap, error]{call: inner.Swap, tasks: tasks, room: 16384, weigh: func(s store.Swap) int { return len(s.Cells) }},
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
	// A call takes no further request once its questions weigh as much as room.
	room  int
	weigh func(Q) int

	mu      sync.Mutex
	waiting []*request[Q, A]
	calling int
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
	r := &request[Q, A]{questions: questions, abandoned: ctx.Err, done: make(chan struct{})}
	j.mu.Lock()
	if j.calling < joinedCalls {
		if !j.tasks.Go(j.serve) {
			j.mu.Unlock()
			return nil, errStopped
		}
		j.calling++
	}
	j.waiting = append(j.waiting, r)
	j.mu.Unlock()
	if _, answered := async.Receive(ctx, r.done); !answered {
		return nil, ctx.Err()
	}
	return r.answers, r.err
}

func (j *joiner[Q, A]) serve(ctx context.Context) {
	for {
		runtime.Gosched() // so that other callers can join this call
		requests, more := j.take()
		if !more {
			return
		}
		j.answer(ctx, requests)
	}
}

// take returns the next call's requests. If there is none, the caller no longer counts as calling.
func (j *joiner[Q, A]) take() (requests []*request[Q, A], more bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waiting = slices.DeleteFunc(j.waiting, func(r *request[Q, A]) bool { return r.abandoned() != nil })
	count := 0
	for weight := 0; count < len(j.waiting) && weight < j.room; count++ {
		for _, question := range j.waiting[count].questions {
			weight += j.weigh(question)
		}
	}
	if count == 0 {
		j.calling--
		return nil, false
	}
	requests = slices.Clone(j.waiting[:count])
	j.waiting = slices.Delete(j.waiting, 0, count)
	return requests, true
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
