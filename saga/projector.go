package saga

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/store"
)

const (
	// maxParts bounds the partitions in one batch.
	maxParts = 32
	// maxGuesses is how often a batch is run on guesses before it is run carefully.
	maxGuesses = 3
)

// projector applies one projection's commits to its rows. It joins the work of
// all the node's partitions into batches, so they never race each other for a row.
//
// A batch is stored with one swap, of its rows and of each partition's progress
// as it is after exactly the commits that were applied. If another node changed
// one of the rows first, the same commits are applied again to what it wrote.
type projector struct {
	*projection
	engine *Engine
	view   *view
	parts  *actor.Batcher[*part]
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

func newProjector(e *Engine, v *view, p *projection) *projector {
	pr := &projector{projection: p, engine: e, view: v}
	pr.parts = actor.NewBatcher(1, maxParts, pr.project)
	return pr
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
	w, err := pr.run(ctx, parts)
	if err != nil {
		return nil, err
	}
	count := len(parts)
	parts = slices.DeleteFunc(parts, func(p *part) bool { return !p.settle(ctx) })
	for stale, pause := len(parts) < count, time.Millisecond; ; stale, pause = true, min(2*pause, 100*time.Millisecond) {
		if stale {
			if w, parts, err = pr.rerun(ctx, parts); err != nil {
				return nil, err
			}
		}
		cells := w.cells()
		for _, p := range parts {
			cells = append(cells, p.progress...)
		}
		if err := w.store.Swap(ctx, cells); !errors.Is(err, store.ErrConflict) {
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
		}
		p.progress = r.session.swap()
		return true
	})
	return live && err == nil
}

// rerun applies again what the sessions count as applied, to the rows as they are
// now. It leaves out each part that another node has overtaken, or that now fails.
func (pr *projector) rerun(ctx context.Context, parts []*part) (*workspace, []*part, error) {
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
		w, err := pr.run(ctx, current)
		count := len(current)
		current = slices.DeleteFunc(current, func(p *part) bool {
			return slices.ContainsFunc(p.work, func(w *work) bool { return w.failed != nil })
		})
		if err != nil || len(current) == count {
			return w, current, err
		}
	}
}

// run applies each track's commits up to the first that fails.
func (pr *projector) run(ctx context.Context, parts []*part) (*workspace, error) {
	w := &workspace{projection: pr.projection, ctx: ctx, store: pr.engine.config.Store, stored: map[string]store.Cell{}}
	for range maxGuesses {
		w.begin(false)
		clean := pr.applyAll(w, parts) && w.close() == nil
		if guessedRight := w.read(w.guessed); guessedRight && clean {
			return w, w.storeErr
		} else if guessedRight {
			break
		}
	}
	w.begin(true)
	pr.applyAll(w, parts)
	return w, w.storeErr
}

func (pr *projector) applyAll(w *workspace, parts []*part) (clean bool) {
	clean = true
	for _, p := range parts {
		for _, work := range p.work {
			for work.applied, work.failed = 0, nil; work.applied < len(work.commits); work.applied++ {
				if err := w.apply(pr.engine.config.Catalog, work.commits[work.applied]); err != nil {
					work.failed, clean = classify(err), false
					break
				}
			}
		}
	}
	return clean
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
