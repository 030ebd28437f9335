package troupe

import (
	"context"

	"github.com/troupe/troupe/domain"
)

// Parked lists the aggregates that the service's subscriptions have parked, on
// all nodes, oldest first.
func (n *Node) Parked(ctx context.Context) ([]domain.Parked, error) {
	return n.subscriptions.Parked(ctx)
}

// Resume asks a subscription to handle the commits that it holds back for parked aggregates. They are handled in
// order, on whichever nodes run the subscription, and Resume returns once the request is stored. If an aggregate
// was parked because a call was rejected, only that call is decided again. The error names each aggregate for which
// nothing was done, with [saga.ErrNotParked].
func (n *Node) Resume(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return n.subscriptions.Resume(ctx, subscription, refs...)
}

// Skip drops the commit or timer at which a subscription has parked aggregates, and has the rest
// of what it holds of them handled. The aggregates' histories show the skip. The error names each
// for which it did nothing, with [saga.ErrNotParked], [saga.ErrResuming] or [saga.ErrErasing].
func (n *Node) Skip(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return n.subscriptions.Skip(ctx, n.ownName(), false, nil, subscription, refs...)
}

// SkipAll is like [Node.Skip], but drops all that the subscription holds of the aggregates. It stops
// before a later commit that forgets or deletes one, so that the subscription still hears of the erasure.
func (n *Node) SkipAll(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return n.subscriptions.Skip(ctx, n.ownName(), true, nil, subscription, refs...)
}

// ownName says who has acted when that is the program itself, and no operator on the admin port.
func (n *Node) ownName() string { return "service " + n.settings.Service }

// Projections returns the progress of each projection, including that of a rebuild.
func (n *Node) Projections(ctx context.Context) ([]domain.ProjectionStatus, error) {
	return n.subscriptions.Projections(ctx)
}

// Rebuild asks for the rows of the projection "context/name" to be rebuilt from the whole log. The old rows are
// served meanwhile. It returns once the request is stored.
func (n *Node) Rebuild(ctx context.Context, projection string) error {
	return n.subscriptions.Rebuild(ctx, projection)
}
