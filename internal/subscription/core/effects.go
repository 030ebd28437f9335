package core

import (
	"log/slog"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// Effect is something for the shell to do. It is a [Call], or a pointer to one of the
// types in this file. One that has results goes back to [Core.Done] exactly once.
type Effect interface{ done() }

// awaited is embedded in an effect that has results.
type awaited struct{ then func() }

func (a *awaited) await(then func()) { a.then = then }

func (a *awaited) done() { a.then() }

// notice is embedded in an effect that has none.
type notice struct{}

func (notice) done() {}

// Attempt runs a saga's handlers for a commit, or fires a timer.
type Attempt struct {
	Subscription *Subscription
	// Filter says which events it must handle. The core may have a later one by the time that it runs.
	Filter    *Filter
	Partition int
	// Commit is, for a timer, the stand-in of [progress.Timer.Commit].
	Commit      *store.Record
	Generations progress.Generations
	// Skipped is as in [progress.HeldTimer].
	Skipped bool
	// GiveUp, if set, has the saga give up on that event.
	GiveUp *GiveUp

	// Failure is the result, and nil for a success.
	Failure *Failure
	// Bases holds what the outcomes of its calls to its own service rest on.
	Bases []Basis
	// MayGiveUp is set, with no reason yet, if the saga can give up on the event that has failed instead of parking.
	MayGiveUp *GiveUp

	track *track
	began time.Time
}

func (a *Attempt) done() { a.track.lane.scheduler.returned(a) }

// Basis is a head that must stay in the log for a call's outcome to hold. Within one partition and
// epoch the log has lost nothing, so checking the latest such head checks the earlier ones too.
type Basis struct {
	store.Mark
	Epoch uint64
}

// Cancel ends the context of the attempts that are running in a partition.
type Cancel struct {
	notice
	Partition int
}

// Probe asks whether a context that sagas call seems to take calls.
type Probe struct {
	awaited
	Context string
	// Up is the result.
	Up bool
}

// Settled tells a waiting client that a subscription has handled a commit, or has parked it
// if Err is set. It is emitted only once that is stored.
type Settled struct {
	notice
	Subscription *Subscription
	Commit       *store.Record
	Err          *domain.Error
}

// Log is a line for the node's log. The same message may come many times a second.
type Log struct {
	notice
	Level   slog.Level
	Message string
	// Subscription is empty if it concerns them all.
	Subscription string
	Attributes   []any
	// Each says that it is about one aggregate, so lines with the same message are not repeats.
	Each bool
}

// Project applies commits to an edition of a projection, in order, and stores the rows
// together with the swap that [Project.Settle] returns. It must attempt the first commit, if
// there is one. It stops at the first that fails, and may stop sooner to keep the batch short.
type Project struct {
	awaited
	Subscription *Subscription
	// Filter is as for an [Attempt].
	Filter  *Filter
	Name    progress.Name
	Commits []*store.Record
	// Progress is the edition's cell. A read of rows is valid only if it finds this cell unchanged.
	Progress store.Cell
	// Rows is for the shell to keep rows in. It lasts as long as no other node can have changed them.
	Rows *RowCache

	// Err is the result: the store's error, if the batch was not stored or may not have been.
	Err error

	batch *batch
}

// Settle returns the progress to store if the first commits are applied and, unless failure is nil,
// the next has failed. It changes nothing of the core, so it may be called on any goroutine.
func (p *Project) Settle(now time.Time, applied int, failure *Failure) store.Swap {
	return p.batch.settle(now, applied, failure)
}

// RowCache holds the values of rows by their cells' keys, with nil for a row that is absent.
type RowCache struct {
	Values map[string][]byte
	// Bytes is about what they take, and Largest the size of the largest row so far.
	Bytes, Largest int
}
