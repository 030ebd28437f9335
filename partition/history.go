package partition

import (
	"bytes"
	"context"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// maxHistoryPage is the most commits that one page has.
const maxHistoryPage = 1000

// History returns up to limit of an aggregate's commits, from a page's Next on.
func (h *Host) History(ctx context.Context, ref domain.Ref, from uint64, limit int) (history domain.History, refusal *domain.Error) {
	read := &Command{Ref: ref}
	if _, refusal := h.prepare(read); refusal != nil {
		return history, refusal
	}
	if limit < 1 || limit > maxHistoryPage {
		return history, domain.ErrQueryInvalid.Withf("a page has 1 to %d commits, not %d", maxHistoryPage, limit)
	}
	size := 0
	refusal = h.scan(ctx, store.Query{Ref: read.Ref, After: from, Limit: limit + 1}, func(record *store.Record) (bool, error) {
		if len(record.Events) == 0 {
			return true, nil
		}
		if len(history.Commits) == limit || size > store.PageBytes {
			history.Next = record.Head.Position - 1
			return false, nil
		}
		commit, err := CommitOf(record)
		history.Commits, size = append(history.Commits, commit), size+record.Size()
		return true, err
	})
	if refusal != nil {
		return domain.History{}, refusal
	}
	return history, nil
}

// CommitOf describes a record to users.
func CommitOf(record *store.Record) (domain.Commit, error) {
	origin, err := DecodeOrigin(record.Origin)
	origin.Wait = nil // it says nothing of the cause, and names a node
	commit := domain.Commit{
		Ref: record.Ref, Version: record.Version, Time: time.UnixMilli(record.Time).UTC(),
		Command: record.Command, CommandID: record.CommandID, RequestID: record.RequestID, Origin: origin,
	}
	for _, event := range record.Events {
		commit.Events = append(commit.Events, domain.StoredEvent{Name: event.Name, Data: bytes.Clone(event.Data)})
	}
	return commit, err
}

// scan shows visit an aggregate's records, in pages of the query's limit, for as
// long as it asks for more. It needs no owner: the store returns only what is synced.
func (h *Host) scan(ctx context.Context, query store.Query, visit func(*store.Record) (more bool, err error)) *domain.Error {
	query.Partition = Of(query.Ref, len(h.owners))
	for record, err := range store.Records(ctx, h.store, query) {
		if ctx.Err() != nil {
			return errGaveUp(ctx)
		}
		if err != nil {
			return h.storageFailure("load", err)
		}
		if more, err := visit(record); err != nil {
			return h.loadFailure(query.Ref, err)
		} else if !more {
			break
		}
	}
	return nil
}
