package bank

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Progress is how far the saga, the projections and the timers have come.
type Progress struct {
	// Behind names something that is still to do. It is empty if there is nothing.
	Behind string
	// Resumed lists what was found parked.
	Resumed []domain.Parked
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
	for _, s := range statuses {
		if s.Done < s.Total || s.Rebuilding {
			progress.Behind = fmt.Sprintf("%s has passed %d of %d records (rebuilding: %t)", s.Name, s.Done, s.Total, s.Rebuilding)
		}
	}
	if progress.Behind == "" {
		if unfinished := checkDiaries(ctx, node); unfinished != nil {
			progress.Behind = unfinished.Error()
		}
	}
	return progress, nil
}

// checkDiaries names a diary that is not finished. It reads many at once, since a long run leaves thousands.
func checkDiaries(ctx context.Context, node *troupe.Node) error {
	accounts, err := rows(ctx, node, tallies)
	if err != nil {
		return err
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(64)
	for id, tally := range accounts {
		reads.Go(func() error {
			diary, err := troupe.State(ctx, node, diaries, id)
			if err != nil && !errors.Is(err, domain.ErrNotFound) {
				return err
			}
			// The count alone may mislead, since a failover can leave notes of commits that it lost.
			d := diary.Value
			if len(d.Notes) < tally.Notable || tally.Notable > 0 && !slices.Contains(d.Notes, tally.LastNotable) || d.Timers > 0 {
				return fmt.Errorf("diary %s has %d of %d notes, and %d timers set", id, len(d.Notes), tally.Notable, d.Timers)
			}
			return nil
		})
	}
	return reads.Wait()
}
