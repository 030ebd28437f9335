package admin

import (
	"cmp"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// Erase forgets or deletes an aggregate, or deletes a tenant, and cannot be undone. It
// returns once that is stored. [Client.Erasure] says when the values are gone.
func (c *Client) Erase(ctx context.Context, request domain.ErasureRequest) (none domain.ErasureStatus, _ error) {
	if err := message.CheckErasure(&request); err != nil {
		return none, err
	}
	body, err := json.Marshal(&request)
	if err != nil {
		return none, err
	}
	return ask[domain.ErasureStatus](ctx, c, http.MethodPost, "/api/erase", body)
}

// Erasure describes the latest erasure of an aggregate, or of a tenant if the ref has nothing else.
func (c *Client) Erasure(ctx context.Context, ref domain.Ref) (domain.ErasureStatus, error) {
	return get[domain.ErasureStatus](ctx, c, "/api/erasure", subject(&ref))
}

// Erasures lists the latest erasure of each aggregate and tenant, complete or not.
func (c *Client) Erasures(ctx context.Context, paging Paging) (Page[domain.ErasureStatus], error) {
	return get[Page[domain.ErasureStatus]](ctx, c, "/api/erasures", paging.parameters())
}

func subject(ref *domain.Ref) parameters {
	return parameters{bind("aggregate", "a kind such as sales/order", &ref.Kind, ref.Kind.Context+"/"+ref.Kind.Name, ParseKind), text("id", &ref.ID), text("tenant", &ref.Tenant)}
}

func (x *exchange) erase() (any, error) {
	var request domain.ErasureRequest
	if err := cmp.Or(x.query(), x.readBody("erasure", &request), message.CheckErasure(&request)); err != nil {
		return nil, err
	}
	status, err := x.Operations.Erase(x.ctx, request, x.operator)
	facts := []any{"tenant", request.Ref.Tenant}
	if request.Ref.ID != "" {
		facts = []any{"aggregate", request.Ref}
	}
	x.audit(string(request.Action), err, facts...)
	return status, err
}

func (x *exchange) erasure() (any, error) {
	var ref domain.Ref
	if err := x.query(subject(&ref)...); err != nil {
		return nil, err
	}
	return x.Operations.Erasure(x.ctx, ref)
}
