package saga

import (
	"slices"

	"github.com/troupe/troupe/internal/model"
)

// Outline is the runtime's view of sagas and projections that have passed
// [Check], for the documents that describe a service. Of a projection it has only
// the latest revision.
func Outline(sagas []*Saga, projections []AnyProjection) (outlines []model.Subscription) {
	for _, s := range sagas {
		outline := s.outline()
		for _, contract := range s.calls {
			outline.Calls = append(outline.Calls, contract.String())
		}
		outlines = append(outlines, outline)
	}
	for _, declared := range projections {
		p := declared.erased()
		supersedes := func(other AnyProjection) bool {
			return other.erased().hop() == p.hop() && other.erased().revision > p.revision
		}
		if !slices.ContainsFunc(projections, supersedes) {
			outline := p.outline()
			outline.Row, outline.Published = p.row.Type, p.published
			outlines = append(outlines, outline)
		}
	}
	return outlines
}

func (s *subscription) outline() model.Subscription {
	outline := model.Subscription{Context: s.context, Name: s.name, Revision: s.revision}
	for _, r := range s.reactions {
		outline.Events = append(outline.Events, r.kind.String()+"."+r.event.Name)
	}
	return outline
}
