package operations

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/saga"
)

// describeProjections goes by the highest revision of each.
func describeProjections(declared []saga.AnyProjection) []admin.Projection {
	latest := map[string]*spec.Projection{}
	for _, p := range declared {
		if p := p.Spec(); latest[p.NameAt(0)] == nil || p.Revision > latest[p.NameAt(0)].Revision {
			latest[p.NameAt(0)] = p
		}
	}
	return convert(slices.Sorted(maps.Keys(latest)), func(name string) admin.Projection {
		return admin.Projection{Name: name, Tables: latest[name].Tables != nil, Indexes: convert(latest[name].Indexes, describeIndex)}
	})
}

func describeIndex(index *query.Index) admin.Index {
	return admin.Index{Name: index.Name, Fields: convert(index.Fields, func(f query.Field) admin.IndexField {
		return admin.IndexField{Name: f.Name, Kind: string(f.Kind)}
	})}
}

// Rows implements [admin.Operations]. It reads as the service itself does, so no rule for readers applies.
func (n *Node) Rows(ctx context.Context, projection, tenant string, selection url.Values, paging admin.Paging) (page admin.Page[admin.Row], _ error) {
	i := slices.IndexFunc(n.projections, func(p admin.Projection) bool { return p.Name == projection })
	if i < 0 {
		return page, errUndeclared("projection", projection, convert(n.projections, func(p admin.Projection) string { return p.Name }))
	}
	if n.projections[i].Tables {
		return page, domain.ErrQueryInvalid.Withf("%s writes the service's own tables; read them with SQL", projection)
	}
	read, refusal := wire.ParseRead(selection.Encode())
	if refusal != nil {
		return page, refusal
	}
	if read.Keys == nil {
		read.After, read.Limit = paging.After, paging.Limit
	}
	context, name, _ := strings.Cut(projection, "/")
	found, refusal := n.config.Subscriptions.Read(ctx, context, name, &message.Command{Ref: domain.Ref{Tenant: tenant}}, read)
	if refusal != nil {
		return page, refusal
	}
	page.Items, page.Next = convert(found.Rows, func(row domain.Row[[]byte]) admin.Row { return admin.Row{Key: row.Key, Value: row.Value} }), found.Next
	return page, nil
}
