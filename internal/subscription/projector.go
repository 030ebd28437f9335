package subscription

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// maxParts bounds the partitions in one batch.
const maxParts = 32

// projector applies one projection's commits to its rows. It joins the work of
// all the node's partitions into batches, so they never race each other for a row.
//
// A batch is stored with one swap, of its rows and of each partition's progress
// as it is after exactly the commits that were applied. If another node changed
// one of the rows first, the same commits are applied again to what it wrote.
type projector struct {
	*subscription // at the edition that it builds
	rows          *model.Codec
	engine        *Engine
	view          *view
	drafter       drafter
	parts         *actor.Batcher[*part]
}

func newProjector(v *view, p *spec.Projection, at edition) (*projector, error) {
	pr := &projector{subscription: &subscription{&p.Subscription, at}, rows: &p.Row, engine: v.engine, view: v}
	if p.Tables == nil {
		pr.drafter = pr.draftRows
		return pr, nil
	}
	database, err := p.Tables(v.engine.config.Store)
	pr.drafter = (&tables{pr, database}).draft
	return pr, err
}

// drafter applies each track's commits up to the first that fails, and notes how
// far it came. It may stop sooner, unless whole is set.
type drafter func(ctx context.Context, guard *sentry, batch []*work, whole bool) (draft, error)

// draft is what a batch has changed, before it is stored: see [store.Transaction].
type draft interface {
	Commit(ctx context.Context, progress store.Swap) error
	Rollback()
}

// part is one session's share of a batch. The session saves nothing else meanwhile.
type part struct {
	session *session
	work    []*work
	// progress is the session's swap once it has been told the results, its fence first.
	progress []store.Cell
}

// work is the commits that one track had waiting, and what came of them.
type work struct {
	track   *track
	commits []*store.Record
	applied int
	failed  *failure // of the commit after those applied
}

// project is the work of the batcher.
func (pr *projector) project(batch []*part) {
	ctx, cancel := context.WithTimeout(pr.engine.tasks.Context(), time.Minute)
	defer cancel()
	// An ended session's commits may be here again, in its successor's part.
	parts := slices.DeleteFunc(slices.Clone(batch), func(p *part) bool { return p.session.ctx.Err() != nil })
	stored, err := pr.store(ctx, parts)
	for _, p := range batch {
		s, outcome := p.session, err
		if err == nil && !slices.Contains(stored, p) {
			outcome = store.ErrConflict
		}
		s.later(func() { s.projected(p, outcome) })
	}
}

// store returns the parts whose commits it has stored.
func (pr *projector) store(ctx context.Context, parts []*part) ([]*part, error) {
	changes, err := pr.run(ctx, parts, false)
	if err != nil {
		return nil, err
	}
	count := len(parts)
	parts = slices.DeleteFunc(parts, func(p *part) bool { return !p.settle(ctx) })
	for stale, pause := len(parts) < count, time.Millisecond; ; stale, pause = true, min(2*pause, 100*time.Millisecond) {
		if stale {
			changes.Rollback()
			if changes, parts, err = pr.rerun(ctx, parts); err != nil {
				return nil, err
			}
		}
		var progress []store.Cell
		for _, p := range parts {
			progress = append(progress, p.progress...)
		}
		err := changes.Commit(ctx, store.Swap{Cells: progress})
		if changes.Rollback(); !errors.Is(err, store.ErrConflict) {
			return parts, err
		}
		if !actor.Sleep(ctx, rand.N(pause)) { //nolint:gosec // jitter
			return nil, ctx.Err()
		}
	}
}

// settle tells the session what came of its commits, and takes the progress that
// follows. It reports false if the session has ended.
func (p *part) settle(ctx context.Context) bool {
	live, err := actor.Ask(ctx, p.session.self, func(r *runner) bool {
		if r.session != p.session {
			return false
		}
		for _, w := range p.work {
			r.session.attempted(w.track, w.applied, w.failed)
			w.commits = w.commits[:w.applied]
			// The cause may be that another node has applied the commit, which the fence will show.
			r.session.dirty = r.session.dirty || w.failed != nil
		}
		p.progress = r.session.swap()
		return true
	})
	return live && err == nil
}

// rerun applies again what the sessions count as applied, to the rows as they are
// now. It leaves out each part that another node has overtaken, or that now fails.
func (pr *projector) rerun(ctx context.Context, parts []*part) (draft, []*part, error) {
	keys := make([]string, len(parts))
	for i, p := range parts {
		keys[i] = p.session.cells
	}
	fences, err := pr.engine.config.Store.Get(ctx, keys)
	if err != nil {
		return nil, nil, err
	}
	var current []*part
	for i, p := range parts {
		if p.progress == nil || p.progress[0].Revision == fences[i].Revision {
			current = append(current, p)
		}
	}
	for {
		changes, err := pr.run(ctx, current, true)
		count := len(current)
		current = slices.DeleteFunc(current, func(p *part) bool {
			return slices.ContainsFunc(p.work, func(w *work) bool { return w.failed != nil })
		})
		if err != nil || len(current) == count {
			return changes, current, err
		}
		changes.Rollback()
	}
}

func (pr *projector) run(ctx context.Context, parts []*part, whole bool) (draft, error) {
	var batch []*work
	for _, p := range parts {
		batch = append(batch, p.work...)
	}
	return pr.draft(ctx, batch, whole)
}

// gather returns the session's commits that can be attempted now, or nil.
func (s *session) gather() *part {
	p := &part{session: s}
	for _, t := range s.tracks {
		if t.pause != nil || len(t.queue) == 0 {
			continue
		}
		w := &work{track: t, commits: make([]*store.Record, len(t.queue))}
		for i, q := range t.queue {
			w.commits[i] = q.commit
		}
		p.work = append(p.work, w)
	}
	if p.work == nil {
		return nil
	}
	return p
}

// projected ends a session's part in a batch.
func (s *session) projected(p *part, err error) {
	if err != nil {
		s.endSession(err)
		return
	}
	for _, w := range p.work {
		for _, commit := range w.commits {
			s.engine.endWait(s.consumer, commit, nil)
		}
	}
	s.saved()
}
