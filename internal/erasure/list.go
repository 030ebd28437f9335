package erasure

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/erasure/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// List returns a page of the latest erasures of all subjects, by tenant. After is the next of the page before, and that is empty on the last.
//
// People save the list to erase again after a restore, so it has every acknowledged erasure. One is first only in
// the log, then has a notice, and then a job. Those are read in that order, so none slips between them.
func (s *Scrubber) List(ctx context.Context, after string, limit int) (all []domain.ErasureStatus, next string, _ error) {
	ledger, err := s.ledger(ctx)
	if err != nil || !ledger.Erasing {
		return nil, "", err
	}
	unnoticed, err := s.unnoticed(ctx)
	if err != nil {
		return nil, "", err
	}
	ranges := []store.Range{
		{Prefix: progress.NoticeSpace, After: progress.NoticeSpace + after, Limit: limit},
		{Prefix: core.JobSpace, After: core.JobSpace + after, Limit: limit},
	}
	pages, err := s.config.Store.Cells(ctx, ranges)
	if err != nil {
		return nil, "", err
	}
	for i, cells := range pages { // the page ends where the first of them does
		if !ranges[i].IsLast(cells) {
			if last := strings.TrimPrefix(cells[len(cells)-1].Key, ranges[i].Prefix); next == "" || last < next {
				next = last
			}
		}
	}

	jobs := map[string]core.Job{}
	for _, cell := range pages[1] {
		if jobs[strings.TrimPrefix(cell.Key, core.JobSpace)], err = core.DecodeJob(cell); err != nil {
			return nil, "", err
		}
	}
	var notices []progress.Notice
	for _, cell := range pages[0] {
		notice, err := progress.DecodeNotice(cell)
		if err != nil {
			return nil, "", err
		}
		notices = append(notices, notice)
	}
	for _, notice := range append(notices, unnoticed...) {
		jobs[notice.Subject.Key()] = jobs[notice.Subject.Key()].Under(notice, ledger)
	}

	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(jobs)), func(key string) bool { return key <= after || next != "" && key > next })
	if len(keys) > limit {
		keys, next = keys[:limit], keys[limit-1]
	}
	for _, key := range keys {
		all = append(all, s.describe(jobs[key], ledger))
	}
	return all, next, nil
}

// unnoticed returns the erasures that the subscriptions have not come to yet. Its cost follows their lag.
func (s *Scrubber) unnoticed(ctx context.Context) (notices []progress.Notice, _ error) {
	standings, err := progress.ReadStandings(ctx, s.config.Store, []progress.Name{{Base: progress.Erasures}})
	if err != nil {
		return nil, err
	}
	heads, err := s.config.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	var spans []store.Span
	for partition, lane := range standings[0].Lanes {
		spans = append(spans, store.Span{Partition: partition, After: lane.Head.Position, Limit: page})
	}
	for {
		spans = slices.DeleteFunc(spans, func(span store.Span) bool { return span.After >= heads[span.Partition].Position })
		if len(spans) == 0 {
			return notices, nil
		}
		tails, err := s.config.Store.Tails(ctx, spans)
		if err != nil {
			return nil, err
		}
		for i, tail := range tails {
			if len(tail.Records) == 0 && tail.Head.Position <= spans[i].After { // a failover has lost the rest
				heads[spans[i].Partition] = tail.Head
			}
			for j := range tail.Records {
				if notice, is := progress.NoticeOf(&tail.Records[j]); is {
					notices = append(notices, notice)
				}
				spans[i].After = tail.Records[j].Head.Position
			}
		}
	}
}
