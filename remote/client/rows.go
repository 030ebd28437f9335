package client

import (
	"cmp"
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// RowReader reads the rows of a published projection. It repeats a read as [Client.Send] would,
// also one that fails with [domain.ErrStale].
type RowReader[R any] struct {
	client                *Client
	context, name, tenant string
}

// View returns the reader of a projection in the caller's own tenant. R may leave out what the client has no use for.
func View[R any](c *Client, context, name string) RowReader[R] {
	return RowReader[R]{client: c, context: context, name: name}
}

// ForTenant returns the reader of another tenant's rows, for a privileged caller.
func (r RowReader[R]) ForTenant(tenant string) RowReader[R] {
	r.tenant = tenant
	return r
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

// Find returns a page of rows from one of the projection's indexes. Of the query's index
// and fields only the names are sent, so a client may declare them for an R of its own.
func (r RowReader[R]) Find(ctx context.Context, q domain.Query[R]) (domain.Page[R], error) {
	return message.ReadPage[R](r.source(ctx), q.Spec())
}

func (r RowReader[R]) source(ctx context.Context) message.RowSource {
	return func(read query.Read) (page domain.Page[[]byte], _ error) {
		if err := cmp.Or(domain.CheckName("context", r.context), domain.CheckName("projection", r.name), read.Check()); err != nil {
			return page, domain.ErrQueryInvalid.Withf("%v", err)
		}
		body, failure := r.client.get(ctx, r.tenant, "/"+r.context+"/views/"+r.name+"?"+wire.FormatRead(read))
		if failure != nil {
			return page, failure
		}
		page, err := wire.DecodePage(body)
		if err != nil {
			return page, fmt.Errorf("the rows of %s/%s: %w", r.context, r.name, err)
		}
		return page, nil
	}
}
