package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"

	"github.com/troupe/troupe/domain"
)

// Projection is the highest revision of one that the node declares.
type Projection struct {
	// Name is "context/name".
	Name string `json:"name"`
	// Tables says that it writes the service's own tables. It then has no rows to read, and no rebuild.
	Tables  bool    `json:"tables,omitzero"`
	Indexes []Index `json:"indexes"`
}

// Index is an order in which a projection's rows can be read.
type Index struct {
	Name   string       `json:"name"`
	Fields []IndexField `json:"fields"`
}

// IndexField is a value that an index sorts by.
type IndexField struct {
	Name string `json:"name"`
	// Kind is "text", "number", "time" or "boolean".
	Kind string `json:"kind"`
}

// Row is one row of a projection. If that is kept per owner, its key starts with the owner and a "/".
type Row struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

// Rows reads a tenant's rows of the projection "context/name", whether or not that is published. The selection
// may be nil. It has the parameters that the public port takes: key, prefix, index, order and conditions such as price.gte.
func (c *Client) Rows(ctx context.Context, projection, tenant string, selection url.Values, paging Paging) (none Page[Row], _ error) {
	path, err := projectionPath(projection)
	if err != nil {
		return none, err
	}
	query := append(paging.parameters(), text("tenant", &tenant)).values()
	maps.Copy(query, selection)
	return call[Page[Row]](ctx, c, http.MethodGet, path+"/rows?"+query.Encode(), nil)
}

func projectionPath(projection string) (string, error) {
	name, err := ParseKind(projection)
	if err != nil {
		return "", invalid("%.200q is no name of a projection, such as sales/sold", projection)
	}
	return "/api/projections/" + name.Context + "/" + name.Name, nil
}

func (x *exchange) rows() (any, error) {
	selection, err := url.ParseQuery(x.r.URL.RawQuery)
	if err != nil {
		return nil, invalid("the query is malformed: %v", err)
	}
	var tenant string
	var paging Paging
	own, given := append(paging.parameters(), text("tenant", &tenant)), url.Values{}
	for _, p := range own {
		given[p.name] = selection[p.name]
		selection.Del(p.name)
	}
	if err := cmp.Or(own.decode(given.Encode()), paging.normalise()); err != nil {
		return nil, err
	}
	return x.Operations.Rows(x.ctx, x.r.PathValue("context")+"/"+x.r.PathValue("name"), cmp.Or(tenant, domain.DefaultTenant), selection, paging)
}
