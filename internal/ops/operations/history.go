package operations

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/store"
)

// History implements [admin.Operations].
func (n *Node) History(ctx context.Context, ref domain.Ref, paging admin.Paging) (page admin.Page[admin.Record], err error) {
	after, err := strconv.ParseUint(cmp.Or(paging.After, "0"), 10, 62)
	if err != nil {
		return page, errBadCursor()
	}
	if err := n.checkKind(ref.Kind); err != nil {
		return page, err
	}
	history, err := n.load(ctx, store.Query{Ref: ref, After: after, Limit: paging.Limit})
	switch {
	case err != nil:
		return page, err
	case after == 0 && len(history.Records) == 0:
		return page, errNoRecord(ref)
	case history.More:
		page.Next = strconv.FormatUint(history.Records[len(history.Records)-1].Head.Position, 10)
	}
	page.Items, err = n.describe(ctx, history.Records)
	return page, err
}

// RecentHistory implements [admin.Operations].
func (n *Node) RecentHistory(ctx context.Context, ref domain.Ref, version int64, paging admin.Paging) (page admin.Page[admin.Record], err error) {
	if err := n.checkKind(ref.Kind); err != nil {
		return page, err
	}
	end := uint64(math.MaxInt64)
	if paging.After != "" {
		if end, err = strconv.ParseUint(paging.After, 10, 62); err != nil {
			return page, errBadCursor()
		}
	} else if version > 0 {
		commit, err := n.findVersion(ctx, ref, version)
		if err != nil {
			return page, err
		}
		end = commit.Head.Position
	}
	records, rest, err := n.lastRecords(ctx, ref, end, paging.Limit)
	switch {
	case err != nil:
		return page, err
	case paging.After == "" && len(records) == 0:
		return page, errNoRecord(ref)
	case rest > 0:
		page.Next = strconv.FormatUint(rest, 10)
	}
	page.Items, err = n.describe(ctx, records)
	slices.Reverse(page.Items)
	return page, err
}

// lastRecords returns an aggregate's last records up to the position end, in log order, and the
// position up to which it has others. A store reads them only forward, so it bisects for the place to start.
func (n *Node) lastRecords(ctx context.Context, ref domain.Ref, end uint64, limit int) (records []store.Record, rest uint64, _ error) {
	// From before low, there are too many records for the page.
	var low, after uint64
	for size := 0; low < end && len(records) < limit && size <= store.PageBytes; after = low + (end-low)/2 {
		room := limit - len(records)
		history, err := n.load(ctx, store.Query{Ref: ref, After: after, Limit: room + 1})
		if err != nil {
			return nil, 0, err
		}
		read := history.Records
		end = min(end, history.Head.Position)
		reachesEnd := !history.More || read[len(read)-1].Head.Position >= end
		read = slices.DeleteFunc(read, func(r store.Record) bool { return r.Head.Position > end })
		if reachesEnd && len(read) <= room {
			records, end = append(read, records...), after
			for i := range read {
				size += read[i].Size()
			}
		} else {
			low = read[0].Head.Position
		}
		if low == end && end > 0 && len(records) == 0 { // the record there is so large that it fills a page
			low--
		}
	}
	return records, end, nil
}

// findVersion bisects an aggregate's records for a commit.
func (n *Node) findVersion(ctx context.Context, ref domain.Ref, version int64) (*store.Record, error) {
	history, err := n.load(ctx, store.Query{Ref: ref})
	// The commit lies after low, and at high at the latest.
	for low, high := uint64(0), history.Head.Position; low < high && err == nil; {
		middle := low + (high-low)/2
		var commit *store.Record
		switch commit, err = n.nextVersion(ctx, n.binding().StoredRef(ref), middle, 1); {
		case commit == nil || commit.Version > version:
			high = middle
		case commit.Version < version:
			low = commit.Head.Position
		default:
			return commit, nil
		}
	}
	return nil, cmp.Or[error](err, domain.ErrNotFound.Withf("%s has no version %d", named(ref), version))
}

// nextVersion returns an aggregate's first commit beyond a position that has at least some version, or nil.
func (n *Node) nextVersion(ctx context.Context, stored domain.Ref, after uint64, least int64) (*store.Record, error) {
	query := store.Query{Partition: store.PartitionOf(stored, n.config.Store.Info().Partitions), Ref: stored, After: after, Limit: firstStep}
	for record, err := range store.Records(ctx, n.config.Store, query) {
		if err != nil || len(record.Events) > 0 && record.Version >= least {
			return record, err
		}
	}
	return nil, ctx.Err()
}

// describe takes some records of one aggregate, in log order.
func (n *Node) describe(ctx context.Context, stored []store.Record) (records []admin.Record, err error) {
	if refusal := n.config.Host.Mask(ctx, stored); refusal != nil {
		return nil, refusal
	}
	var commits []domain.Commit
	for i := range stored {
		record, err := n.recordOf(&stored[i])
		if err != nil {
			return nil, err
		}
		if records = append(records, record); record.Outcome == admin.Committed {
			commits = append(commits, domain.Commit{Ref: stored[i].Ref, Version: record.Version, Events: convert(record.Events, func(e admin.Event) domain.StoredEvent { return domain.StoredEvent(e) })})
		}
	}
	err = n.config.Subscriptions.AddSkips(ctx, commits)
	for i := range records {
		if records[i].Outcome == admin.Committed {
			records[i].Skips, commits = commits[0].Skips, commits[1:]
		}
	}
	return records, err
}

func (n *Node) load(ctx context.Context, query store.Query) (store.History, error) {
	query.Partition, query.Ref = n.partitionOf(query.Ref), n.binding().StoredRef(query.Ref)
	histories, err := n.config.Store.Load(ctx, []store.Query{query})
	if err != nil {
		return store.History{}, err
	}
	return histories[0], nil
}

func (n *Node) recordOf(stored *store.Record) (admin.Record, error) {
	commit, err := aggregate.CommitOf(n.binding().ShownRecord(stored))
	record := admin.Record{
		Ref: commit.Ref, Outcome: admin.Unchanged, Version: commit.Version, Time: commit.Time,
		Command: commit.Command, CommandID: commit.CommandID, RequestID: commit.RequestID, Origin: commit.Origin,
		Events: convert(commit.Events, func(event domain.StoredEvent) admin.Event { return admin.Event(event) }),
	}
	switch {
	case len(stored.Events) > 0:
		record.Outcome = admin.Committed
	case len(stored.Rejection) > 0:
		record.Outcome, record.Rejection = admin.Rejected, new(domain.Error)
		err = errors.Join(err, strictjson.Unmarshal(stored.Rejection, record.Rejection))
		record.Rejection.RetryAfter = 0 // a stored rejection is final
		record.Rejection = n.binding().ErrorFor(record.Ref.Kind, record.Rejection)
	}
	return record, err
}
