package operations

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
)

// Subscriptions implements [admin.Operations].
func (n *Node) Subscriptions(ctx context.Context) (admin.Page[admin.Subscription], error) {
	lags, err := n.config.Subscriptions.Lags(ctx)
	all := make([]admin.Subscription, len(lags))
	for i, lag := range lags {
		all[i] = admin.Subscription{Declared: declared(lag.Name), Lag: lag.Records, Stalled: lag.Stalled, Parked: lag.Parked, MoreParked: lag.MoreParked}
		if !lag.Oldest.IsZero() {
			all[i].LagSeconds = max(time.Since(lag.Oldest), 0).Round(time.Millisecond).Seconds()
		}
		// The edition that is being built follows the one that is served.
		all[i].Rebuilding = i > 0 && lag.Name.Revision > 0 && lags[i-1].Name.Revision > 0 && lags[i-1].Name.Base == lag.Name.Base
	}
	return admin.Page[admin.Subscription]{Items: all}, err
}

// Skips implements [admin.Operations].
func (n *Node) Skips(ctx context.Context, paging admin.Paging) (page admin.Page[admin.Skipped], err error) {
	after, err := decodeCursor(paging.After)
	if err != nil {
		return page, err
	}
	skips, next, err := n.config.Subscriptions.Skips(ctx, after, paging.Limit)
	return admin.Page[admin.Skipped]{Items: convert(skips, func(s progress.SkipEntry) admin.Skipped { return admin.Skipped(s) }), Next: encodeCursor(next)}, err
}

// Timers implements [admin.Operations].
func (n *Node) Timers(ctx context.Context, paging admin.Paging) (page admin.Page[admin.Timer], err error) {
	after, err := decodeCursor(paging.After)
	if err != nil {
		return page, err
	}
	timers, next, err := progress.ReadTimers(ctx, n.config.Store, after, paging.Limit)
	return admin.Page[admin.Timer]{Next: encodeCursor(next), Items: convert(timers, func(t progress.PendingTimer) admin.Timer {
		return admin.Timer{Ref: n.binding().ShownRef(t.Ref), Name: n.config.Subscriptions.ShownSlot(t.Ref.Kind, t.Slot), Due: t.Due, Version: t.Version}
	})}, err
}

// Parked implements [admin.Operations].
func (n *Node) Parked(ctx context.Context, filter admin.Filter, paging admin.Paging) (page admin.Page[domain.Parked], err error) {
	isMeant, query, err := n.parkedQuery(ctx, filter)
	if err != nil {
		return page, err
	}
	if query.After, err = decodeCursor(paging.After); err != nil {
		return page, err
	}
	query.Limit = paging.Limit
	parked, next, err := n.config.Subscriptions.FindParked(ctx, isMeant, query)
	return admin.Page[domain.Parked]{Items: parked, Next: encodeCursor(next)}, err
}

// parkedQuery makes the query for a filter. It refuses an undeclared name, because an empty result would suggest
// that nothing is parked.
func (n *Node) parkedQuery(ctx context.Context, f admin.Filter) (isMeant func(subscription string) bool, query progress.ParkedQuery, err error) {
	names, err := n.config.Subscriptions.Names(ctx)
	if err != nil {
		return nil, query, err
	}
	isMeant = func(name string) bool {
		return f.Subscription == "" || name == f.Subscription || strings.HasPrefix(name, f.Subscription+"@")
	}
	if f.Subscription != "" && !slices.ContainsFunc(convert(names, progress.Name.String), isMeant) {
		return nil, query, errUndeclared("subscription", f.Subscription, convert(names, progress.Name.String))
	}
	if kind, _ := admin.ParseKind(f.Aggregate); f.Aggregate != "" {
		err = n.checkKind(kind)
	}
	fits := func(want, have string) bool { return want == "" || want == have }
	words := strings.Fields(strings.ToLower(f.Search))
	query.Match = func(p *domain.Parked) bool {
		return isMeant(p.Subscription) && fits(f.Code, p.Code) && mentions(p, words) &&
			fits(f.Aggregate, kindName(p.Ref.Kind)) && fits(f.Tenant, p.Ref.Tenant) && fits(f.ID, p.Ref.ID)
	}
	return isMeant, query, err
}

