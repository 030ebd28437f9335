package subscription

import (
	"slices"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
)

// Outline describes sagas and projections that have passed [Check], for a service's documents. It includes only the
// latest revision of a projection.
func Outline(sagas []*saga.Saga, projections []saga.AnyProjection) (outlines []model.Subscription) {
	for _, s := range sagas {
		outline := outlineOf(&s.Spec().Subscription)
		for _, contract := range s.Spec().Calls {
			outline.Calls = append(outline.Calls, contract.String())
		}
		outlines = append(outlines, outline)
	}
	for _, projection := range projections {
		p := projection.Spec()
		supersedes := func(other saga.AnyProjection) bool {
			return other.Spec().Hop() == p.Hop() && other.Spec().Revision > p.Revision
		}
		if !slices.ContainsFunc(projections, supersedes) {
			outline := outlineOf(&p.Subscription)
			outline.Row, outline.Published, outline.Indexes = p.Row.Type, p.Published, p.Indexes
			outline.Restricted, outline.Shared, outline.PerOwner = len(p.Readers) > 0, p.Shared, p.PerOwner
			outlines = append(outlines, outline)
		}
	}
	return outlines
}

func outlineOf(s *spec.Subscription) model.Subscription {
	outline := model.Subscription{Context: s.Context, Name: s.Name, Revision: s.Revision}
	for _, r := range s.Reactions {
		outline.Events = append(outline.Events, r.Kind.String()+"."+r.Event.Name)
	}
	return outline
}

// Declared describes them for the store's declarations, with every revision.
func Declared(sagas []*saga.Saga, projections []saga.AnyProjection) (all []declarations.Subscription) {
	add := func(s *spec.Subscription) *declarations.Subscription {
		declared := declarations.Subscription{Name: s.NameAt(0), Revision: s.Revision}
		for _, r := range s.Reactions {
			event := r.Kind.String() + "." + r.Event.FirstName
			if declared.Events = append(declared.Events, event); r.GivesUp {
				declared.GivesUp = append(declared.GivesUp, event)
			}
		}
		all = append(all, declared)
		return &all[len(all)-1]
	}
	for _, s := range sagas {
		add(&s.Spec().Subscription).Calls = s.Spec().Calls
	}
	for _, projection := range projections {
		if p := projection.Spec(); p.Tables == nil {
			declared := add(&p.Subscription)
			declared.Row, declared.PerOwner, declared.Indexes = declarations.ShapeOf(p.Row.Type), p.PerOwner, p.IndexIDs()
			var events []*model.Lineage
			for _, r := range p.Reactions {
				events = append(events, r.Event)
			}
			declared.Marks = declarations.MarksOf(events)
		} else {
			add(&p.Subscription)
		}
	}
	return all
}
