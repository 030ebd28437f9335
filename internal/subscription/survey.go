package subscription

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// readViews returns the view of each projection that any build declares and that is not retired, by
// its stored name. For one that this node runs, it includes the edition that the node is about to begin.
func (e *Engine) readViews(ctx context.Context) (map[string]progress.View, error) {
	var bases, keys []string
	for _, t := range e.live(deploy.Projection) {
		bases, keys = append(bases, t.Name), append(keys, progress.ViewSpace+t.Name)
	}
	if len(keys) == 0 {
		return nil, nil
	}
	cells, err := e.config.Store.Get(ctx, keys)
	views := map[string]progress.View{}
	for i := 0; i < len(cells) && err == nil; i++ {
		v := e.view(bases[i])
		if v == nil {
			views[bases[i]], err = progress.DecodeView(cells[i])
		} else if views[bases[i]], err = v.DecodeView(cells[i]); e.runs(v) {
			views[bases[i]] = v.Plan(views[bases[i]])
		}
	}
	return views, err
}

// live lists the things of a sort that are not retired, whichever builds declare them.
func (e *Engine) live(sort deploy.Sort) []*declarations.Thing {
	ledger := e.binding().Ledger
	return slices.DeleteFunc(slices.Clone(ledger.Things), func(t *declarations.Thing) bool { return t.Sort != sort || ledger.IsRetired(t) })
}

func (e *Engine) runs(v *view) bool {
	runners := e.runners.Load()
	return runners == nil || (*runners)[slices.IndexFunc(e.subscribers, func(r *subscriber) bool { return r.Revision > 0 && r.Name == v.Base })] == ""
}

// names lists the sagas, the timers and the editions of projections, under their stored names and in the order
// of their shown ones. Those of other builds are among them, so that an operator sees what waits for a build.
func (e *Engine) names(ctx context.Context) ([]progress.Name, error) {
	views, err := e.readViews(ctx)
	return e.namesIn(views), err
}

func (e *Engine) namesIn(views map[string]progress.View) (names []progress.Name) {
	for base, view := range views {
		names = append(names, view.Editions(base)...)
	}
	for _, saga := range e.live(deploy.Saga) {
		names = append(names, progress.Name{Base: saga.Name})
	}
	if e.targets[spec.TimersContext] != nil {
		names = append(names, progress.Name{Base: progress.Timers})
	}
	slices.SortStableFunc(names, func(a, b progress.Name) int { return strings.Compare(e.shown(a).Base, e.shown(b).Base) })
	return names
}

// Names lists, in order, the service's sagas, its timers and the editions of its projections.
func (e *Engine) Names(ctx context.Context) ([]progress.Name, error) {
	names, err := e.names(ctx)
	for i, name := range names {
		names[i] = e.shown(name)
	}
	return names, err
}

// Lag is a subscription's [progress.Lag].
type Lag struct {
	Name progress.Name
	progress.Lag
}

// Lags reports on each subscription.
func (e *Engine) Lags(ctx context.Context) (all []Lag, _ error) {
	views, err := e.readViews(ctx)
	names := e.namesIn(views)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	lags, err := progress.ReadLags(ctx, e.config.Store, names)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if view := views[name.Base]; name.Revision > 0 && name.Edition == view.Served() {
			lags[i].Stalled = cmp.Or(view.Stale, lags[i].Stalled)
		}
		if name.Base != progress.Timers && !e.binding().Has(sortOf(name.Revision), name.Base) {
			lags[i].Stalled = cmp.Or(lags[i].Stalled, "this node's build lacks it")
		}
		all = append(all, Lag{e.shown(name), lags[i]})
	}
	return all, nil
}

// FindParked returns a page of the parked aggregates of the subscriptions that pick takes.
func (e *Engine) FindParked(ctx context.Context, pick func(subscription string) bool, query progress.ParkedQuery) (_ []domain.Parked, next string, _ error) {
	names, err := e.names(ctx)
	if err != nil {
		return nil, "", err
	}
	match := query.Match
	query.Match = func(p *domain.Parked) bool {
		e.showParked(p)
		return match == nil || match(p)
	}
	return progress.FindParked(ctx, e.config.Store, slices.DeleteFunc(names, func(name progress.Name) bool { return !pick(e.shown(name).String()) }), query)
}

