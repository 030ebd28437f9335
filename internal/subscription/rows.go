package subscription

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// defaultPage and maxPage are numbers of rows.
const defaultPage, maxPage = 100, 1000

// view is a projection as its readers see it, on any node.
type view struct {
	*progress.Declared
	// latest is the revision that says who may read.
	latest *spec.Projection
	// last is the stored view as some read last found it. It is only a guess, which each read checks.
	last atomic.Pointer[storedView]
}

type storedView struct {
	progress.View
	cell store.Cell
	rows string // what the keys of the served rows start with
}

func (e *Engine) newView(declared *progress.Declared) *view {
	v := &view{Declared: declared}
	for _, p := range e.config.Projections {
		if p := p.Spec(); e.binding().Stored(deploy.Projection, p.NameAt(0)) == declared.Base && p.Revision == declared.Latest().Revision {
			v.latest = p
		}
	}
	return v
}

func (e *Engine) openView(ctx context.Context, v *view) error {
	opened, err := progress.Enrolment{Stamp: newStamp()}.OpenProjection(ctx, e.forProgress, v.Declared)
	if err == nil {
		_, err = v.note(opened.View)
	}
	if err != nil {
		return fmt.Errorf("projection %s: %w", v.Base, err)
	}
	return nil
}

// note takes in a read of the view's cell.
func (v *view) note(cell store.Cell) (*storedView, error) {
	if last := v.last.Load(); last != nil && progress.Same(last.cell, cell) {
		return last, nil
	}
	decoded, err := v.DecodeView(cell)
	if err != nil {
		return nil, err
	}
	stored := &storedView{View: decoded, cell: cell}
	stored.rows = v.served(stored).Rows()
	v.last.Store(stored)
	return stored, nil
}

func (v *view) served(stored *storedView) progress.Name {
	return progress.Name{Base: v.Base, Edition: stored.Served()}
}

// view returns nil if the node has no projection that has had the name "context/name".
func (e *Engine) view(name string) *view {
	if i, found := slices.BinarySearchFunc(e.views, e.binding().Stored(deploy.Projection, name), func(v *view, name string) int { return strings.Compare(v.Base, name) }); found {
		return e.views[i]
	}
	return nil
}

// Publishes reports whether the node serves a projection's rows over HTTP.
func (e *Engine) Publishes(context, name string) bool {
	v := e.view(context + "/" + name)
	return v != nil && v.latest.Published
}

// Row returns the JSON of a projection's row in a tenant, or nil if there is none. Reader says who reads, and in which tenant.
func (e *Engine) Row(ctx context.Context, context, name string, reader *message.Command, key string) (row []byte, _ *domain.Error) {
	if err := e.view(context+"/"+name).checkKey(reader, key); err != nil {
		return nil, domain.ErrQueryInvalid.Withf("%v", err)
	}
	refusal := e.readServed(context+"/"+name, reader, func(viewKey, prefix string) (store.Cell, error) {
		cells, err := e.forReaders.Get(ctx, []string{viewKey, prefix + key})
		if err != nil {
			return store.Cell{}, err
		}
		row = cells[1].Value
		return cells[0], nil
	})
	return row, refusal
}

// Rows returns a page of a projection's rows in a tenant, as JSON.
func (e *Engine) Rows(ctx context.Context, context, name string, reader *message.Command, r domain.Range) (page domain.Page[[]byte], refusal *domain.Error) {
	if r.Limit == 0 {
		r.Limit = defaultPage
	}
	if bounds := r.Prefix + "/" + r.After; r.Limit < 0 || r.Limit > maxPage || !utf8.ValidString(bounds) || strings.IndexByte(bounds, 0) >= 0 {
		return page, domain.ErrQueryInvalid.Withf("a page has 1 to %d rows, and its prefix and start are UTF-8 without NUL", maxPage)
	}
	refusal = e.readServed(context+"/"+name, reader, func(viewKey, prefix string) (viewCell store.Cell, _ error) {
		asked := store.Range{Prefix: prefix + r.Prefix, After: prefix + r.After, Limit: r.Limit + 1}
		listed, err := e.forReaders.Cells(ctx, []store.Range{{Prefix: viewKey, Limit: 1}, asked})
		if err != nil {
			return viewCell, err
		}
		cells := listed[1]
		if page = (domain.Page[[]byte]{}); !asked.IsLast(cells) { // leave the last row for the next page, so that it is never empty
			cells = cells[:len(cells)-1]
			page.Next = cells[len(cells)-1].Key[len(prefix):]
		}
		for _, cell := range cells {
			page.Rows = append(page.Rows, domain.Row[[]byte]{Key: cell.Key[len(prefix):], Value: cell.Value})
		}
		if len(listed[0]) > 0 && listed[0][0].Key == viewKey {
			viewCell = listed[0][0]
		}
		return viewCell, nil
	})
	return page, refusal
}

// readServed reads the rows of the edition that is served. Read returns the view's cell as of the
// same moment as the rows. If that names another edition, read is called again for that one.
func (e *Engine) readServed(name string, reader *message.Command, read func(viewKey, prefix string) (store.Cell, error)) *domain.Error {
	v := e.view(name)
	if v == nil {
		return domain.ErrQueryInvalid.Withf("this node has no projection %s", name)
	}
	tenant := reader.Ref.Tenant
	if err := domain.CheckID(tenant); err != nil {
		return domain.ErrQueryInvalid.Withf("the tenant id %v", err)
	}
	scope, refusal := v.scope(name, reader)
	if refusal != nil {
		return refusal
	}
	for stored := v.last.Load(); ; {
		guessed := stored.rows
		cell, err := read(v.ViewKey(), guessed+tenant+"/"+scope)
		if err == nil {
			stored, err = v.note(cell)
		}
		if err != nil {
			return domain.ErrStorageUnavailable.Withf("the store is unavailable").WithCause(err)
		}
		if stored.rows == guessed {
			return e.checkCurrent(name, v, stored)
		}
	}
}

// checkCurrent refuses a read of rows that nobody keeps up, or that this build would misread.
func (e *Engine) checkCurrent(name string, v *view, stored *storedView) *domain.Error {
	switch binding := e.binding(); {
	case binding.IsRetired(deploy.Projection, v.Base):
		return domain.ErrStale.Withf("the projection %s is retired", name)
	case stored.Stale != "" && stored.IsBuilding():
		return domain.ErrStale.Withf("the projection %s is being rebuilt, since its rows are those of another build", name)
	case stored.Stale != "": // its own words may name another tenant's aggregate
		return domain.ErrStale.Withf("the projection %s waits for a build that can read its next event", name)
	case stored.IsPerOwner() != v.latest.PerOwner:
		return domain.ErrStale.Withf("the rows of %s are another build's, which differs from this one in PerOwner", name)
	case !v.Runs(stored.Edition) && !binding.ReadsRows(v.Base, stored.Variant):
		return domain.ErrStale.Withf("the rows of %s have another build's shape, which this node cannot read", name)
	}
	return nil
}
