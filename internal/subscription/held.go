package subscription

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// ParkedQuery picks a page of parked aggregates.
type ParkedQuery struct {
	// Subscription and Match narrow it, if set.
	Subscription string
	Match        func(*domain.Parked) bool
	// After is the next of the page before, or empty.
	After string
	Limit int
}

// FindParked returns a page of parked aggregates, by subscription and partition.
// Next is empty on the last page. Another may be short, if few records match.
func (e *Engine) FindParked(ctx context.Context, query ParkedQuery) (found []domain.Parked, next string, err error) {
	seen := 0
	for _, c := range e.surveyed() {
		if query.Subscription != "" && query.Subscription != c.String() {
			continue
		}
		for cell, err := range e.parkingCells(ctx, c, query.After) {
			if err != nil {
				return nil, "", err
			}
			p, err := decodeCell[domain.Parked](cell)
			matches := query.Match == nil || query.Match(&p)
			switch {
			case err != nil:
				return nil, "", err
			case seen == maxSurveyed, matches && len(found) == query.Limit:
				return found, next, nil
			case matches:
				found = append(found, p)
			}
			seen, next = seen+1, cell.Key
		}
	}
	return found, "", nil
}

// parkingCells yields those of a consumer that sort after a key. An error comes last.
func (e *Engine) parkingCells(ctx context.Context, c *consumer, after string) func(yield func(store.Cell, error) bool) {
	return func(yield func(store.Cell, error) bool) {
		checkpointLength := len(progressKey(c.subscription, 0))
		for page, err := range store.CellPages(ctx, e.config.Store, store.Range{Prefix: cellsOf(c), After: after, Limit: cellPage}) {
			if err != nil {
				yield(store.Cell{}, err)
				return
			}
			for _, cell := range page {
				if len(cell.Key) > checkpointLength && !yield(cell, nil) {
					return
				}
			}
		}
	}
}

// ParkedOf returns all that is parked of some aggregates.
func (e *Engine) ParkedOf(ctx context.Context, refs ...domain.Ref) (found []domain.Parked, err error) {
	var keys []string
	for _, c := range e.surveyed() {
		for _, ref := range refs {
			keys = append(keys, progressKey(c.subscription, partition.Of(ref, e.partitions))+ref.String())
		}
	}
	cells, err := e.config.Store.Get(ctx, keys)
	if err != nil {
		return nil, err
	}
	for _, cell := range slices.DeleteFunc(cells, func(cell store.Cell) bool { return cell.Value == nil }) {
		p, err := decodeCell[domain.Parked](cell)
		if err != nil {
			return nil, err
		}
		found = append(found, p)
	}
	return found, nil
}

// PendingTimer is a setting that has not fired yet.
type PendingTimer struct {
	Ref domain.Ref
	// Slot is the timer's name and, after a "/", its key if it has one.
	Slot    string
	Due     time.Time
	Version int64
}

// Timers returns a page of pending timers, the earliest first, as the index last
// saved them. After is the next of the page before, and that is empty on the last.
func (e *Engine) Timers(ctx context.Context, after string, limit int) (found []PendingTimer, next string, err error) {
	if !e.config.Catalog.HasTimers() {
		return nil, "", nil
	}
	// Without their partition, the keys of all partitions have one order.
	var first []store.Cell
	for at := range e.partitions {
		read := 0
		for page, err := range store.CellPages(ctx, e.config.Store, store.Range{Prefix: timersKey(at), After: timersKey(at) + after, Limit: limit + 1}) {
			if err != nil {
				return nil, "", err
			}
			for _, cell := range page {
				cell.Key = strings.TrimPrefix(cell.Key, timersKey(at))
				first = append(first, cell)
			}
			if read += len(page); read > limit {
				break
			}
		}
		slices.SortFunc(first, func(a, b store.Cell) int { return strings.Compare(a.Key, b.Key) })
		first = first[:min(len(first), limit+1)]
	}
	if len(first) > limit {
		first, next = first[:limit], first[limit-1].Key
	}
	for _, cell := range first {
		timer, err := decodeCell[dueTimer](cell)
		if err != nil {
			return nil, "", err
		}
		change, _ := partition.DecodeTimerChange(timer.Change) // an unreadable one has no name
		found = append(found, PendingTimer{timer.Ref, change.Slot, time.UnixMilli(timer.Due).UTC(), timer.Version})
	}
	return found, next, nil
}
