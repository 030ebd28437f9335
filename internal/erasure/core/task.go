package core

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// task is a job in memory, with the cells that it was read from.
type task struct {
	Job
	cell, notice store.Cell
	findings
}

// findings are those of one turn.
type findings struct {
	waits []domain.ErasureWait
	// page is nil if the turn has read no records for the job.
	page *page
	// changed says that something was removed, and needed that a saga has yet to use an entry of its journal.
	changed, needed bool
	// refused says that what the job was read under no longer holds, and rests that it can do no more in this round.
	refused, rests bool
}

// newTask returns nil if neither cell is readable, since nothing then says what to erase.
func newTask(noticeCell, cell store.Cell, ledger *declarations.Ledger) *task {
	job, _ := DecodeJob(cell) // an unreadable one begins again
	notice, err := progress.DecodeNotice(noticeCell)
	if err != nil {
		notice = job.Notice
	}
	if notice.Subject == (progress.Subject{}) {
		return nil
	}
	return &task{Job: job.Under(notice, ledger), cell: cell, notice: noticeCell}
}

func (t *task) isNew() bool { return !bytes.Equal(t.cell.Value, encode(&t.Job)) }

// isUnsaved holds for a pass that has changed something too, so that the next one follows a save.
func (t *task) isUnsaved() bool {
	return !t.refused && (t.changed || t.Stage == domain.StageComplete || t.isNew())
}

func (t *task) lacksHeads() bool {
	return t.Subject.IsTenant() && t.Heads == nil && t.Stage != domain.StageComplete
}

func (t *task) mayWork() bool { return !t.refused && !t.lacksHeads() && len(t.waits) == 0 }

func (t *task) waitFor(kind, name, format string, args ...any) {
	t.waits = append(t.waits, domain.ErasureWait{Kind: kind, Name: name, Why: fmt.Sprintf(format, args...)})
}

// noteDeletions waits for the first of the tenant's aggregates that was not deleted.
func (t *task) noteDeletions(all []Deletion) {
	i := slices.IndexFunc(all, func(d Deletion) bool { return d.Err != nil && progress.TenantOf(d.Ref) == t.Subject })
	if i >= 0 {
		t.waitFor("aggregate", all[i].Ref.String(), "could not be deleted: %s", all[i].Err.Code)
	}
}

// advance moves the job on by what the turn has found.
func (t *task) advance(control *control, members []string) {
	if t.refused || t.lacksHeads() {
		return
	}
	switch t.Stage {
	case domain.StageClosing, domain.StageSealing, domain.StageNodes:
		if t.Barrier == 0 {
			t.Barrier = control.barrier.Number + 1
		}
		for _, node := range members {
			if control.passed[node] < t.Barrier {
				t.waitFor("node", node, "has yet to confirm")
			}
		}
	default:
	}
	t.WaitsFor, t.rests = t.waits, len(t.waits) > 0 || t.Stage == domain.StageComplete
	switch {
	case t.rests:
	case t.needed:
		t.phase = phase{Stage: domain.StageSagas}
	case slices.Contains(passes, t.Stage):
		t.advancePass()
	case !t.changed:
		t.proceed()
	}
}

func (t *task) advancePass() {
	if t.Changed = t.Changed || t.changed; t.page == nil {
		return
	}
	switch t.Partition, t.After, t.Done = t.page.partition, t.page.after, t.page.done; {
	case !t.page.last:
	case t.Stage == domain.StageChecking && t.Changed:
		t.phase = phase{Stage: domain.StageProjections}
	default:
		t.proceed()
	}
}
