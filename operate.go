package troupe

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Parked lists the aggregates that the service's subscriptions have parked, on
// all nodes, oldest first.
func (n *Node) Parked(ctx context.Context) ([]saga.Parked, error) { return n.sagas.Parked(ctx) }

// Resume has the commits that a subscription holds of a parked aggregate handled,
// in order, by whichever node runs it. It returns once that wish is stored, or
// with [saga.ErrNotParked]. If a rejected call is the cause, that call alone is
// decided afresh.
func (n *Node) Resume(ctx context.Context, subscription string, ref domain.Ref) error {
	return n.sagas.Resume(ctx, subscription, ref)
}

// Skip unparks an aggregate for a subscription, which never handles the commits
// that it held. It fails with [saga.ErrNotParked] or [saga.ErrResuming], and
// changes nothing then.
func (n *Node) Skip(ctx context.Context, subscription string, ref domain.Ref) error {
	return n.sagas.Skip(ctx, subscription, ref)
}

// Projections says how far each projection has come, as during a rebuild.
func (n *Node) Projections(ctx context.Context) ([]saga.ProjectionStatus, error) {
	return n.sagas.Projections(ctx)
}
