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

// Resume has the commits that a subscription holds of parked aggregates handled,
// in order, by whichever nodes run them. It returns once that wish is stored. If a
// rejected call is the cause, that call alone is decided afresh. The error names
// each aggregate for which it did nothing, with [saga.ErrNotParked].
func (n *Node) Resume(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return n.subscriptions.Resume(ctx, subscription, refs...)
}

// Skip drops the commit or timer at which a subscription has parked aggregates, and has the rest
// of what it holds of them handled. The aggregates' histories show the skip. The error names each
// for which it did nothing, with [saga.ErrNotParked] or [saga.ErrResuming].
func (n *Node) Skip(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return n.subscriptions.Skip(ctx, n.ownName(), false, subscription, refs...)
}

// SkipAll is like [Node.Skip], but drops all that the subscription holds of the aggregates.
func (n *Node) SkipAll(ctx context.Context, subscription string, refs ...domain.Ref) error {
	return n.subscriptions.Skip(ctx, n.ownName(), true, subscription, refs...)
}

// ownName says who has acted when that is the program itself, and no operator on the admin port.
func (n *Node) ownName() string { return "service " + n.settings.Service }

// Projections says how far each projection has come, as during a rebuild.
func (n *Node) Projections(ctx context.Context) ([]domain.ProjectionStatus, error) {
	return n.subscriptions.Projections(ctx)
}

// Rebuild has the rows of the projection "context/name" built anew from the whole
// log, while the old ones are served. It returns once that wish is stored.
func (n *Node) Rebuild(ctx context.Context, projection string) error {
	return n.subscriptions.Rebuild(ctx, projection)
}
