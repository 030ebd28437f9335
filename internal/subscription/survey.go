package subscription

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
)

// readViews returns the stored view of each of the node's projections.
func (e *Engine) readViews(ctx context.Context) ([]*storedView, error) {
	if len(e.views) == 0 {
		return nil, nil
	}
	keys := make([]string, len(e.views))
	for i, v := range e.views {
		keys[i] = v.ViewKey()
	}
	cells, err := e.config.Store.Get(ctx, keys)
	stored := make([]*storedView, len(cells))
	for i := 0; i < len(cells) && err == nil; i++ {
		stored[i], err = e.views[i].note(cells[i])
	}
	return stored, err
}

// Names lists, in order, the sagas, the timers and the editions of projections that this build runs.
func (e *Engine) Names(ctx context.Context) (names []progress.Name, _ error) {
	views, err := e.readViews(ctx)
	if err != nil {
		return nil, err
	}
	for i, v := range e.views {
		names = append(names, v.Editions(views[i].View)...)
	}
	for _, saga := range e.filter.Sagas() {
		names = append(names, progress.Name{Base: saga.Name})
	}
	slices.SortStableFunc(names, func(a, b progress.Name) int { return strings.Compare(a.Base, b.Base) })
	return names, nil
}

// Lag is a subscription's [progress.Lag].
type Lag struct {
	Name progress.Name
	progress.Lag
}

// Lags reports on each subscription.
func (e *Engine) Lags(ctx context.Context) (all []Lag, _ error) {
	names, err := e.Names(ctx)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	lags, err := progress.ReadLags(ctx, e.config.Store, names)
	if err != nil {
		return nil, err
	}
	for i, lag := range lags {
		all = append(all, Lag{names[i], lag})
	}
	return all, nil
}

// Parked lists the parked aggregates of all nodes, as stored, oldest first.
func (e *Engine) Parked(ctx context.Context) (all []domain.Parked, _ error) {
	names, err := e.Names(ctx)
	for query, more := (progress.ParkedQuery{Limit: math.MaxInt}), true; more && err == nil; more = query.After != "" {
		var page []domain.Parked
		page, query.After, err = progress.FindParked(ctx, e.config.Store, names, query)
		all = append(all, page...)
	}
	if err != nil {
		return nil, fmt.Errorf("list the parked aggregates: %w", err)
	}
	slices.SortStableFunc(all, func(a, b domain.Parked) int { return a.Since.Compare(b.Since) })
	return all, nil
}

// ParkedOf returns all that is parked of some aggregates.
func (e *Engine) ParkedOf(ctx context.Context, refs ...domain.Ref) ([]domain.Parked, error) {
	names, err := e.Names(ctx)
	if err != nil {
		return nil, err
	}
	return progress.ParkedOf(ctx, e.config.Store, names, refs)
}

// Behind names the subscriptions that follow an aggregate, and that have neither finished nor
// parked all of its records up to a position, going by their saved progress.
func (e *Engine) Behind(ctx context.Context, ref domain.Ref, position uint64) (behind []string, _ error) {
	names, err := e.Names(ctx)
	for i := 0; i < len(names) && err == nil; i++ {
		follows := func(r *subscriber) bool {
			return r.Name == names[i].Base && r.Revision == names[i].Revision && r.declared.Follows(ref.Kind)
		}
		if !slices.ContainsFunc(e.subscribers, follows) {
			continue
		}
		var passed bool
		if passed, _, err = progress.Passed(ctx, e.config.Store, names[i], ref, position); !passed {
			behind = append(behind, names[i].String())
		}
	}
	return behind, err
}

// Projections reports on each of the node's projections, in the order of their names.
func (e *Engine) Projections(ctx context.Context) ([]domain.ProjectionStatus, error) {
	heads, err := e.config.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	views, err := e.readViews(ctx)
	if err != nil {
		return nil, err
	}
	var names []progress.Name // of each projection, the served edition and then the newest
	for i, v := range e.views {
		served := v.served(views[i])
		newest := served
		if goal, building := v.Goal(views[i].View); building {
			newest.Edition = goal
		}
		names = append(names, served, newest)
	}
	standings, err := progress.ReadStandings(ctx, e.config.Store, names)
	if err != nil {
		return nil, err
	}
	var all []domain.ProjectionStatus
	for i, v := range e.views {
		served, newest := &standings[2*i], &standings[2*i+1]
		status := domain.ProjectionStatus{
			Name: v.Base, Served: served.Name.Revision, Latest: v.Latest(), Rebuilding: newest.Name != served.Name,
			Stalled: cmp.Or(served.Stalled, newest.Stalled), OutOfOrder: served.OutOfOrder,
		}
		for partition, head := range heads {
			status.Done += min(newest.Lanes[partition].Head.Position, head.Position)
			status.Total += head.Position
		}
		all = append(all, status)
	}
	return all, nil
}