// Parked lists the parked aggregates of all nodes, as stored, oldest first.
func (e *Engine) Parked(ctx context.Context) (all []domain.Parked, err error) {
	for query, more := (progress.ParkedQuery{Limit: math.MaxInt}), true; more && err == nil; more = query.After != "" {
		var page []domain.Parked
		page, query.After, err = e.FindParked(ctx, func(string) bool { return true }, query)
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
	names, err := e.names(ctx)
	if err != nil {
		return nil, err
	}
	parked, err := progress.ParkedOf(ctx, e.config.Store, names, e.storedRefs(refs))
	for i := range parked {
		e.showParked(&parked[i])
	}
	return parked, err
}

// AddSkips gives some commits of one aggregate, under its stored name and in the order of their versions, their skips.
func (e *Engine) AddSkips(ctx context.Context, commits []domain.Commit) error {
	err := progress.AddSkips(ctx, e.config.Store, commits)
	for _, commit := range commits {
		for i, skip := range commit.Skips {
			commit.Skips[i].Subscription, commit.Skips[i].Timer = e.shownText(skip.Subscription), e.ShownSlot(commit.Ref.Kind, skip.Timer)
		}
	}
	return err
}

// Skips returns a page of all skips, as [progress.ReadSkips] does.
func (e *Engine) Skips(ctx context.Context, after string, limit int) (_ []progress.SkipEntry, next string, _ error) {
	skips, next, err := progress.ReadSkips(ctx, e.config.Store, after, limit)
	for i, skip := range skips {
		skips[i].Subscription, skips[i].Ref = e.shownText(skip.Subscription), e.binding().ShownRef(skip.Ref)
	}
	return skips, next, err
}

// Behind names the subscriptions that follow an aggregate, and that have neither finished nor
// parked all of its records up to a position, going by their saved progress.
func (e *Engine) Behind(ctx context.Context, ref domain.Ref, position uint64) (behind []string, _ error) {
	names, err := e.names(ctx)
	filter, ref := e.filter.Load(), e.binding().StoredRef(ref)
	for i := 0; i < len(names) && err == nil; i++ {
		follows := func(r *subscriber) bool {
			return r.Name == names[i].Base && r.IsLike(names[i].Edition) && filter.Follows(r.Subscription, ref.Kind)
		}
		if !slices.ContainsFunc(e.subscribers, follows) {
			continue
		}
		var passed bool
		if passed, _, err = progress.Passed(ctx, e.config.Store, names[i], ref, position); !passed {
			behind = append(behind, e.shown(names[i]).String())
		}
	}
	return behind, err
}

// Projections reports on each of the node's projections, in the order of their names.
func (e *Engine) Projections(ctx context.Context) (all []domain.ProjectionStatus, _ error) {
	heads, err := e.config.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	views, err := e.readViews(ctx)
	if err != nil {
		return nil, err
	}
	var names []progress.Name // of each projection, the served edition and then the newest
	for _, v := range e.views {
		stored, live := views[v.Base]
		if !live {
			continue
		}
		editions := stored.Editions(v.Base)
		names = append(names, editions[0], editions[len(editions)-1])
		all = append(all, domain.ProjectionStatus{
			Name: e.shown(editions[0]).Base, Served: stored.Revision, Latest: v.Latest().Revision,
			Rebuilding: stored.IsBuilding() || stored.Rebuilding, Stalled: stored.Stale,
		})
	}
	standings, err := progress.ReadStandings(ctx, e.config.Store, names)
	if err != nil {
		return nil, err
	}
	for i := range all {
		status, served, newest := &all[i], &standings[2*i], &standings[2*i+1]
		status.Stalled, status.OutOfOrder = cmp.Or(served.Stalled, newest.Stalled, status.Stalled), served.OutOfOrder
		for partition, head := range heads {
			status.Done += min(newest.Lanes[partition].Head.Position, head.Position)
			status.Total += head.Position
		}
	}
	slices.SortFunc(all, func(a, b domain.ProjectionStatus) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}
