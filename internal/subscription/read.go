package subscription

import (
	"context"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// maxBytesByKeys bounds the answer to a read by keys, which has no next page.
const maxBytesByKeys = 16 << 20

// Read answers any read of a projection's rows, with their JSON, as of one moment and in one call to the store.
// Reader says who reads, and in which tenant. A read by keys gets the rows that exist, once each and in the order of the keys.
func (e *Engine) Read(ctx context.Context, context, name string, reader *message.Command, r query.Read) (page domain.Page[[]byte], _ *domain.Error) {
	name = context + "/" + name
	v, l, refusal := e.admitRead(name, reader, r)
	if refusal != nil {
		return page, refusal
	}
	// The view's cell is read with the rows. If it names another edition than the one that was guessed, that one is read.
	for stored := v.last.Load(); ; {
		guessed := stored
		found, cell, err := l.fetch(ctx, e.forReaders, guessed)
		if err == nil {
			stored, err = v.note(cell)
		}
		if err != nil {
			return page, domain.ErrStorageUnavailable.Withf("the store is unavailable").WithCause(err)
		}
		if stored.rows != guessed.rows {
			continue
		}
		if refusal := e.checkCurrent(name, v, stored); refusal != nil {
			return page, refusal
		}
		if l.index != nil && !stored.Indexes.Keeps(l.index.ID()) {
			return page, errIndexLacking(name, l.index, stored)
		}
		if l.Keys != nil && sizeOf(found) > maxBytesByKeys {
			return page, domain.ErrQueryInvalid.Withf("the rows take more than %d bytes; ask for fewer keys", maxBytesByKeys)
		}
		return found, nil
	}
}

func sizeOf(page domain.Page[[]byte]) (bytes int) {
	for _, row := range page.Rows {
		bytes += len(row.Value)
	}
	return bytes
}

// Audience refuses a read as [Engine.Read] does before it asks the store. Otherwise it
// returns the owner that the read is confined to, or "" if it gets what the service itself would.
func (e *Engine) Audience(context, name string, reader *message.Command, r query.Read) (owner string, _ *domain.Error) {
	v, _, refusal := e.admitRead(context+"/"+name, reader, r)
	if refusal != nil || v.latest.Shared {
		return "", refusal
	}
	return reader.Owner(), nil
}

func (e *Engine) admitRead(name string, reader *message.Command, r query.Read) (v *view, l lookup, _ *domain.Error) {
	if v = e.view(name); v == nil {
		return v, l, domain.ErrQueryInvalid.Withf("this node has no projection %s", name)
	}
	if err := domain.CheckID(reader.Ref.Tenant); err != nil {
		return v, l, domain.ErrQueryInvalid.Withf("the tenant id %v", err)
	}
	owner, refusal := v.scope(name, reader)
	if refusal != nil {
		return v, l, refusal
	}
	l, err := v.plan(name, reader, owner, r)
	if err != nil {
		return v, l, domain.ErrQueryInvalid.Withf("%v", err)
	}
	return v, l, nil
}

func errIndexLacking(name string, index *query.Index, stored *storedView) *domain.Error {
	if stored.Next.Indexes.Keeps(index.ID()) {
		return domain.ErrStale.Withf("the index %s of %s is being built", index.Name, name)
	}
	return domain.ErrStale.Withf("the index %s of %s is not built, since the build that runs the projection lacks it or has it in another form", index.Name, name)
}

// lookup is a valid read, in terms of cells.
type lookup struct {
	query.Read
	viewKey string
	// scope is what the keys of all cells that the reader may see start with, within an edition.
	scope string
	// index is nil if rows are read, and scan is not used if they are read by their keys.
	index *query.Index
	scan  query.Scan
}

// plan checks a read. Owner is the prefix of the rows that the reader is confined to, if any.
func (v *view) plan(name string, reader *message.Command, owner string, r query.Read) (l lookup, err error) {
	l = lookup{Read: r, viewKey: v.ViewKey(), scope: reader.Ref.Tenant + "/" + owner}
	if err := r.Check(); err != nil {
		return l, err
	}
	for _, key := range r.Keys {
		if err := v.checkKey(reader, key); err != nil {
			return l, err
		}
	}
	if r.Index == "" {
		l.scan = query.ScanKeys(&r)
		return l, nil
	}
	if l.index = v.latest.Index(r.Index); l.index == nil {
		return l, fmt.Errorf("in this node's build, %s has no index %.80q; it has %v", name, r.Index, v.latest.IndexIDs())
	}
	l.scope = reader.Ref.Tenant + "/" + progress.IndexPrefix(r.Index, owner)
	l.scan, err = l.index.Scan(&r, v.Base+"/"+l.scope)
	return l, err
}

// fetch reads from the edition that a view serves, and returns the view's cell as of the same moment.
func (l *lookup) fetch(ctx context.Context, in store.Store, from *storedView) (domain.Page[[]byte], store.Cell, error) {
	switch {
	case l.Keys != nil:
		return l.get(ctx, in, from.rows+l.scope)
	case l.index != nil:
		return l.list(ctx, in, from.entries+l.scope)
	}
	return l.list(ctx, in, from.rows+l.scope)
}

func (l *lookup) get(ctx context.Context, in store.Store, prefix string) (page domain.Page[[]byte], viewCell store.Cell, _ error) {
	keys, asked := append(make([]string, 0, 1+len(l.Keys)), l.viewKey), map[string]bool{}
	for _, key := range l.Keys {
		if !asked[key] {
			keys, asked[key] = append(keys, prefix+key), true
		}
	}
	cells, err := in.Get(ctx, keys)
	if err != nil {
		return page, viewCell, err
	}
	for _, cell := range cells[1:] {
		if cell.Value != nil {
			page.Rows = append(page.Rows, domain.Row[[]byte]{Key: cell.Key[len(prefix):], Value: progress.RowJSON(cell.Value)})
		}
	}
	return page, cells[0], nil
}

func (l *lookup) list(ctx context.Context, in store.Store, prefix string) (page domain.Page[[]byte], viewCell store.Cell, _ error) {
	asked := store.Range{Prefix: prefix + l.scan.Prefix, After: prefix + l.scan.After, Descending: l.Descending, Limit: l.PageSize() + 1}
	if l.scan.Before != "" {
		asked.Before = prefix + l.scan.Before
	}
	listed, err := in.Cells(ctx, []store.Range{{Prefix: l.viewKey, Limit: 1}, asked})
	if err != nil {
		return page, viewCell, err
	}
	if len(listed[0]) > 0 && listed[0][0].Key == l.viewKey {
		viewCell = listed[0][0]
	}
	cells := listed[1]
	if !asked.IsLast(cells) { // leave the last row for the next page, so that it is never empty
		cells = cells[:len(cells)-1]
		if page.Next = cells[len(cells)-1].Key[len(prefix):]; l.index != nil {
			page.Next = l.scan.Cursor(page.Next)
		}
	}
	for _, cell := range cells {
		key := cell.Key[len(prefix):]
		if l.index != nil {
			key = l.index.RowKey(key)
		}
		page.Rows = append(page.Rows, domain.Row[[]byte]{Key: key, Value: progress.RowJSON(cell.Value)})
	}
	return page, viewCell, nil
}
