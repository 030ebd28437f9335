package gateway

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// Views reads the rows of a node's projections, as JSON.
type Views interface {
	// Publishes reports whether a projection has opted in to being served.
	Publishes(context, name string) bool
	// Read answers any read of a projection. Reader says who reads, and in which tenant.
	Read(ctx context.Context, context, name string, reader *message.Command, r query.Read) (domain.Page[[]byte], *domain.Error)
}

// serveView answers with the row under a key, which may hold slashes, or with a
// page of rows if the path has none.
func (x *exchange) serveView(contextName, name string, key []string) {
	if x.r.Pattern = "/{context}/views/{projection}"; len(key) > 0 {
		x.r.Pattern = "/{context}/views/{projection}/{key}"
	}
	if x.asksToWatch() {
		x.watchView(contextName, name, key)
		return
	}
	if !x.allowRead() {
		return
	}
	switch body, refusal := x.readView(contextName, name, key); {
	case refusal != nil:
		x.refuse(refusal)
	case body == nil:
		wire.WriteStatus(x.w, http.StatusNotFound, "there is no such row")
	default:
		x.answerRead(body)
	}
}

func (x *exchange) readView(contextName, name string, key []string) ([]byte, *domain.Error) {
	ctx, cancel := context.WithTimeout(x.r.Context(), message.DefaultWait)
	defer cancel()
	r, refusal := x.viewRead(key)
	if refusal = cmp.Or(refusal, x.checkReady()); refusal != nil {
		return nil, refusal
	}
	switch page, refusal := x.Views.Read(ctx, contextName, name, x.command(domain.Ref{Tenant: x.tenant}), r); {
	case refusal != nil:
		return nil, refusal
	case len(key) == 0:
		return wire.EncodePage(page), nil
	case len(page.Rows) > 0:
		return page.Rows[0].Value, nil
	}
	return nil, nil
}

// viewRead returns the read that the request asks for: of the key in its path, or else by its parameters.
func (x *exchange) viewRead(key []string) (query.Read, *domain.Error) {
	switch {
	case len(key) == 0:
		return wire.ParseRead(x.r.URL.RawQuery)
	case x.r.URL.RawQuery != "":
		return query.Read{}, domain.ErrQueryInvalid.Withf("a read of one row takes no parameter")
	}
	return query.Read{Keys: []string{strings.Join(key, "/")}}, nil
}
