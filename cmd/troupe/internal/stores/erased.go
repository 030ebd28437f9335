package stores

import (
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/core/aggregate"
	scrubber "github.com/troupe/troupe/internal/erasure/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// erasures is what a walk has seen of its aggregate's.
type erasures struct {
	// intact is the position of the first record that is not erased, and covered that of the first erasing commit after it.
	intact, covered uint64
	deleted         bool
}

func isTombstone(r *store.Record) bool {
	return slices.ContainsFunc(r.Events, func(event store.Event) bool { return event.Name == model.ErasedEvent })
}

// checkErased checks one record by itself.
func (v *verifier) checkErased(r *store.Record) {
	if r.Erased {
		v.report.Erased++
	}
	switch {
	case r.Erased && r.Digest != 0:
		v.faultf(r.Head.Position, "the record is erased, and still has the digest of its command")
	case isTombstone(r) && (!r.Erased || len(r.Events) > 1 || len(r.Reply) > 0):
		v.faultf(r.Head.Position, "the tombstone is not marked as erased, or holds more than its one event")
	}
}

// checkAfterErasures checks a record against the erasures before it.
func (v *verifier) checkAfterErasures(w *walk, r *store.Record) {
	if w.deleted && len(r.Events) > 0 {
		v.faultf(r.Head.Position, "%s has a commit after its deletion", w.ref)
	}
	if erasure, is := aggregate.ErasureOf(r); is {
		if w.deleted = w.deleted || erasure.Deleted; w.intact != 0 && w.covered == 0 {
			w.covered = r.Head.Position
		}
	} else if !r.Erased && w.intact == 0 {
		w.intact = r.Head.Position
	}
}

// checkScrubbed sees that a record which an erasure covers is intact only while that is under way.
// It reads the record again after the job, since a running service may have completed that meanwhile.
func (v *verifier) checkScrubbed(ctx context.Context, w *walk) error {
	if w.covered == 0 {
		return nil
	}
	cells, err := v.store.Get(ctx, []string{scrubber.JobKey(progress.Subject(w.ref))})
	if err != nil {
		return err
	}
	job, err := scrubber.DecodeJob(cells[0])
	if err != nil {
		return err
	}
	if job.Stage != domain.StageComplete || job.Position < w.covered {
		v.report.Unscrubbed++
		return nil
	}
	records, err := readLog(ctx, v.store, v.partition, w.intact-1, w.intact)
	if err == nil && !records[0].Erased {
		v.faultf(w.intact, "the erasure of %s counts as complete, and this record is not erased", w.ref)
	}
	return err
}
