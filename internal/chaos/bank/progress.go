package bank

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Progress is how far the saga, the projection and the timers have come.
type Progress struct {
	// Behind names something that is still to do. It is empty if there is nothing.
	Behind string
	// Resumed lists what was found parked.
	Resumed []domain.Parked
	Rows    map[string]Tally
}

// CatchUp resumes what is parked, as an operator would, and reports the progress.
func CatchUp(ctx context.Context, node *troupe.Node) (progress Progress, err error) {
	parked, err := node.Parked(ctx)
	if err != nil {
		return progress, err
	}
	refs := map[string][]domain.Ref{}
	for _, p := range parked {
		progress.Behind = fmt.Sprintf("%s has parked %s: %s", p.Subscription, p.Ref, p.Reason)
		if !p.Resuming {
			refs[p.Subscription], progress.Resumed = append(refs[p.Subscription], p.Ref), append(progress.Resumed, p)
		}
	}
	for subscription, refs := range refs {
		if err := node.Resume(ctx, subscription, refs...); err != nil && !errors.Is(err, saga.ErrNotParked) {
			return progress, err
		}
	}
	statuses, err := node.Projections(ctx)
	if err != nil {
		return progress, err
	}
	if s := statuses[0]; s.Done < s.Total {
		progress.Behind = fmt.Sprintf("the projection has passed %d of %d records", s.Done, s.Total)
	}
	if progress.Rows, err = rows(ctx, node); err == nil && progress.Behind == "" {
		if unfinished := checkDiaries(ctx, node, progress.Rows); unfinished != nil {
			progress.Behind = unfinished.Error()
		}
	}
	return progress, err
}

func rows(ctx context.Context, node *troupe.Node) (map[string]Tally, error) {
	all := map[string]Tally{}
	for next := (domain.Range{Limit: 1000}); ; {
		page, err := troupe.View(node, tallies).List(ctx, next)
		for _, row := range page.Rows {
			all[row.Key] = row.Value
		}
		if next.After = page.Next; err != nil || page.Next == "" {
			return all, err
		}
	}
}

// checkDiaries names a diary that is not finished. It reads many at once, since a long run leaves thousands.
func checkDiaries(ctx context.Context, node *troupe.Node, rows map[string]Tally) error {
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(64)
	for id, tally := range rows {
		reads.Go(func() error {
			diary, err := troupe.State(ctx, node, diaries, id)
			if err != nil && !errors.Is(err, domain.ErrNotFound) {
				return err
			}
			if d := diary.Value; d.Notes < tally.Notable || d.Timers > 0 {
				return fmt.Errorf("diary %s has %d of %d notes, and %d timers set", id, d.Notes, tally.Notable, d.Timers)
			}
			return nil
		})
	}
	return reads.Wait()
}
