package operations

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
)

// Erase implements [admin.Operations].
func (n *Node) Erase(ctx context.Context, request domain.ErasureRequest, by string) (domain.ErasureStatus, error) {
	operator := domain.Principal{Tenant: request.Ref.Tenant, Operator: by}
	origin, _ := message.OriginOf(operator, message.ScopeOf(operator), domain.Trace{}) // a name that cannot be stored is left out
	return n.config.Scrubber.Erase(ctx, request, origin)
}

// Erasure implements [admin.Operations].
func (n *Node) Erasure(ctx context.Context, ref domain.Ref) (domain.ErasureStatus, error) {
	return n.config.Scrubber.Status(ctx, ref)
}

// Erasures implements [admin.Operations].
func (n *Node) Erasures(ctx context.Context, paging admin.Paging) (page admin.Page[domain.ErasureStatus], _ error) {
	after, err := decodeCursor(paging.After)
	if err == nil {
		page.Items, after, err = n.config.Scrubber.List(ctx, after, paging.Limit)
		page.Next = encodeCursor(after)
	}
	return page, err
}
