package troupe

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
)

// RowReader reads the rows of a projection in one tenant. What it returns is synced,
// and may lag behind the commits: to read your own write, wait for
// [domain.Handled] with the projection's name.
type RowReader[R any] struct {
	node       *Node
	projection *spec.Projection
	tenant     *string // nil for the caller's own
}

// View returns the reader of one of the node's projections, in the default tenant.
// Under [As] it reads in the principal's tenant, and only what that may see.
func View[R any](n AnyNode, projection *saga.Projection[R]) RowReader[R] {
	return RowReader[R]{n.node(), projection.Spec(), nil}
}

// ForTenant returns the reader of another tenant's rows.
func (r RowReader[R]) ForTenant(tenant string) RowReader[R] {
	r.tenant = &tenant
	return r
}

// read says who reads, and in which tenant.
func (r RowReader[R]) read(ctx context.Context) (read message.Command, refusal *domain.Error) {
	if r.tenant != nil {
		read.Ref.Tenant = *r.tenant
	}
	if refusal = identify(ctx, &read); r.tenant == nil && !read.EndUser {
		read.Ref.Tenant = domain.DefaultTenant
	}
	return read, refusal
}

func (r RowReader[R]) source(ctx context.Context) message.RowSource {
	return func(read query.Read) (page domain.Page[[]byte], _ error) {
		reader, refusal := r.read(ctx)
		if refusal == nil {
			page, refusal = r.node.subscriptions.Read(ctx, r.projection.Context, r.projection.Name, &reader, read)
		}
		if refusal != nil {
			return page, refusal
		}
		return page, nil
	}
}

// Get returns the row under a key.
func (r RowReader[R]) Get(ctx context.Context, key string) (row R, found bool, err error) {
	return message.ReadRow[R](r.source(ctx), key)
}

// GetMany returns the rows under up to 100 keys, as of one moment. A key that has no row is left out.
func (r RowReader[R]) GetMany(ctx context.Context, keys ...string) (map[string]R, error) {
	return message.ReadRows[R](r.source(ctx), keys)
}

// List returns a page of rows, in the byte order of their keys.
func (r RowReader[R]) List(ctx context.Context, keys domain.Range) (domain.Page[R], error) {
	return message.ReadPage[R](r.source(ctx), keys.Spec())
}

// Find returns a page of rows from one of the projection's indexes. It fails with
// [domain.ErrStale] while that index is being built.
func (r RowReader[R]) Find(ctx context.Context, q domain.Query[R]) (domain.Page[R], error) {
	return message.ReadPage[R](r.source(ctx), q.Spec())
}
