package partition

import "github.com/troupe/troupe/domain"

// resident is an aggregate that its owner knows of, with the jobs that wait for it.
type resident struct {
	ref  domain.Ref
	kind *kind
	// image is zero until loaded. It points to home, which saves a cache miss,
	// unless that was left to users' code that did not return.
	image   *image
	home    image
	waiting jobQueue
	// blocked says that a fetch, a barrier or a catch-up is under way, whose end
	// will advance the resident.
	blocked bool
	// decided is the lane's sequence number of the last decision on the image.
	decided uint64
	// touched is the position of the latest record of another writer that is
	// known to concern the aggregate. A fetch from before it is out of date.
	touched uint64

	// The rest is the cache's.
	size, index int
	used        bool // since the clock's hand last passed
	key         key
}

// forgetLookups voids what the store said of the waiting jobs' request ids.
func (r *resident) forgetLookups() {
	for j := range r.waiting.all {
		j.lookedUp, j.first = false, nil
	}
}

func (r *resident) loaded() bool { return r.image.state != nil }

func (r *resident) unload() { *r.image = image{} }

// disown is unload for an image that another goroutine may still be changing.
func (r *resident) disown() { r.image = new(image) }

func (r *resident) idle(settled uint64) bool {
	return r.waiting.empty() && !r.blocked && r.decided <= settled
}
