package saga

import (
	"errors"
	"slices"

	"github.com/troupe/troupe/domain"
)

// ReadableBy returns the projection with its rows kept to the principals that a rule admits.
// If it has several, all must admit.
func (p *Projection[R]) ReadableBy(access domain.Access) *Projection[R] {
	guarded := *p
	guarded.spec.Readers = append(slices.Clip(p.spec.Readers), access)
	if access == nil {
		guarded.spec.Faults = append(slices.Clip(p.spec.Faults), errors.New("its access rule is nil"))
	}
	return &guarded
}

// Shared returns the projection with all its rows open to principals that are confined to an
// owner. Without that or [Projection.PerOwner], they get [domain.ErrForbidden].
func (p *Projection[R]) Shared() *Projection[R] {
	shared := *p
	shared.spec.Shared = true
	return shared.checkOpening()
}

// PerOwner returns the projection with rows of its own for each owner, as it has for each tenant. A function
// gets the rows of the owner of the commit's aggregate, and a confined principal reads only its own.
//
// Any other reader gets all rows. To it a key is the owner, escaped by [net/url.PathEscape], a slash,
// and the function's key. Adding or removing PerOwner rebuilds the projection.
func (p *Projection[R]) PerOwner() *Projection[R] {
	parted := *p
	parted.spec.PerOwner = true
	return parted.checkOpening()
}

func (p *Projection[R]) checkOpening() *Projection[R] {
	if p.spec.Shared && p.spec.PerOwner {
		p.spec.Faults = append(slices.Clip(p.spec.Faults), errors.New("it is either Shared or PerOwner, not both"))
	}
	return p
}
