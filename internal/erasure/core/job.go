package core

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// JobSpace is what the keys of all jobs start with.
const JobSpace = "erasure/"

// stages are those of a tenant. An aggregate begins at [domain.StageSagas]. Draining comes
// twice, so that what the sagas' last calls have caused is handled too.
var stages = []domain.ErasureStage{
	domain.StageClosing, domain.StageDraining, domain.StageDraining, domain.StageSealing, domain.StageDeleting,
	domain.StageSagas, domain.StageScrubbing, domain.StageProjections, domain.StageNodes, domain.StageChecking, domain.StagePurging, domain.StageComplete,
}

// Job is the latest erasure of a subject. It stays in the store when it is complete.
type Job struct {
	// Notice is the latest that the job has taken in. For a tenant, Time stays that of the request.
	progress.Notice
	// Stamp differs with each write, so that no two writes have the same value.
	Stamp uint64 `json:"stamp"`
	// Marks is the [declarations.Marks.ID] that a forgotten aggregate is scrubbed with.
	Marks     uint64 `json:"marks,omitzero"`
	Completed int64  `json:"completed,omitzero"`
	phase
}

// phase is the part of a job that begins anew with each stage.
type phase struct {
	Stage domain.ErasureStage `json:"stage"`
	// Again says that the stage has just been passed once.
	Again bool `json:"again,omitzero"`
	// Barrier is the number of the barrier that the nodes must pass.
	Barrier uint64 `json:"barrier,omitzero"`
	// Heads are those of all logs when a tenant's stage began, each a position and a token.
	Heads [][2]uint64 `json:"heads,omitempty"`
	// A pass has read the records up to the position After: the aggregate's, or for a tenant all in Partition and the logs before it.
	Partition int    `json:"partition,omitzero"`
	After     uint64 `json:"after,omitzero"`
	Done      uint64 `json:"done,omitzero"`
	// Changed says that it has found something to remove.
	Changed  bool                 `json:"changed,omitzero"`
	WaitsFor []domain.ErasureWait `json:"waitsFor,omitempty"`
}

// JobKey is the key of a subject's job.
func JobKey(subject progress.Subject) string { return JobSpace + subject.Key() }

// DecodeJob returns the zero job for a cell that does not exist.
func DecodeJob(cell store.Cell) (job Job, err error) {
	if cell.Value == nil {
		return job, nil
	}
	if err = json.Unmarshal(cell.Value, &job); err == nil && !slices.Contains(stages, job.Stage) {
		err = fmt.Errorf("there is no stage %.80q", job.Stage)
	}
	if err != nil {
		return Job{}, fmt.Errorf("%w: the cell %q: %w", store.ErrDamaged, cell.Key, err)
	}
	return job, nil
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // numbers, and text that was checked
	return data
}

// Under returns the job that is called for by a notice and by today's marks.
func (j Job) Under(notice progress.Notice, ledger *declarations.Ledger) Job {
	switch {
	case j.Stage == "" && notice.Subject.IsTenant():
		return Job{Notice: notice, phase: phase{Stage: domain.StageClosing}}
	case notice.Subject.IsTenant():
		if notice.Position == 0 || notice.Position == j.Position && notice.Token == j.Token {
			return j
		}
		if j.Position, j.Token = notice.Position, notice.Token; j.hasReached(domain.StageDeleting) {
			j.Completed, j.phase = 0, phase{Stage: domain.StageDeleting}
		}
		return j
	case notice.Position < j.Position: // the subscriptions are behind whoever has begun the job
		notice = j.Notice
	}
	next := Job{Notice: notice, phase: phase{Stage: domain.StageSagas}}
	if !notice.Deleted {
		next.Marks = ledger.Marks(notice.Subject.Kind).ID
	}
	if next.Notice == j.Notice && next.Marks == j.Marks {
		return j
	}
	return next
}

func (j *Job) hasReached(stage domain.ErasureStage) bool {
	return slices.Index(stages, j.Stage) >= slices.Index(stages, stage)
}

// proceed begins the next stage.
func (j *Job) proceed() {
	i := slices.Index(stages, j.Stage) + 1
	if j.Again {
		i++
	}
	j.phase = phase{Stage: stages[i], Again: stages[i] == j.Stage}
}

// restsOn returns the erasing commit, or the heads at which a tenant's stage began.
func (j *Job) restsOn(partitions int) []store.Mark {
	if !j.Subject.IsTenant() {
		return []store.Mark{j.Commit(partitions)}
	}
	marks := make([]store.Mark, len(j.Heads))
	for partition, head := range j.Heads {
		marks[partition] = store.Mark{Partition: partition, Head: store.Head{Position: head[0], Token: head[1]}}
	}
	return marks
}

// Status describes the job, under stored names.
func (j *Job) Status() domain.ErasureStatus {
	s := domain.ErasureStatus{
		ErasureRequest: domain.ErasureRequest{Action: domain.ActionForget, Ref: domain.Ref(j.Subject), RequestID: j.RequestID},
		Version:        j.Version, Stage: j.Stage, WaitsFor: j.WaitsFor, Requested: time.UnixMilli(j.Time).UTC(),
	}
	if j.Subject.IsTenant() {
		s.Action = domain.ActionDeleteTenant
	} else if j.Deleted {
		s.Action = domain.ActionDelete
	}
	if j.Stage == domain.StageComplete {
		s.Completed = time.UnixMilli(j.Completed).UTC()
	}
	if slices.Contains(passes, j.Stage) {
		s.Done, s.Total = j.Done, uint64(max(j.Version-1, 0))
		for _, head := range j.Heads {
			s.Total += head[0]
		}
	}
	return s
}

// Begin stores the job that a notice calls for, unless that is there, and returns it. Only a tenant's
// needs this. For an aggregate it spares the wait for the subscriptions.
func Begin(ctx context.Context, in store.Store, notice progress.Notice, ledger *declarations.Ledger, stamp uint64) (Job, error) {
	for {
		cells, err := in.Get(ctx, []string{JobKey(notice.Subject), notice.Key()})
		if err != nil {
			return Job{}, err
		}
		stored, _ := DecodeJob(cells[0]) // an unreadable one begins again
		job := stored.Under(notice, ledger)
		if job.Stage == stored.Stage && job.Notice == stored.Notice {
			return job, nil
		}
		job.Stamp = stamp
		swap := store.Swap{Cells: []store.Cell{progress.Replace(cells[0], encode(&job)), keep(cells[1], job.Notice)}, RestsOn: job.restsOn(in.Info().Partitions)}
		if err = store.SwapOne(ctx, in, swap); !errors.Is(err, store.ErrConflict) || ctx.Err() != nil {
			return job, err
		}
	}
}

// keep returns the write that sees to it that a job has a notice. One that is there stays, since it may be a later one.
func keep(read store.Cell, notice progress.Notice) store.Cell {
	if read.Value != nil {
		return progress.Replace(read, read.Value)
	}
	return progress.Replace(read, notice.Encode())
}
