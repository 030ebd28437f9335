package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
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
	case refusal != nil && (refusal.Is(domain.ErrFailed) || refusal.Is(domain.ErrOutdated)): // the rest of the answer is still useful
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

func errNoRecord(ref domain.Ref) error { return domain.ErrNotFound.Withf("there is no %s", named(ref)) }

// named leaves out the default tenant, whose id means nothing to an operator.
func named(ref domain.Ref) string {
	name := fmt.Sprintf("%s %q", kindName(ref.Kind), ref.ID)
	if ref.Tenant != domain.DefaultTenant {
		name += " in the tenant " + ref.Tenant
	}
	return name
}
