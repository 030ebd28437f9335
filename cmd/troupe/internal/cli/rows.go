package cli

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/troupe/troupe/remote/admin"
)

type rowsCommand struct {
	Projection string   `arg:"" help:"The projection, such as sales/sold."`
	Where      []string `arg:"" optional:"" name:"condition" sep:"none" help:"Conditions on the index's fields, such as price.gte=10. The operators are eq, gt, gte, lt, lte and prefix."`
	Index      string   `help:"Read in the order of this index, and not of the keys."`
	Prefix     string   `help:"Without an index, only the rows whose keys start with this."`
	Descending bool     `help:"Read from the end."`
	Tenant     string   `help:"Their tenant, unless that is the default one."`
	limit
	adminPort
}

func (*rowsCommand) Help() string {
	return `Examples:

	troupe rows sales/sold --prefix 85
	troupe rows billing/invoices --index by-payer payer.eq=ann amount.gte=100`
}

func (c *rowsCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	selection := url.Values{}
	for _, condition := range c.Where {
		name, value, ok := strings.Cut(condition, "=")
		if !ok || !strings.Contains(name, ".") {
			return usageError{fmt.Errorf("%q is no condition, such as price.gte=10", condition)}
		}
		selection.Add(name, value)
	}
	for name, value := range map[string]string{"index": c.Index, "prefix": c.Prefix} {
		if value != "" {
			selection.Set(name, value)
		}
	}
	if c.Descending {
		selection.Set("order", "desc")
	}
	fetch := func(paging admin.Paging) (admin.Page[admin.Row], error) {
		return client.Rows(ctx, c.Projection, c.Tenant, selection, paging)
	}
	return listPages(t, c.limit, fetch, func(rows []admin.Row) {
		list(t, rows, []any{"KEY", "ROW"}, func(row admin.Row) []any { return []any{row.Key, string(row.Value)} })
	})
}
