package subscription

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
)

// view is a projection as its readers see it, on any node.
type view struct {
	*progress.Declared
	// latest is the revision that says who may read.
	latest *spec.Projection
	// last is the stored view as some read last found it. It is only a guess, which each read checks.
	last atomic.Pointer[storedView]
}

type storedView struct {
	progress.View
	cell store.Cell
	// rows and entries are what the keys of the served rows start with, and those of their indexes.
	rows, entries string
}

func (e *Engine) newView(declared *progress.Declared) *view {
	v := &view{Declared: declared}
	for _, p := range e.config.Projections {
		if p := p.Spec(); e.binding().Stored(deploy.Projection, p.NameAt(0)) == declared.Base && p.Revision == declared.Latest().Revision {
			v.latest = p
		}
	}
	return v
}

func (e *Engine) openView(ctx context.Context, v *view) error {
	opened, err := progress.Enrolment{Stamp: newStamp()}.OpenProjection(ctx, e.forProgress, v.Declared)
	if err == nil {
		_, err = v.note(opened.View)
	}
	if err != nil {
		return fmt.Errorf("projection %s: %w", v.Base, err)
	}
	return nil
}

// note takes in a read of the view's cell.
func (v *view) note(cell store.Cell) (*storedView, error) {
	if last := v.last.Load(); last != nil && progress.Same(last.cell, cell) {
		return last, nil
	}
	decoded, err := v.DecodeView(cell)
	if err != nil {
		return nil, err
	}
	stored := &storedView{View: decoded, cell: cell}
	stored.rows, stored.entries = v.served(stored).Rows(), v.served(stored).Entries()
	v.last.Store(stored)
	return stored, nil
}

func (v *view) served(stored *storedView) progress.Name {
	return progress.Name{Base: v.Base, Edition: stored.Served()}
}

// view returns nil if the node has no projection that has had the name "context/name".
func (e *Engine) view(name string) *view {
	if i, found := slices.BinarySearchFunc(e.views, e.binding().Stored(deploy.Projection, name), func(v *view, name string) int { return strings.Compare(v.Base, name) }); found {
		return e.views[i]
	}
	return nil
}

// Publishes reports whether the node serves a projection's rows over HTTP.
func (e *Engine) Publishes(context, name string) bool {
	v := e.view(context + "/" + name)
	return v != nil && v.latest.Published
}

// checkCurrent refuses a read of rows that nobody keeps up, or that this build would misread.
func (e *Engine) checkCurrent(name string, v *view, stored *storedView) *domain.Error {
	switch binding := e.binding(); {
	case binding.IsRetired(deploy.Projection, v.Base):
		return domain.ErrStale.Withf("the projection %s is retired", name)
	case stored.Stale != "" && stored.IsBuilding():
		return domain.ErrStale.Withf("the projection %s is being rebuilt, since its rows are those of another build", name)
	case stored.Stale != "": // its own words may name another tenant's aggregate
		return domain.ErrStale.Withf("the projection %s waits for a build that can read its next event", name)
	case stored.IsPerOwner() != v.latest.PerOwner:
		return domain.ErrStale.Withf("the rows of %s are another build's, which differs from this one in PerOwner", name)
	case !v.Runs(stored.Edition) && !binding.ReadsRows(v.Base, stored.Variant):
		return domain.ErrStale.Withf("the rows of %s have another build's shape, which this node cannot read", name)
	}
	return nil
}
