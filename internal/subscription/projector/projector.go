// Package projector runs a projection's functions over a batch of commits, and stores
// what they wrote in one transaction with the projection's progress.
//
// A batch ends at the first commit that fails, and when its time is up. It always
// attempts its first commit, so however slow the functions are, the projection gets on.
package projector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

const (
	// batchTime is how long one run over a batch goes on taking further commits.
	batchTime = 200 * time.Millisecond
	// minPatience is the least time for which a function can be watched.
	minPatience = time.Millisecond
	// storeTimeout bounds each call to the store.
	storeTimeout = 10 * time.Second
)

// React gives a commit's events to a projection's functions, with a scope for [spec.Delivery].
type React func(ctx context.Context, filter *core.Filter, commit *store.Record, scope any) error

// Projector applies batches for one revision of a projection. It is safe for concurrent use.
type Projector struct {
	store    store.Store
	watchdog *actor.Watchdog[*store.Record]
	preparer preparer
}

// preparer applies as many of the commits as fit a batch, and stores nothing. If whole is set, it ignores the batch's limits.
type preparer interface {
	prepare(ctx context.Context, guard *watch, batch *core.Project, commits []*store.Record, whole bool) (draft, error)
}

// draft is what a batch has changed, before it is stored.
type draft struct {
	changes changes // nil if there are none
	applied int
	// failed, if not nil, is the error of the commit after those.
	failed error
}

// changes is the part of a [store.Transaction] that ends it.
type changes interface {
	Commit(ctx context.Context, progress store.Swap) error
	Rollback()
}

// watch keeps a function that never returns from holding up the projection.
type watch = actor.Watch[*store.Record]

// watched makes a call into users' code for one commit.
func watched(w *watch, commit *store.Record, call func() error) error {
	if err := w.Enter(commit); err != nil {
		return fmt.Errorf("the projection's function %w", err)
	}
	err := call()
	w.Leave()
	return err
}

// New returns the projector of a projection. Direct is the node's store, and joined a view of it that
// joins concurrent calls. A timeout of 0 stands for the default.
func New(p *spec.Projection, react React, timeout time.Duration, direct, joined store.Store) (*Projector, error) {
	if p.Tables == nil {
		return &Projector{joined, actor.NewWatchdog[*store.Record](max(cmp.Or(timeout, rowsTimeout), minPatience)), &rows{joined, &p.Row, react, p.PerOwner, p.Indexes}}, nil
	}
	begin, err := p.Tables(direct)
	t := &tables{begin: begin, react: react, timeout: cmp.Or(timeout, statementsTimeout)}
	return &Projector{joined, actor.NewWatchdog[*store.Record](t.timeout + statementsGrace), t}, err
}

// Run carries out a batch, and fills in its result. Classify describes a commit's error.
func (p *Projector) Run(ctx context.Context, batch *core.Project, classify func(error) *core.Failure) {
	d, err := p.prepare(ctx, batch, batch.Commits, false)
	if d.changes != nil {
		defer d.changes.Rollback()
	}
	if batch.Err = cmp.Or(err, ctx.Err()); batch.Err != nil { // a stop may be why a commit failed
		return
	}
	// The progress is written even if nothing was applied. That shows a failure to be the commit's
	// own, and not the database's: otherwise this write fails too, and no attempt is used up.
	progress := batch.Settle(time.Now(), d.applied, classify(d.failed))
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if d.changes != nil {
		batch.Err = d.changes.Commit(ctx, progress)
	} else {
		batch.Err = store.SwapOne(ctx, p.store, progress)
	}
}

// prepare runs the preparer under a watchdog. If a commit's functions do not return, it prepares the commits before that one again.
func (p *Projector) prepare(ctx context.Context, batch *core.Project, commits []*store.Record, whole bool) (draft, error) {
	if len(commits) == 0 {
		return draft{}, nil
	}
	var d draft
	var err error
	culprit, cause := p.watchdog.Run(func(guard *watch) { d, err = p.preparer.prepare(ctx, guard, batch, commits, whole) })
	if cause == nil {
		return d, err
	}
	cause = fmt.Errorf("the projection's function %w", cause)
	if errors.Is(cause, actor.ErrOverdue) {
		cause = spec.UnrecoverableError{Err: cause}
	}
	*batch.Rows = core.RowCache{} // the abandoned goroutine may still use the old cache
	before := commits[:max(slices.Index(commits, culprit), 0)]
	again, err := p.prepare(ctx, batch, before, true)
	again.failed = cmp.Or(again.failed, cause)
	return again, err
}

// clock says whether a run may take another commit.
type clock struct {
	began time.Time
	whole bool
}

func startClock(whole bool) clock { return clock{time.Now(), whole} }

func (c clock) allows(applied int) bool {
	return applied == 0 || c.whole || time.Since(c.began) < batchTime
}
