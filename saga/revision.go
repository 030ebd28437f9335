package saga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/store"
)

// view is a projection through all its revisions. One cell says which revision's
// rows are served. That only ever rises, so that an old node which restarts
// during an upgrade cannot undo it.
type view struct {
	engine *Engine
	latest *projection // of those that this node declares
	served atomic.Int64
}

type servedRevision struct {
	Revision int `json:"revision"`
}

func (v *view) key() string { return "projection/" + v.latest.context + "/" + v.latest.name }

func (v *view) at(revision int) *subscription {
	return &subscription{context: v.latest.context, name: v.latest.name, revision: revision}
}

// addProjections adds a consumer for each revision that is served or still to be.
func (e *Engine) addProjections(ctx context.Context) error {
	latestFirst := slices.SortedFunc(slices.Values(e.config.Projections), func(a, b AnyProjection) int {
		return cmp.Compare(b.erased().revision, a.erased().revision)
	})
	for _, declared := range latestFirst {
		p := declared.erased()
		v := e.views[p.hop()]
		if v == nil {
			v = &view{engine: e, latest: p}
			e.views[p.hop()] = v
			if err := v.open(ctx); err != nil {
				return err
			}
		}
		if served := int(v.served.Load()); p.revision == served || p.revision > served && p == v.latest {
			own := p.subscription
			own.fromStart = own.fromStart || p.revision > served // or it would replace the rows with none
			projector, err := newProjector(e, v, p)
			if err != nil {
				return err
			}
			e.consumers = append(e.consumers, &consumer{subscription: &own, projector: projector})
		} else if p == v.latest {
			e.config.Logger.Warn("a newer revision of the projection is served, and this node cannot keep it up", "projection", p.String(), "served", served)
		}
	}
	return nil
}

// open makes a projection that is new serve its first revision at once.
func (v *view) open(ctx context.Context) error {
	err := v.engine.config.Store.Swap(ctx, []store.Cell{newCell(v.key(), servedRevision{v.latest.revision}, 0)})
	if err == nil || errors.Is(err, store.ErrConflict) {
		_, err = v.refresh(ctx)
	}
	return err
}

// refresh reads which revision is served, and returns that cell.
func (v *view) refresh(ctx context.Context) (store.Cell, error) {
	cells, err := v.engine.config.Store.Get(ctx, []string{v.key()})
	if err != nil {
		return store.Cell{}, err
	}
	_, err = v.note(cells[0])
	return cells[0], err
}

// note takes in the cell that says which revision is served.
func (v *view) note(cell store.Cell) (revision int, err error) {
	var stored servedRevision
	if err := json.Unmarshal(cell.Value, &stored); err != nil {
		return 0, fmt.Errorf("cell %q: %w", cell.Key, err)
	}
	for known := v.served.Load(); known < int64(stored.Revision) && !v.served.CompareAndSwap(known, int64(stored.Revision)); {
		known = v.served.Load()
	}
	return stored.Revision, nil
}

// rebuild serves the latest revision once it has caught up, and then removes the
// older ones. Any number of nodes may do so at once.
func (v *view) rebuild(ctx context.Context) {
	// The first catch-up may end far behind the log, so a second follows it.
	for _, step := range []func(context.Context) error{v.catchUp(), v.catchUp(), v.serveLatest} {
		for v.served.Load() < int64(v.latest.revision) && step(ctx) != nil {
			if !actor.Sleep(ctx, v.engine.config.Policy.SaveInterval/4) {
				return
			}
		}
	}
	for v.sweep(ctx) != nil {
		if !actor.Sleep(ctx, v.engine.config.Policy.ProbeInterval) {
			return
		}
	}
}

// catchUp returns a step that succeeds once the latest revision has passed the
// heads that the step first saw.
func (v *view) catchUp() func(context.Context) error {
	var goal []store.Head
	return func(ctx context.Context) (err error) {
		if goal == nil {
			if goal, err = v.engine.config.Store.Heads(ctx); err != nil {
				return err
			}
		}
		status, err := v.measure(ctx, goal)
		if err == nil && status.Done < status.Total {
			return errNotYet
		}
		return err
	}
}

var errNotYet = errors.New("not yet")

// serveLatest waits for an operator while aggregates are parked, since the old
// rows may be better than the new ones then.
func (v *view) serveLatest(ctx context.Context) error {
	e := v.engine
	for partition := range e.runners {
		checkpoint := progressKey(&v.latest.subscription, partition)
		if parked, err := e.config.Store.Cells(ctx, checkpoint, checkpoint, 1); err != nil || len(parked) > 0 {
			return cmp.Or(err, errNotYet)
		}
	}
	cell, err := v.refresh(ctx)
	if err != nil || v.served.Load() >= int64(v.latest.revision) {
		return err
	}
	if err := e.config.Store.Swap(ctx, []store.Cell{newCell(v.key(), servedRevision{v.latest.revision}, cell.Revision), ringDoorbell()}); err != nil {
		return err
	}
	_, err = v.refresh(ctx)
	e.config.Logger.Info("a projection has caught up, and is served", "projection", v.latest.String())
	return err
}

// sweep removes the revisions before the one that is served. Their checkpoints go
// first, which fences out whoever still writes their rows.
func (v *view) sweep(ctx context.Context) error {
	in := v.engine.config.Store
	for _, space := range []string{progressSpace, rowSpace} {
		all, served := space+v.at(0).key()+"@", space+v.at(int(v.served.Load())).key()
		for after := ""; ; {
			cells, err := in.Cells(ctx, all, after, cellPage)
			if cells = slices.DeleteFunc(cells, func(cell store.Cell) bool { return cell.Key >= served }); err == nil && len(cells) == 0 {
				break
			}
			for i, cell := range cells {
				cells[i], after = newCell(cell.Key, nil, store.AnyRevision), cell.Key
			}
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = in.Swap(ctx, cells)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// ProjectionStatus says how far a projection has come.
type ProjectionStatus struct {
	// Name is "context/name".
	Name string
	// Served is the revision whose rows are read, and Latest the highest that this
	// node declares. While Latest is higher, it is being built.
	Served, Latest int
	// Done is how many of the log's Total records Latest has passed, as last saved.
	Done, Total uint64
}

// Projections reports on each of the node's projections, in the order of their names.
func (e *Engine) Projections(ctx context.Context) ([]ProjectionStatus, error) {
	heads, err := e.config.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	var all []ProjectionStatus
	for _, v := range e.views {
		status, err := v.measure(ctx, heads)
		if err != nil {
			return nil, err
		}
		all = append(all, status)
	}
	slices.SortFunc(all, func(a, b ProjectionStatus) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// measure compares the latest revision's checkpoints with the given heads.
func (v *view) measure(ctx context.Context, heads []store.Head) (ProjectionStatus, error) {
	status := ProjectionStatus{Name: v.at(0).String(), Latest: v.latest.revision}
	keys := make([]string, len(heads), len(heads)+1)
	for partition := range heads {
		keys[partition] = progressKey(&v.latest.subscription, partition)
	}
	cells, err := v.engine.config.Store.Get(ctx, append(keys, v.key()))
	if err != nil {
		return status, err
	}
	for partition, head := range heads {
		stored := newProgress(keys[partition])
		if err := stored.add(cells[partition : partition+1]); err != nil {
			return status, err
		}
		status.Done, status.Total = status.Done+min(stored.checkpoint, head.Position), status.Total+head.Position
	}
	status.Served, err = v.note(cells[len(heads)])
	return status, err
}
