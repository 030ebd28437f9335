package subscription

import (
	"strings"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
)

// The core and the store have stored names. The engine's exported methods take and return those of this build.

func sortOf(revision int) deploy.Sort {
	if revision > 0 {
		return deploy.Projection
	}
	return deploy.Saga
}

func (e *Engine) shown(name progress.Name) progress.Name { return e.filter.Load().Shown(name) }

// shownText is [Engine.shown] for a name as text, with its edition or without. A saga may have taken the
// name of a retired projection, or the other way round.
func (e *Engine) shownText(name string) string {
	base, _, hasEdition := strings.Cut(name, "@")
	b, sort := e.binding(), deploy.Saga
	if hasEdition || b.Has(deploy.Projection, base) && !b.IsRetired(deploy.Projection, base) {
		sort = deploy.Projection
	}
	return b.Shown(sort, base) + name[len(base):]
}

func (e *Engine) showParked(p *domain.Parked) {
	p.Subscription, p.Ref = e.shownText(p.Subscription), e.binding().ShownRef(p.Ref)
}

func (e *Engine) storedRefs(refs []domain.Ref) []domain.Ref {
	stored := make([]domain.Ref, len(refs))
	for i, ref := range refs {
		stored[i] = e.binding().StoredRef(ref)
	}
	return stored
}

// ShownSlot gives a timer's slot, which starts with its first name, the name that it has in this build.
func (e *Engine) ShownSlot(kind domain.Kind, slot string) string {
	first, _, _ := strings.Cut(slot, "/")
	if timer := e.config.Catalog.Timer(kind, first); timer != nil {
		return timer.Name + slot[len(first):]
	}
	return slot
}
