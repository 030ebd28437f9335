package core

import (
	"context"
	"errors"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// Call is an effect that needs only the store. The core never performs one itself.
type Call interface {
	Effect
	// Perform fills in the results.
	Perform(ctx context.Context, in store.Store)
	// Fail makes an error the result, whatever was performed.
	Fail(err error)
	await(then func())
}

// call is embedded in each [Call].
type call struct {
	awaited
	err error
}

func (c *call) Fail(err error) { c.err = err }

// read is a call that puts some questions to the store at once, each of which can meet damage by itself.
type read[Q, A any] struct {
	call
	Asked   []Q
	answers []A
	damage  []error
}

func (r *read[Q, A]) perform(ctx context.Context, ask func(context.Context, []Q) ([]A, error)) {
	if r.answers, r.err = ask(ctx, r.Asked); !errors.Is(r.err, store.ErrDamaged) {
		return
	}
	// One unreadable record must not stop the other partitions.
	r.answers, r.damage, r.err = make([]A, len(r.Asked)), make([]error, len(r.Asked)), nil
	for i := range r.Asked {
		var answer []A
		if answer, r.damage[i] = ask(ctx, r.Asked[i:i+1]); r.damage[i] == nil {
			r.answers[i] = answer[0]
		}
	}
}

// add adds a question, and returns its index.
func (r *read[Q, A]) add(question Q) int {
	r.Asked = append(r.Asked, question)
	return len(r.Asked) - 1
}

// result returns the answers to the questions from first up to end, or the first error among them.
func (r *read[Q, A]) result(first, end int) ([]A, error) {
	if r.err != nil {
		return nil, r.err
	}
	for i := first; i < end && r.damage != nil; i++ {
		if r.damage[i] != nil {
			return nil, r.damage[i]
		}
	}
	return r.answers[first:end], nil
}

// Get reads cells by their keys.
type Get struct{ read[string, store.Cell] }

// Perform implements [Call].
func (g *Get) Perform(ctx context.Context, in store.Store) { g.perform(ctx, in.Get) }

// List reads pages of cells.
type List struct {
	read[store.Range, []store.Cell]
}

// Perform implements [Call].
func (l *List) Perform(ctx context.Context, in store.Store) { l.perform(ctx, in.Cells) }

// ReadLogs reads spans of logs, and filters their records.
type ReadLogs struct {
	read[store.Span, logPage]
	filter *Filter
}

// logPage is a segment that was read, and the head that its log had then.
type logPage struct {
	*Segment
	head store.Head
}

// Perform implements [Call].
func (r *ReadLogs) Perform(ctx context.Context, in store.Store) {
	r.perform(ctx, func(ctx context.Context, spans []store.Span) ([]logPage, error) {
		tails, err := in.Tails(ctx, spans)
		pages := make([]logPage, len(tails))
		for i, tail := range tails {
			pages[i] = logPage{r.filter.Segment(spans[i].Partition, tail.Start, tail.Records), tail.Head}
		}
		return pages, err
	})
}

// Load reads the commits that cursors cover.
type Load struct {
	read[store.Query, store.History]
	// Checks have no cells. They are run after the read, which counts only if they hold.
	Checks   []store.Swap
	refusals []error
}

// Perform implements [Call].
func (l *Load) Perform(ctx context.Context, in store.Store) {
	if l.perform(ctx, in.Load); l.err == nil {
		l.refusals, l.err = in.Swap(ctx, l.Checks)
	}
}

// Save runs swaps.
type Save struct {
	call
	Swaps    []store.Swap
	refusals []error
}

// Perform implements [Call].
func (s *Save) Perform(ctx context.Context, in store.Store) {
	s.refusals, s.err = in.Swap(ctx, s.Swaps)
}

func (s *Save) result(i int) error {
	if s.err != nil {
		return s.err
	}
	return s.refusals[i]
}

// OpenPartitions reads checkpoints, and where each saga starts. It enrols again those that the store has lost.
type OpenPartitions struct {
	Get
	enrolment progress.Enrolment
	sagas     []progress.Saga
	starts    [][]store.Head
}

// Perform implements [Call].
func (o *OpenPartitions) Perform(ctx context.Context, in store.Store) {
	if o.starts, o.err = o.enrolment.EnrolSagas(ctx, in, o.sagas); o.err == nil {
		o.Get.Perform(ctx, in)
	}
}

// OpenProjection is [progress.Enrolment.OpenProjection].
type OpenProjection struct {
	call
	Declared  *progress.Declared
	enrolment progress.Enrolment
	opened    progress.Opened
}

// Perform implements [Call].
func (o *OpenProjection) Perform(ctx context.Context, in store.Store) {
	o.opened, o.err = o.enrolment.OpenProjection(ctx, in, o.Declared)
}

// Sweep is [progress.Sweep].
type Sweep struct {
	call
	base  string
	view  store.Cell
	after string
}

// Perform implements [Call].
func (s *Sweep) Perform(ctx context.Context, in store.Store) {
	s.after, s.err = progress.Sweep(ctx, in, s.base, s.view, s.after)
}
