package saga

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/subscription/spec"
)

const maxRevision = 999_999_999

// Projection is a declared projection. It keeps rows of type R in the node's store, under keys that it chooses.
// Each tenant has its own rows.
type Projection[R any] struct{ spec spec.Projection }

// AnyProjection is a [Projection] with any type of row, or a [SQLProjection].
type AnyProjection interface {
	// Spec returns the projection as the runtime uses it.
	Spec() *spec.Projection
}

// Spec implements [AnyProjection].
func (p *Projection[R]) Spec() *spec.Projection { return &p.spec }

// String returns "context/name@revision", as in [domain.Parked].
func (p *Projection[R]) String() string { return p.spec.NameAt(p.spec.Revision) }

func newProjection(context, name string) spec.Projection {
	p := spec.Projection{Subscription: spec.NewSubscription(context, name)}
	p.Revision, p.FromStart = 1, true
	return p
}

func revised(p spec.Projection, revision int) spec.Projection {
	if revision < 1 || revision > maxRevision {
		p.Faults = slices.Concat(p.Faults, []error{fmt.Errorf("a revision is from 1 to %d, not %d", maxRevision, revision)})
		return p
	}
	p.Revision = revision
	return p
}

// ProjectionRule is one part of a projection's declaration: see [Project].
type ProjectionRule[R any] func(*Projection[R])

// NewProjection declares a projection at revision 1. A new one starts at the
// beginning of the log.
func NewProjection[R any](context, name string, rules ...ProjectionRule[R]) *Projection[R] {
	p := &Projection[R]{newProjection(context, name)}
	p.spec.Row = model.CodecFor[R]()
	p.spec.Faults = append(p.spec.Faults, strictjson.CheckType(reflect.TypeFor[R]()))
	for _, rule := range rules {
		rule(p)
	}
	return p
}

// Project binds an event of one of the service's aggregates to the function that
// changes the rows.
//
// The function must be pure and quick. It runs for many commits in a batch, and may run several times for one
// commit, because a row that is not loaded yet appears absent at first. Only the run on the real rows counts. An
// error or a panic undoes the commit's changes, and leads to retries and parking as in a saga. A function that
// exceeds the policy's timeout is abandoned, and its aggregate is parked.
func Project[R, E any](event domain.Event[E], project func(rows *Rows[R], event E) error) ProjectionRule[R] {
	return func(p *Projection[R]) {
		p.spec.On(reactionTo(event, func(_ context.Context, d spec.Delivery, body E) error {
			rows := &Rows[R]{causeOf(d), d.Scope.(spec.Rows)}
			defer func() { rows.lent = nil }()
			return project(rows, body)
		}), project != nil)
	}
}

// WithRevision returns the projection at a higher revision, for when its functions have changed. Its
// rows are built anew from the log. Declare the old revision too, and its rows are served and kept
// current until the new ones have caught up; otherwise reads fail with [domain.ErrStale] until then.
func (p *Projection[R]) WithRevision(revision int) *Projection[R] {
	return &Projection[R]{revised(p.spec, revision)}
}

// WithPolicy returns the projection with its own retries and timeout. A zero field has the node's value.
func (p *Projection[R]) WithPolicy(policy Policy) *Projection[R] {
	own := *p
	own.spec.Subscription = withPolicy(p.spec.Subscription, policy)
	return &own
}

// Published returns the projection with its rows served over HTTP, within their tenant. To say
// to whom, see [Projection.ReadableBy], [Projection.Shared] and [Projection.PerOwner].
func (p *Projection[R]) Published() *Projection[R] {
	published := *p
	published.spec.Published = true
	return &published
}

// FromEnd returns a projection that, when it is new, skips the commits that are already in the log. A later
// revision is still built from the whole log.
func (p *Projection[R]) FromEnd() *Projection[R] {
	late := *p
	late.spec.FromStart = false
	return &late
}

// Rows gives access to a projection's rows in the tenant of one commit. It is valid only during one call to a
// [Project] function. A key is 1 to 512 bytes of UTF-8 without NUL.
type Rows[R any] struct {
	Cause
	lent spec.Rows // nil once that call has returned
}

func (r *Rows[R]) open(key string, replace bool) *any {
	if r.lent == nil {
		panic("the rows were kept beyond the call that they were given to")
	}
	return r.lent.Open(key, replace)
}

// Get returns a row. The caller must not change anything that the row points to.
func (r *Rows[R]) Get(key string) (row R, found bool) {
	if value := *r.open(key, false); value != nil {
		return *value.(*R), true
	}
	return row, false
}

// Put stores a row.
func (r *Rows[R]) Put(key string, row R) { *r.open(key, true) = &row }

// Update changes a row, which starts from the zero R if there is none.
func (r *Rows[R]) Update(key string, change func(row *R)) {
	place := r.open(key, false)
	if *place == nil {
		*place = new(R)
	}
	change((*place).(*R))
}

// Delete removes a row, if there is one.
func (r *Rows[R]) Delete(key string) { *r.open(key, true) = nil }
