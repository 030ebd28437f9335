package gateway

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// Views is the rows of a node's projections, as JSON.
type Views interface {
	// Publishes reports whether a projection has opted in to being served.
	Publishes(context, name string) bool
	// Row returns nil if there is none. Read says who reads, and in which tenant.
	Row(ctx context.Context, context, name string, read *message.Command, key string) ([]byte, *domain.Error)
	Rows(ctx context.Context, context, name string, read *message.Command, r domain.Range) (domain.Page[[]byte], *domain.Error)
}

// serveView answers with the row under a key, which may hold slashes, or with a
// page of rows if the path has none.
func (x *exchange) serveView(contextName, name string, key []string) {
	if x.r.Pattern = "/{context}/views/{projection}"; len(key) > 0 {
		x.r.Pattern = "/{context}/views/{projection}/{key}"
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
	read := x.command(domain.Ref{Tenant: x.tenant})
	r, refusal := parseRange(x.r.URL.RawQuery)
	switch refusal = cmp.Or(refusal, x.checkReady()); {
	case refusal != nil:
		return nil, refusal
	case len(key) == 0:
		page, refusal := x.Views.Rows(ctx, contextName, name, read, r)
		return wire.EncodePage(page), refusal
	case x.r.URL.RawQuery != "":
		return nil, domain.ErrQueryInvalid.Withf("a read of one row takes no parameter")
	}
	return x.Views.Row(ctx, contextName, name, read, strings.Join(key, "/"))
}

func parseRange(raw string) (r domain.Range, refusal *domain.Error) {
	parameters, err := url.ParseQuery(raw)
	if err != nil {
		return r, domain.ErrQueryInvalid.Withf("the query is unreadable: %v", err)
	}
	for name, values := range parameters {
		switch limit, _ := strconv.Atoi(values[0]); {
		case len(values) > 1:
			return r, domain.ErrQueryInvalid.Withf("the parameter %q is repeated", name)
		case name == "prefix":
			r.Prefix = values[0]
		case name == "after":
			r.After = values[0]
		case name == "limit" && limit > 0:
			r.Limit = limit
		default:
			return r, domain.ErrQueryInvalid.Withf("%q is neither prefix nor after, nor limit with a number from 1", name)
		}
	}
	return r, nil
}
