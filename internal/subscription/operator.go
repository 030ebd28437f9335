package subscription

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// RefusalError names an aggregate for which nothing was changed. The error of
// [Engine.Resume] or [Engine.Skip] joins one for each.
type RefusalError struct {
	Ref domain.Ref
	Why error
}

func (e *RefusalError) Error() string { return e.Ref.String() + ": " + e.Why.Error() }

// Unwrap returns [saga.ErrNotParked] or [saga.ErrResuming].
func (e *RefusalError) Unwrap() error { return e.Why }

// doorbellKey is the cell that whoever changes a subscription from outside swaps
// too. So a node needs to poll one cell, however many subscriptions it runs.
const doorbellKey = "doorbell"

func ringDoorbell() store.Cell { return newCell(doorbellKey, struct{}{}, store.AnyRevision) }

// Parked lists the parked aggregates of all nodes, as stored, oldest first.
func (e *Engine) Parked(ctx context.Context) ([]domain.Parked, error) {
	var all []domain.Parked
	for r := range e.eachRunner {
		stored, err := loadProgress(ctx, e.config.Store, r.cells)
		if err != nil {
			return nil, fmt.Errorf("list the parked aggregates: %w", err)
		}
		for _, p := range stored.parked {
			all = append(all, p.Parked)
		}
	}
	slices.SortFunc(all, func(a, b domain.Parked) int { return a.Since.Compare(b.Since) })
	return all, nil
}

// Resume has parked aggregates' held commits handled, by whichever nodes run
// their partitions. It returns once that wish is stored.
func (e *Engine) Resume(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return e.operate(ctx, subscription, refs, func(stored *progress, p *parking) error {
		if p.Resuming {
			return nil
		}
		p.Resuming = true
		if p.RejectedCall != "" {
			if p.Generations == nil {
				p.Generations = generations{}
			}
			p.Generations[p.RejectedCall]++
		}
		stored.keep(p)
		return nil
	})
}

// Skip unparks aggregates without handling their held commits, ever.
func (e *Engine) Skip(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return e.operate(ctx, subscription, refs, func(stored *progress, p *parking) error {
		if p.Resuming {
			return saga.ErrResuming
		}
		stored.unpark(p.Ref)
		return nil
	})
}

// operate changes parking records as the subscription itself would, behind its
// fences. What it can change it does, and it reports the rest.
func (e *Engine) operate(ctx context.Context, name string, refs []domain.Ref, change func(*progress, *parking) error) error {
	consumers := e.consumers()
	i := slices.IndexFunc(consumers, func(c *consumer) bool { return c.String() == name })
	if i < 0 {
		return fmt.Errorf("this node has no subscription %q", name)
	}
	byPartition := map[int][]domain.Ref{}
	for _, ref := range refs {
		at := partition.Of(ref, e.partitions)
		byPartition[at] = append(byPartition[at], ref)
	}
	var faults []error
	for at, refs := range byPartition {
		refused, err := e.changeParked(ctx, consumers[i].runners[at].cells, refs, change)
		for errors.Is(err, store.ErrConflict) && ctx.Err() == nil {
			refused, err = e.changeParked(ctx, consumers[i].runners[at].cells, refs, change)
		}
		faults = append(append(faults, refused...), err)
	}
	e.answerDoorbell(ctx)
	return errors.Join(faults...)
}

func (e *Engine) changeParked(ctx context.Context, key string, refs []domain.Ref, change func(*progress, *parking) error) (refused []error, err error) {
	stored, err := peekProgress(ctx, e.config.Store, key, refs...)
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		refusal := saga.ErrNotParked
		if p := stored.parked[ref]; p != nil {
			refusal = change(stored, p)
		}
		if refusal != nil {
			refused = append(refused, &RefusalError{ref, refusal})
		}
	}
	if cells := stored.changes(stored.checkpoint); cells != nil {
		err = store.SwapOne(ctx, e.config.Store, store.Swap{Cells: append(cells, ringDoorbell())})
	}
	return refused, err
}

// answerDoorbell looks whether the doorbell has rung. If so, it shows the runners
// their stored fences and the views their stored editions. If a read fails, the
// next poll tries again.
func (e *Engine) answerDoorbell(ctx context.Context) {
	e.bellMu.Lock()
	defer e.bellMu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	bell, err := e.config.Store.Get(ctx, []string{doorbellKey})
	if err != nil || bell[0].Revision == e.bell {
		return
	}
	for _, v := range e.views {
		if v.refresh(ctx) != nil {
			return
		}
	}
	var keys []string
	runners := slices.Collect(e.eachRunner)
	for _, r := range runners {
		keys = append(keys, r.cells)
	}
	fences, err := e.config.Store.Get(ctx, keys)
	if err != nil {
		return
	}
	for i, r := range runners {
		r.self.Do(func(r *runner) { r.noticeFence(fences[i].Revision) })
	}
	e.bell = bell[0].Revision
}
