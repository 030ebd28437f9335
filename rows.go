package troupe

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
)

// RowReader reads the rows of a projection in one tenant. What it returns is synced,
// and may lag behind the commits: to read your own write, wait for
// [domain.Handled] with the projection's name.
type RowReader[R any] struct {
	engine     *subscription.Engine
	projection *spec.Projection
	tenant     *string // nil for the caller's own
}

// View returns the reader of one of the node's projections, in the default tenant.
// Under [As] it reads in the principal's tenant, and only what that may see.
func View[R any](n AnyNode, projection *saga.Projection[R]) RowReader[R] {
	return RowReader[R]{n.node().subscriptions, projection.Spec(), nil}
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

// Get returns the row under a key.
func (r RowReader[R]) Get(ctx context.Context, key string) (row R, found bool, err error) {
	read, refusal := r.read(ctx)
	if refusal != nil {
		return row, false, refusal
	}
	data, refusal := r.engine.Row(ctx, r.projection.Context, r.projection.Name, &read, key)
	switch {
	case refusal != nil:
		return row, false, refusal
	case data == nil:
		return row, false, nil
	}
	err = decodeRow(key, data, &row)
	return row, err == nil, err
}

// List returns a page of rows, in the byte order of their keys.
func (r RowReader[R]) List(ctx context.Context, keys domain.Range) (domain.Page[R], error) {
	read, refusal := r.read(ctx)
	if refusal != nil {
		return domain.Page[R]{}, refusal
	}
	encoded, refusal := r.engine.Rows(ctx, r.projection.Context, r.projection.Name, &read, keys)
	if refusal != nil {
		return domain.Page[R]{}, refusal
	}
	page := domain.Page[R]{Rows: make([]domain.Row[R], len(encoded.Rows)), Next: encoded.Next}
	for i, row := range encoded.Rows {
		page.Rows[i].Key = row.Key
		if err := decodeRow(row.Key, row.Value, &page.Rows[i].Value); err != nil {
			return domain.Page[R]{}, err
		}
	}
	return page, nil
}

// decodeRow is lenient, since during a rebuild the row is another revision's.
func decodeRow(key string, data []byte, row any) error {
	if err := strictjson.UnmarshalKnown(data, row); err != nil {
		return fmt.Errorf("the row %q: %w", key, err)
	}
	return nil
}
