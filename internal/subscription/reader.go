package subscription

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// defaultPage and maxPage are numbers of rows.
const defaultPage, maxPage = 100, 1000

// Publishes reports whether the node serves a projection's rows over HTTP.
func (e *Engine) Publishes(context, name string) bool {
	v := e.views[domain.Handled(context, name)]
	return v != nil && v.latest.Published
}

// Row returns the JSON of a projection's row in a tenant, or nil if there is none.
func (e *Engine) Row(ctx context.Context, context, name, tenant, key string) ([]byte, *domain.Error) {
	if err := checkRowKey(key); err != nil {
		return nil, domain.ErrQueryInvalid.Withf("%v", err)
	}
	var row []byte
	refusal := e.readServed(context, name, tenant, func(v *view, prefix string) error {
		before := v.state.Load()
		cells, err := e.config.Store.Get(ctx, []string{prefix + key, v.key()})
		if err != nil {
			return err
		}
		row = cells[0].Value
		return v.note(before, cells[1])
	})
	return row, refusal
}

// Rows returns a page of a projection's rows in a tenant, as JSON.
func (e *Engine) Rows(ctx context.Context, context, name, tenant string, r domain.Range) (page domain.Page[[]byte], refusal *domain.Error) {
	if r.Limit == 0 {
		r.Limit = defaultPage
	}
	if bounds := r.Prefix + "/" + r.After; r.Limit < 0 || r.Limit > maxPage || !utf8.ValidString(bounds) || strings.IndexByte(bounds, 0) >= 0 {
		return page, domain.ErrQueryInvalid.Withf("a page has 1 to %d rows, and its prefix and start are UTF-8 without NUL", maxPage)
	}
	refusal = e.readServed(context, name, tenant, func(v *view, prefix string) error {
		cells, err := listCells(ctx, e.config.Store, prefix+r.Prefix, prefix+r.After, r.Limit+1)
		if err != nil {
			return err
		}
		page = domain.Page[[]byte]{}
		read := store.CellPage{Limit: r.Limit + 1}
		for _, cell := range cells {
			if read.Add(cell); read.Full() { // so this row is left for the next page, which is never empty
				page.Next = page.Rows[len(page.Rows)-1].Key
				break
			}
			page.Rows = append(page.Rows, domain.Row[[]byte]{Key: cell.Key[len(prefix):], Value: cell.Value})
		}
		return v.refresh(ctx)
	})
	return page, refusal
}

// readServed reads the rows of the edition that is served. Read also has the view
// note the cell that names it, from no earlier than the rows. If that has changed, those
// rows may be half removed, and it is called again.
func (e *Engine) readServed(context, name, tenant string, read func(v *view, prefix string) error) *domain.Error {
	v := e.views[domain.Handled(context, name)]
	if v == nil {
		return domain.ErrQueryInvalid.Withf("this node has no projection %s/%s", context, name)
	}
	if err := domain.CheckID(tenant); err != nil {
		return domain.ErrQueryInvalid.Withf("the tenant id %v", err)
	}
	for {
		served := v.served()
		err := read(v, rowsKey(v.at(served), tenant))
		if err != nil {
			return domain.ErrStorageUnavailable.Withf("the store is unavailable").WithCause(err)
		}
		if v.served() == served {
			return nil
		}
	}
}
