package operations

import (
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store"
)

// Aggregates implements [admin.Operations]. No store has an index by kind, so it reads the logs backward.
func (n *Node) Aggregates(ctx context.Context, kind domain.Kind, tenant string, paging admin.Paging) (page admin.Page[admin.Changed], _ error) {
	if err := n.checkKind(kind); err != nil {
		return page, err
	}
	if !n.searches.Acquire(0) {
		return page, errSearching()
	}
	defer n.searches.Release(0)
	logs, err := newRewind(ctx, n.config.Store, paging.After)
	if err != nil {
		return page, err
	}
	stored, seen := n.binding().StoredRef(kind.Ref("")).Kind, map[domain.Ref]bool{}
	deadline := time.Now().Add(listTime)
	for read := 0; len(page.Items) < paging.Limit && (read == 0 || time.Now().Before(deadline)); read++ {
		record, err := logs.next(ctx)
		if err != nil || record == nil {
			return page, err
		}
		if record.Ref.Kind != stored || tenant != "" && record.Ref.Tenant != tenant || len(record.Events) == 0 || seen[record.Ref] {
			continue
		}
		seen[record.Ref] = true
		if paging.After != "" { // an earlier page may have had it
			later, err := n.nextVersion(ctx, record.Ref, record.Head.Position, record.Version+1)
			if err != nil {
				return page, err
			}
			if later != nil {
				continue
			}
		}
		page.Items = append(page.Items, n.changed(record))
	}
	page.Next = logs.cursor()
	return page, nil
}

// listTime is how long one page of aggregates is looked for.
const listTime = 2 * time.Second

func (n *Node) changed(commit *store.Record) admin.Changed {
	shown := n.binding().ShownRecord(commit)
	return admin.Changed{Ref: shown.Ref, Version: shown.Version, Time: time.UnixMilli(shown.Time).UTC(), Command: shown.Command}
}
