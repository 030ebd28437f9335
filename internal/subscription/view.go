package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// view is a projection through all its editions. One cell says which edition's
// rows are served. That only ever rises, so that an old node which restarts
// during an upgrade cannot undo it.
type view struct {
	engine *Engine
	// declared holds this node's revisions, and latest the highest of them.
	declared []*spec.Projection
	latest   *spec.Projection
	state    atomic.Pointer[viewState]
	changed  chan struct{}
}

// viewState is the value of that cell.
type viewState struct {
	Revision int `json:"revision"`
	Rebuild  int `json:"rebuild,omitzero"`
	// Rebuilding says that an operator has asked for the next rebuild of that revision.
	Rebuilding bool `json:"rebuilding,omitzero"`
	// Tables says that the revision, or one that is being built, writes the service's own tables, which a copy of the store lacks.
	Tables bool `json:"tables,omitzero"`

	cell uint64 // its revision
}

func (s *viewState) served() edition { return edition{s.Revision, s.Rebuild} }

func (v *view) served() edition { return v.state.Load().served() }

func (v *view) String() string { return v.latest.NameAt(0) }

func (v *view) key() string { return "projection/" + v.String() }

func (v *view) at(e edition) *subscription {
	return named(v.latest.Context, v.latest.Name, e)
}

// serving is the state in which an edition of the latest revision is served.
func (v *view) serving(at edition) viewState {
	return viewState{Revision: at.revision, Rebuild: at.rebuild, Tables: v.latest.Tables != nil}
}

// goal is the edition that this node would have served.
func (v *view) goal(state *viewState) edition {
	switch {
	case state.Revision != v.latest.Revision:
		return edition{revision: v.latest.Revision}
	case state.Rebuilding:
		return edition{state.Revision, state.Rebuild + 1}
	default:
		return state.served()
	}
}

// openViews starts the editions that are served or still to be. A projection that
// is new serves its first one at once.
func (e *Engine) openViews(ctx context.Context) error {
	for _, projection := range e.config.Projections {
		p := projection.Spec()
		if e.views[p.Hop()] == nil {
			e.views[p.Hop()] = &view{engine: e, changed: make(chan struct{}, 1)}
		}
		v := e.views[p.Hop()]
		v.declared = append(v.declared, p)
		v.latest = slices.MaxFunc(v.declared, func(a, b *spec.Projection) int { return cmp.Compare(a.Revision, b.Revision) })
	}
	for _, v := range e.views {
		err := store.SwapOne(ctx, e.config.Store, store.Swap{Cells: []store.Cell{newCell(v.key(), v.serving(edition{revision: v.latest.Revision}), 0)}})
		if err == nil || errors.Is(err, store.ErrConflict) {
			err = v.refresh(ctx)
		}
		if err == nil {
			err = v.staff(ctx)
		}
		if err != nil {
			return fmt.Errorf("projection %s: %w", v, err)
		}
		if served := v.served().revision; served > v.latest.Revision {
			e.config.Logger.Warn("a newer revision of the projection is served, and this node cannot keep it up", "projection", v.String(), "served", served)
		}
	}
	return nil
}

// refresh reads which edition is served.
func (v *view) refresh(ctx context.Context) error {
	before := v.state.Load()
	cells, err := v.engine.config.Store.Get(ctx, []string{v.key()})
	if err != nil {
		return err
	}
	return v.note(before, cells[0])
}

// note takes in the view's cell, unless a later one is known. One that is behind what
// was known before it was read is no old news: the store has been restored.
func (v *view) note(before *viewState, cell store.Cell) error {
	state, err := decodeCell[viewState](cell)
	if err != nil {
		return err
	}
	if cell.Value == nil {
		state = v.serving(edition{revision: v.latest.Revision})
	}
	state.cell = cell.Revision
	for known := v.state.Load(); known == nil || known.cell < state.cell || known == before && *known != state; known = v.state.Load() {
		if v.state.CompareAndSwap(known, &state) {
			select {
			case v.changed <- struct{}{}:
			default:
			}
		}
	}
	return nil
}

// change replaces the view's state on all nodes, if it is still the known one.
func (v *view) change(ctx context.Context, known *viewState, next viewState) error {
	err := store.SwapOne(ctx, v.engine.config.Store, store.Swap{Cells: []store.Cell{newCell(v.key(), next, known.cell), ringDoorbell()}})
	return cmp.Or(v.refresh(ctx), err)
}

// wants reports whether an edition is to be kept up.
func (v *view) wants(state *viewState, e edition) bool {
	return e == state.served() || e == v.goal(state) && state.served().before(e)
}

// staff makes the node run the served edition and the goal, as far as it declares
// their revisions, and no other.
func (v *view) staff(ctx context.Context) error {
	e, state := v.engine, v.state.Load()
	wanted := slices.Compact([]edition{state.served(), v.goal(state)})
	for _, c := range e.consumers() {
		if c.projector != nil && c.projector.view == v {
			if wanted = slices.DeleteFunc(wanted, func(w edition) bool { return w == c.edition }); !v.wants(state, c.edition) {
				e.dismiss(c)
			}
		}
	}
	for _, w := range wanted {
		if i := slices.IndexFunc(v.declared, func(p *spec.Projection) bool { return p.Revision == w.revision }); i >= 0 && v.wants(state, w) {
			if err := v.start(ctx, v.declared[i], w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *view) start(ctx context.Context, p *spec.Projection, at edition) error {
	pr, err := newProjector(v, p, at)
	if err != nil {
		return err
	}
	// An edition that is to replace another starts at the beginning, or it would replace the rows with none.
	if err := enrol(ctx, v.engine.config.Store, pr.subscription, p.FromStart || v.served().before(at)); err != nil {
		return err
	}
	// An edition that was replaced and swept meanwhile has just been enrolled anew.
	if err := v.refresh(ctx); err != nil || at.before(v.served()) {
		return err
	}
	v.engine.hire(&consumer{subscription: pr.subscription, projector: pr})
	return nil
}
