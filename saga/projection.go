package saga

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/internal/strictjson"
)

const maxRevision = 999_999_999

// Projection is a declared projection: rows of type R under keys of its choice,
// kept in the node's store. Each tenant has rows of its own.
type Projection[R any] struct{ projection }

// AnyProjection is a [Projection] with any type of row, or a [SQLProjection].
type AnyProjection interface {
	erased() *projection
}

type projection struct {
	subscription
	row       model.Codec
	published bool
	// drafter says how a node applies its commits, or why that node cannot.
	drafter func(*projector) (drafter, error)
}

func newProjection(context, name string) projection {
	p := projection{subscription: newSubscription(context, name)}
	p.revision, p.fromStart = 1, true
	return p
}

// at returns the projection at a revision.
func (p *projection) at(revision int) projection {
	revised := *p
	revised.revision = revision
	if revision < 1 || revision > maxRevision {
		revised.revision = 1
		revised.faults = slices.Concat(p.faults, []error{fmt.Errorf("a revision is from 1 to %d, not %d", maxRevision, revision)})
	}
	return revised
}

func (p *projection) erased() *projection { return p }

// ProjectionRule is one part of a projection's declaration: see [Project].
type ProjectionRule[R any] func(*Projection[R])

// NewProjection declares a projection at revision 1. A new one starts at the
// beginning of the log.
func NewProjection[R any](context, name string, rules ...ProjectionRule[R]) *Projection[R] {
	p := &Projection[R]{newProjection(context, name)}
	p.row, p.drafter = model.CodecFor[R](), func(pr *projector) (drafter, error) { return pr.draftRows, nil }
	p.faults = append(p.faults, strictjson.CheckType(reflect.TypeFor[R]()))
	for _, rule := range rules {
		rule(p)
	}
	return p
}

// Project binds an event of one of the service's aggregates to the function that
// changes the rows.
//
// It must be pure and quick. It runs for many commits in a batch, and may run
// several times for one, at first on rows that seem to be absent; only the run on
// the true rows counts. An error or a panic undoes the commit's changes, and is
// retried and parked like a saga's.
func Project[R, E any](event domain.Event[E], project func(rows *Rows[R], event E) error) ProjectionRule[R] {
	return func(p *Projection[R]) {
		p.on(reaction{event.Kind(), event.Model(), func(_ context.Context, scope, body any) error {
			w := scope.(*workspace)
			return project(&Rows[R]{w.commit.Ref, w.commit.Version, time.UnixMilli(w.commit.Time).UTC(), w}, *body.(*E))
		}}, project != nil)
	}
}

// WithRevision returns the projection at a higher revision. Its rows are built
// anew from the log, beside those of the old one, which are served until the new
// ones have caught up. Declare both to keep the old rows current meanwhile.
func (p *Projection[R]) WithRevision(revision int) *Projection[R] {
	return &Projection[R]{p.at(revision)}
}

// Published returns the projection with its rows served over HTTP, to everyone
// within their tenant.
func (p *Projection[R]) Published() *Projection[R] {
	published := *p
	published.published = true
	return &published
}

// FromEnd returns the projection such that, when new, it skips the commits that
// are already in the log. A later revision is built from the whole log all the same.
func (p *Projection[R]) FromEnd() *Projection[R] {
	late := *p
	late.fromStart = false
	return &late
}

// Rows is a projection's rows in the tenant of one commit, for the time of one
// call to a [Project] function. A key is 1 to 512 bytes of UTF-8 without NUL.
type Rows[R any] struct {
	// Source is the aggregate that made the commit, at Version and Time.
	Source  domain.Ref
	Version int64
	Time    time.Time

	workspace *workspace
}

// Get returns a row. What it points to must not be changed.
func (r *Rows[R]) Get(key string) (row R, found bool) {
	if open := r.workspace.row(key); open.value != nil {
		return *open.value.(*R), true
	}
	return row, false
}

// Put stores a row.
func (r *Rows[R]) Put(key string, row R) { r.workspace.row(key).value = &row }

// Update changes a row, which starts from the zero R if there is none.
func (r *Rows[R]) Update(key string, change func(row *R)) {
	open := r.workspace.row(key)
	if open.value == nil {
		open.value = new(R)
	}
	change(open.value.(*R))
}

// Delete removes a row, if there is one.
func (r *Rows[R]) Delete(key string) { r.workspace.row(key).value = nil }