// mentions reports whether each of some words in lower case is in the code, the reason or the id.
func mentions(p *domain.Parked, words []string) bool {
	if len(words) == 0 {
		return true
	}
	shown := strings.ReplaceAll(p.Reason, "/"+domain.DefaultTenant+"/", "/") // as the console has it
	text := strings.ToLower(p.Code + " " + p.Reason + " " + shown + " " + p.Ref.ID)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Resume implements [admin.Operations].
func (n *Node) Resume(ctx context.Context, selection admin.Selection) (admin.Changes, error) {
	return n.change(ctx, selection, n.config.Subscriptions.Resume)
}

// Skip implements [admin.Operations].
func (n *Node) Skip(ctx context.Context, selection admin.Selection, by string) (admin.Changes, error) {
	var shown progress.Shown
	if len(selection.Shown) > 0 {
		shown = progress.Shown{}
		for i, extent := range selection.Shown {
			shown[selection.Refs[i]] = progress.Extent(extent)
		}
	}
	return n.change(ctx, selection, func(ctx context.Context, subscription string, refs ...domain.Ref) error {
		return n.config.Subscriptions.Skip(ctx, by, selection.AllHeld, shown, subscription, refs...)
	})
}

type action func(ctx context.Context, subscription string, refs ...domain.Ref) error

func (n *Node) change(ctx context.Context, selection admin.Selection, act action) (admin.Changes, error) {
	picked, changes, err := n.pick(ctx, selection)
	if err != nil {
		return changes, err
	}
	bySubscription := map[string][]domain.Parked{}
	for _, p := range picked {
		bySubscription[p.Subscription] = append(bySubscription[p.Subscription], p)
	}
	for _, name := range slices.Sorted(maps.Keys(bySubscription)) {
		group := bySubscription[name]
		refused, err := refusalsIn(act(ctx, name, convert(group, func(p domain.Parked) domain.Ref { return p.Ref })...))
		if err != nil {
			return changes, err
		}
		for _, p := range group {
			if why := refused[p.Ref]; why != nil {
				changes.Refused = append(changes.Refused, admin.Refusal{Subscription: name, Ref: p.Ref, Reason: why.Error()})
			} else {
				changes.Changed++
			}
		}
	}
	return changes, nil
}

// pick finds the parked aggregates of a selection, and fills in the answer's Next and its refusals so far.
func (n *Node) pick(ctx context.Context, selection admin.Selection) (picked []domain.Parked, changes admin.Changes, err error) {
	if selection.All {
		page, err := n.Parked(ctx, selection.Filter, admin.Paging{After: selection.After, Limit: admin.MaxPage})
		return page.Items, admin.Changes{Next: page.Next}, err
	}
	_, query, err := n.parkedQuery(ctx, selection.Filter)
	if err != nil {
		return nil, changes, err
	}
	refs := distinct(selection.Refs)
	parked, err := n.config.Subscriptions.ParkedOf(ctx, refs...)
	why := map[domain.Ref]string{}
	for _, ref := range refs {
		why[ref] = saga.ErrNotParked.Error()
	}
	for _, p := range parked {
		if query.Match(&p) {
			picked, why[p.Ref] = append(picked, p), ""
		} else if why[p.Ref] != "" {
			why[p.Ref] = "the aggregate is parked by " + p.Subscription + " with " + p.Code + ", which the filter leaves out"
		}
	}
	for _, ref := range refs {
		if why[ref] != "" {
			changes.Refused = append(changes.Refused, admin.Refusal{Subscription: selection.Subscription, Ref: ref, Reason: why[ref]})
		}
	}
	return picked, changes, err
}

func distinct(refs []domain.Ref) []domain.Ref {
	seen := map[domain.Ref]bool{}
	return slices.DeleteFunc(slices.Clone(refs), func(ref domain.Ref) (again bool) {
		again, seen[ref] = seen[ref], true
		return again
	})
}

// refusalsIn splits the error of a resume or a skip into the refusals by aggregate, and any other errors.
func refusalsIn(err error) (refused map[domain.Ref]error, rest error) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return nil, err
	}
	refused = map[domain.Ref]error{}
	for _, part := range joined.Unwrap() {
		if refusal, ok := errors.AsType[*progress.RefusalError](part); ok {
			refused[refusal.Ref] = refusal.Why
		} else {
			rest = errors.Join(rest, part)
		}
	}
	return refused, rest
}
