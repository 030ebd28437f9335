package saga

import (
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// Cause identifies the commit that an event belongs to.
type Cause struct {
	// Source is the aggregate that made the commit, at Version and Time.
	Source  domain.Ref
	Version int64
	Time    time.Time
	// Erased says that the aggregate was forgotten later, and that the event's personal fields are zero.
	// A projection meets such events when it is rebuilt, and a saga if it is new and [FromStart].
	Erased bool
}

func causeOf(d spec.Delivery) Cause {
	return Cause{d.Commit.Ref, d.Commit.Version, time.UnixMilli(d.Commit.Time).UTC(), d.Commit.Erased}
}

func reactionTo[E any](event domain.Event[E], handle func(context.Context, spec.Delivery, E) error) spec.Reaction {
	return spec.Reaction{Kind: event.Kind(), Event: event.Model(), Handle: func(ctx context.Context, d spec.Delivery) error {
		return handle(ctx, d, *d.Body.(*E))
	}}
}
