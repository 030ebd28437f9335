package partition

import "github.com/troupe/troupe/domain"

// resident is an aggregate that its owner knows of, with the jobs that wait for it.
type resident struct {
	ref     domain.Ref
	kind    *kind
	image   *image // nil until loaded
	waiting jobQueue
	// blocked says that a fetch, a barrier or a catch-up is under way, whose end
	// will advance the resident.
	blocked bool
	// decided is the lane's sequence number of the last decision on the image.
	decided uint64
	// touched is the position of the latest record of another writer that is
	// known to concern the aggregate. A fetch from before it is out of date.
	touched uint64

	size       int // as counted in the cache
	prev, next *resident
}

// forgetLookups voids what the store said of the waiting jobs' request ids.
func (r *resident) forgetLookups() {
	for _, j := range r.waiting.all() {
		j.lookedUp, j.first = false, nil
	}
}

func (r *resident) unload() {
	r.image = nil
	r.forgetLookups()
}

// cache holds one owner's residents, and evicts the least recently used beyond
// its budget. It is the owner's alone, so it needs no lock, and knows which
// residents must stay: a general cache could evict uncommitted state.
type cache struct {
	budget, size int
	residents    map[domain.Ref]*resident
	ring         resident // sentinel; ring.next is the most recently used
}

func newCache(budget int) *cache {
	c := &cache{budget: budget, residents: map[domain.Ref]*resident{}}
	c.ring.prev, c.ring.next = &c.ring, &c.ring
	return c
}

// admit returns the aggregate's resident, new if need be, as the most recently used.
func (c *cache) admit(ref domain.Ref, k *kind) *resident {
	r := c.residents[ref]
	if r == nil {
		r = &resident{ref: ref, kind: k}
		c.residents[ref] = r
	} else {
		r.unlink()
	}
	r.prev, r.next = &c.ring, c.ring.next
	r.prev.next, r.next.prev = r, r
	return r
}

// update recounts a resident that has changed, then evicts down to the budget.
// Decisions up to settled are no longer waiting for the store.
func (c *cache) update(changed *resident, settled uint64) {
	size := imageOverhead
	if changed.image != nil {
		size = changed.image.size()
	}
	c.size += size - changed.size
	changed.size = size
	if changed.image == nil && changed.idle(settled) {
		c.evict(changed)
	}
	// The most recent always stays, or an aggregate beyond the budget would be
	// loaded for each command.
	for r := c.ring.prev; c.size > c.budget && r != c.ring.next; {
		newer := r.prev
		if r.idle(settled) {
			c.evict(r)
		}
		r = newer
	}
}

func (c *cache) evict(r *resident) {
	r.unlink()
	delete(c.residents, r.ref)
	c.size -= r.size
}

func (c *cache) holds(r *resident) bool { return c.residents[r.ref] == r }

func (r *resident) idle(settled uint64) bool {
	return r.waiting.empty() && !r.blocked && r.decided <= settled
}

func (r *resident) unlink() { r.prev.next, r.next.prev = r.next, r.prev }
