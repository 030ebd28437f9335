package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store"
)

// Aggregate implements [admin.Operations].
func (n *Node) Aggregate(ctx context.Context, ref domain.Ref) (admin.Aggregate, error) {
	a := admin.Aggregate{Ref: ref, Partition: n.partitionOf(ref)}
	a.Node = n.config.View().Order(a.Partition)[0]
	if err := n.checkKind(ref.Kind); err != nil {
		return a, err
	}
	found := n.config.Host.Inspect(ctx, &message.Command{Ref: ref}, message.Moment{})
	switch refusal := found.Err; {
	case refusal != nil && (refusal.Is(domain.ErrFailed) || refusal.Is(domain.ErrOutdated)): // what is parked is of use even then
		a.Unreadable = fmt.Sprintf("%s: %v", refusal.Message, refusal.Unwrap())
	case refusal != nil && !refusal.Is(domain.ErrNotFound):
		return a, refusal
	case found.Last == 0:
		return a, errNoRecord(ref)
	case found.State != nil:
		s := found.State
		a.Version, a.Owner, a.Space, a.FirstTime, a.LastTime, a.State = s.Version, s.Owner, s.Space, s.FirstTime, s.LastTime, s.Value
	}

	for slot, setting := range found.Timers {
		a.Timers = append(a.Timers, admin.Timer{Ref: ref, Name: n.config.Subscriptions.ShownSlot(ref.Kind, slot), Due: aggregate.DueTime(setting.Due), Version: setting.Version})
	}
	slices.SortFunc(a.Timers, func(a, b admin.Timer) int { return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.Name, b.Name)) })
	a.Timers = a.Timers[:min(len(a.Timers), admin.MaxPage)]

	parked, noParked := n.config.Subscriptions.ParkedOf(ctx, ref)
	behind, noBehind := n.config.Subscriptions.Behind(ctx, ref, found.Last)
	a.Parked, a.Behind = parked, behind
	return a, errors.Join(noParked, noBehind)
}

func errNoRecord(ref domain.Ref) error {
	return domain.ErrNotFound.Withf("there is no %s %q in the tenant %s", kindName(ref.Kind), ref.ID, ref.Tenant)
}

// History implements [admin.Operations].
func (n *Node) History(ctx context.Context, ref domain.Ref, paging admin.Paging) (page admin.Page[admin.Record], err error) {
	if err := n.checkKind(ref.Kind); err != nil {
		return page, err
	}
	after, err := strconv.ParseUint(cmp.Or(paging.After, "0"), 10, 62)
	if err != nil {
		return page, errBadCursor()
	}
	history, err := n.load(ctx, store.Query{Ref: ref, After: after, Limit: paging.Limit})
	switch {
	case err != nil:
		return page, err
	case after == 0 && len(history.Records) == 0:
		return page, errNoRecord(ref)
	case history.More:
		page.Next = strconv.FormatUint(history.Records[len(history.Records)-1].Head.Position, 10)
	}
	if refusal := n.config.Host.Mask(ctx, history.Records); refusal != nil {
		return page, refusal
	}
	var commits []domain.Commit
	for i := range history.Records {
		record, err := n.recordOf(&history.Records[i])
		if err != nil {
			return page, err
		}
		if page.Items = append(page.Items, record); record.Outcome == admin.Committed {
			commits = append(commits, domain.Commit{Ref: history.Records[i].Ref, Version: record.Version, Events: convert(record.Events, func(e admin.Event) domain.StoredEvent { return domain.StoredEvent(e) })})
		}
	}
	err = n.config.Subscriptions.AddSkips(ctx, commits)
	for i := range page.Items {
		if page.Items[i].Outcome == admin.Committed {
			page.Items[i].Skips, commits = commits[0].Skips, commits[1:]
		}
	}
	return page, err
}

func (n *Node) load(ctx context.Context, query store.Query) (store.History, error) {
	query.Partition, query.Ref = n.partitionOf(query.Ref), n.binding().StoredRef(query.Ref)
	histories, err := n.config.Store.Load(ctx, []store.Query{query})
	if err != nil {
		return store.History{}, err
	}
	return histories[0], nil
}

func (n *Node) recordOf(stored *store.Record) (admin.Record, error) {
	commit, err := aggregate.CommitOf(n.binding().ShownRecord(stored))
	record := admin.Record{
		Ref: commit.Ref, Outcome: admin.Unchanged, Version: commit.Version, Time: commit.Time,
		Command: commit.Command, CommandID: commit.CommandID, RequestID: commit.RequestID, Origin: commit.Origin,
		Events: convert(commit.Events, func(event domain.StoredEvent) admin.Event { return admin.Event(event) }),
	}
	switch {
	case len(stored.Events) > 0:
		record.Outcome = admin.Committed
	case len(stored.Rejection) > 0:
		record.Outcome, record.Rejection = admin.Rejected, new(domain.Error)
		err = errors.Join(err, strictjson.Unmarshal(stored.Rejection, record.Rejection))
		record.Rejection.RetryAfter = 0 // a stored rejection is final
		record.Rejection = n.binding().ErrorFor(record.Ref.Kind, record.Rejection)
	}
	return record, err
}
