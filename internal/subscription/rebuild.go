package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Rebuild has the rows of the projection "context/name" built anew from the whole
// log, beside those that are served. It returns once that wish is stored.
func (e *Engine) Rebuild(ctx context.Context, name string) error {
	context, own, _ := strings.Cut(name, "/")
	v := e.views[domain.Handled(context, own)]
	if v == nil {
		return domain.ErrNotFound.Withf("this node has no projection %.200q", name)
	}
	if v.latest.Tables != nil {
		return domain.ErrRefused.Withf("%s writes the service's own tables; empty or replace them, and declare it at a higher revision", name)
	}
	err := v.refresh(ctx)
	for ; err == nil; err = v.refresh(ctx) {
		switch known := v.state.Load(); {
		case known.Revision > v.latest.Revision:
			return domain.ErrRefused.Withf("revision %d of %s is served, which this node lacks", known.Revision, name)
		case v.goal(known) != known.served():
			return domain.ErrRefused.Withf("%s is being rebuilt already", name)
		default:
			if err := v.change(ctx, known, viewState{Revision: known.Revision, Rebuild: known.Rebuild, Rebuilding: true}); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	}
	return err
}

// tend serves each goal once it has caught up, and then removes the editions
// before it. Any number of nodes may do so at once.
func (v *view) tend(ctx context.Context) {
	var b build
	for {
		if err := v.advance(ctx, &b); err != nil {
			if !actor.Sleep(ctx, v.engine.config.Policy.SaveInterval/4) {
				return
			}
			continue
		}
		select {
		case <-v.changed:
		case <-ctx.Done():
			return
		}
	}
}

// build is how far a goal has come. Its first catch-up may end far behind the
// log, so a second follows it.
type build struct {
	goal     edition
	catchUps int
	heads    []store.Head // that the current one must pass
}

var errNotYet = errors.New("not yet")

// advance does what can be done now, and fails unless that was all.
func (v *view) advance(ctx context.Context, b *build) (err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := v.mend(ctx); err != nil {
		return err
	}
	if err := v.staff(ctx); err != nil {
		return err
	}
	known := v.state.Load()
	goal := v.goal(known)
	if !known.served().before(goal) {
		return v.sweep(ctx, *known)
	}
	if b.goal != goal {
		*b = build{goal: goal}
	}
	for ; b.catchUps < 2; b.catchUps, b.heads = b.catchUps+1, nil {
		if b.heads == nil {
			if b.heads, err = v.engine.config.Store.Heads(ctx); err != nil {
				return err
			}
		}
		if done, total, err := v.measure(ctx, goal, b.heads); err != nil || done < total {
			return cmp.Or(err, errNotYet)
		}
	}
	return v.serve(ctx, known, goal)
}

// mend stores the view's cell if a restore has taken it away, or if it does not say yet that tables are being written.
func (v *view) mend(ctx context.Context) error {
	known := v.state.Load()
	mended := *known
	mended.Tables = known.Tables || v.latest.Tables != nil && known.Revision < v.latest.Revision
	if known.cell != 0 && mended == *known {
		return nil
	}
	return v.change(ctx, known, mended)
}

// serve waits for an operator while aggregates are parked, since the old rows may
// be better than the new ones then.
func (v *view) serve(ctx context.Context, known *viewState, goal edition) error {
	e := v.engine
	for partition := range e.partitions {
		checkpoint := progressKey(v.at(goal), partition)
		if parked, err := listCells(ctx, e.config.Store, checkpoint, checkpoint, 1); err != nil || len(parked) > 0 {
			return cmp.Or(err, errNotYet)
		}
	}
	err := v.change(ctx, known, v.serving(goal))
	if err == nil {
		e.config.Logger.Info("a projection has caught up, and is served", "projection", v.at(goal).String())
	}
	return err
}

// sweep removes the editions before the one that is served. Their checkpoints go
// first, which fences out whoever still writes their rows. Each removal also swaps
// the view's cell, since a restore may have brought back an edition to be served.
func (v *view) sweep(ctx context.Context, known viewState) error {
	in := v.engine.config.Store
	for _, space := range []string{progressSpace, rowSpace} {
		all, served := space+v.String()+"@", space+v.at(known.served()).key()
		for after := ""; ; {
			cells, err := listCells(ctx, in, all, after, cellPage)
			if cells = slices.DeleteFunc(cells, func(cell store.Cell) bool { return cell.Key >= served }); err == nil && len(cells) == 0 {
				break
			}
			for i, cell := range cells {
				cells[i], after = newCell(cell.Key, nil, store.AnyRevision), cell.Key
			}
			if err = cmp.Or(err, ctx.Err()); err == nil {
				fence := newCell(v.key(), known, known.cell)
				fence.Was = fence.Value
				err = cmp.Or(store.SwapOne(ctx, in, store.Swap{Cells: append(cells, fence)}), v.refresh(ctx))
				known.cell++
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Projections reports on each of the node's projections, in the order of their names.
func (e *Engine) Projections(ctx context.Context) ([]domain.ProjectionStatus, error) {
	heads, err := e.config.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	var all []domain.ProjectionStatus
	for _, v := range e.views {
		status := domain.ProjectionStatus{Name: v.String(), Latest: v.latest.Revision}
		for known := (*viewState)(nil); known != v.state.Load(); {
			known = v.state.Load()
			status.Served, status.Rebuilding = known.Revision, known.served().before(v.goal(known))
			if status.Done, status.Total, err = v.measure(ctx, v.goal(known), heads); err != nil {
				return nil, fmt.Errorf("projection %s: %w", status.Name, err)
			}
		}
		all = append(all, status)
	}
	slices.SortFunc(all, func(a, b domain.ProjectionStatus) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// measure compares an edition's checkpoints with the given heads. It refreshes the view too.
func (v *view) measure(ctx context.Context, at edition, heads []store.Head) (done, total uint64, _ error) {
	keys := make([]string, len(heads))
	for partition := range heads {
		keys[partition] = progressKey(v.at(at), partition)
	}
	checkpoints, err := v.engine.checkpoints(ctx, keys)
	if err != nil {
		return 0, 0, err
	}
	for partition, head := range heads {
		done, total = done+min(checkpoints[partition], head.Position), total+head.Position
	}
	return done, total, v.refresh(ctx)
}
