package partition

import "sync/atomic"

const (
	// filterShare is the part of a host's memory that one aggregate's request
	// filter may take. Beyond it, the store is asked about each request id.
	filterShare = 8
	// shelfRatio is how many times the residents' memory a shelf may take.
	shelfRatio = 15
)

// memory is what all the caches of a host hold together.
type memory struct {
	budget int64
	used   atomic.Int64
}

func (m *memory) exceeded() bool { return m.used.Load() > m.budget }

func (m *memory) newImage(k *kind) image { return newImage(k, int(m.budget/filterShare)) }

// cache holds one owner's residents. While the host's memory is exceeded, it
// evicts down to its share, by the clock algorithm, under which a hit writes to
// no other resident. It is the owner's alone, so it needs no lock, and it knows
// which residents must stay: a general cache could evict uncommitted state.
//
// What it evicts goes on its shelf, if that is small. An aggregate is never in both,
// and whatever voids a resident's image must void a shelved one too.
type cache struct {
	memory *memory
	share  int
	byKey  map[key]*resident
	all    []*resident // in no order
	hand   int
	latest *resident
	shelf  shelf
	buffer []byte
	// size is that of the residents, and counted what the host knows of with the shelf's.
	size, counted int
}

func newCache(memory *memory, partitions int) *cache {
	share := int(memory.budget) / partitions
	return &cache{memory: memory, share: share, byKey: map[key]*resident{}, shelf: shelf{count: share/bucketBytes + 1}}
}

func (c *cache) holds(r *resident) bool { return c.byKey[r.key] == r }

func (c *cache) empty() bool { return len(c.all) == 0 && c.shelf.size == 0 }

// admit returns the resident that a job is for, new if need be.
func (c *cache) admit(j *job) *resident {
	r := c.byKey[j.key]
	if r == nil {
		r = &resident{ref: j.cmd.Ref, kind: j.handler.kind, key: j.key, index: len(c.all)}
		r.image = &r.home
		c.byKey[j.key], c.all = r, append(c.all, r)
		c.shelf.take(j.key, func(shelved []byte) {
			if *r.image = c.memory.newImage(r.kind); r.image.unshelve(shelved) != nil {
				r.unload()
			}
		})
	}
	r.used, c.latest = true, r
	return r
}

// suspect returns the resident of an aggregate whose image may be out of date, if
// it has one. A shelved image is simply dropped.
func (c *cache) suspect(k key) *resident {
	c.shelf.take(k, nil)
	return c.byKey[k]
}

// update recounts a resident that has changed, and trims the cache. Decisions up
// to settled are no longer waiting for the store.
func (c *cache) update(changed *resident, settled uint64) {
	switch {
	case changed.loaded():
		c.resize(changed, changed.image.size())
	case changed.idle(settled):
		c.evict(changed)
	default:
		c.resize(changed, imageOverhead)
	}
	c.trim(settled)
}

// trim spares the latest, or an aggregate beyond the share would be loaded for each command.
func (c *cache) trim(settled uint64) {
	for steps := 2 * len(c.all); c.count() > c.share && c.memory.exceeded(); {
		if c.shelf.size > shelfRatio*c.size || steps == 0 && c.shelf.size > 0 {
			c.shelf.thin()
			continue
		}
		if steps--; steps < 0 {
			return
		}
		c.hand = (c.hand + 1) % len(c.all)
		switch r := c.all[c.hand]; {
		case r.image.mayBeOverrated(): // finding out costs less than a load
			_ = Guard(func() error { r.image.measure(); return nil }) // it keeps its last size then
			c.resize(r, r.image.size())
		case r.used || r == c.latest || !r.idle(settled):
			r.used = false
		default:
			c.shelve(r)
			c.evict(r)
		}
	}
}

func (c *cache) shelve(r *resident) {
	if encoded, ok := r.image.shelve(c.buffer[:0]); ok {
		c.buffer = encoded
		c.shelf.put(r.key, encoded)
	} else {
		c.shelf.thin() // so that small aggregates that are long unused give way to large ones
	}
}

func (c *cache) evict(r *resident) {
	c.resize(r, 0)
	last := c.all[len(c.all)-1]
	c.all[r.index], last.index = last, r.index
	c.all[len(c.all)-1], c.all = nil, c.all[:len(c.all)-1]
	delete(c.byKey, r.key)
}

func (c *cache) resize(r *resident, size int) { r.size, c.size = size, c.size+size-r.size }

// count returns the cache's whole size, and tells the host of any change to it.
func (c *cache) count() int {
	if growth := c.size + c.shelf.size - c.counted; growth != 0 {
		c.counted += growth
		c.memory.used.Add(int64(growth))
	}
	return c.counted
}
