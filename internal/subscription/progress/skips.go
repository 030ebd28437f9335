package progress

import (
	"context"
	"fmt"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// SkipEntry is a skip, with the commit that it dropped. It does not name a timer, which only the commit does.
type SkipEntry struct {
	domain.Skip
	Ref     domain.Ref
	Version int64
}

// ReadSkips returns a page of all skips, by tenant, aggregate and version. After is the next of
// the page before, and that is empty on the last.
func ReadSkips(ctx context.Context, from store.Store, after string, limit int) (found []SkipEntry, next string, _ error) {
	asked := store.Range{Prefix: skipSpace, After: skipSpace + after, Limit: limit + 1}
	pages, err := from.Cells(ctx, []store.Range{asked})
	if err != nil {
		return nil, "", err
	}
	cells := pages[0]
	if !asked.IsLast(cells) { // the last one is left for the next page, so that it is never empty
		cells = cells[:max(len(cells)-1, 1)]
		next = strings.TrimPrefix(cells[len(cells)-1].Key, skipSpace)
	}
	for _, cell := range cells {
		skip, err := decode[storedSkip](cell)
		if err != nil {
			return nil, "", err
		}
		parts := strings.Split(strings.TrimPrefix(cell.Key, skipSpace), "/") // as in refPart
		if len(parts) < 3 {
			return nil, "", fmt.Errorf("%w: the key %q names no aggregate", store.ErrDamaged, cell.Key)
		}
		context, name, _ := strings.Cut(parts[1], ".")
		found = append(found, SkipEntry{skip.Skip, domain.Ref{Kind: domain.Kind{Context: context, Name: name}, Tenant: parts[0], ID: parts[2]}, skip.Version})
	}
	return found, next, nil
}
