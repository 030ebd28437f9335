package partition

import "sync/atomic"

// filterShare is the part of a host's memory that one aggregate's request
// filter may take. Beyond it, the store is asked about each request id.
const filterShare = 8

// memory is what all the caches of a host hold together.
type memory struct {
	budget int64
	used   atomic.Int64
}

func (m *memory) exceeded() bool { return m.used.Load() > m.budget }

// cache holds one owner's residents. While the host's memory is exceeded, it
// evicts down to its share, by the clock algorithm, under which a hit writes to
// no other resident. It is the owner's alone, so it needs no lock, and it knows
// which residents must stay: a general cache could evict uncommitted state.
type cache struct {
	memory      *memory
	share, size int
	byKey       map[key]*resident
	all         []*resident // in no order
	hand        int
	latest      *resident
}

func newCache(memory *memory, partitions int) *cache {
	return &cache{memory: memory, share: int(memory.budget) / partitions, byKey: map[key]*resident{}}
}

func (c *cache) holds(r *resident) bool { return c.byKey[r.key] == r }

// admit returns the resident that a job is for, new if need be.
func (c *cache) admit(j *job) *resident {
	r := c.byKey[j.key]
	if r == nil {
		r = &resident{ref: j.cmd.Ref, kind: j.handler.kind, key: j.key, index: len(c.all)}
		c.byKey[j.key], c.all = r, append(c.all, r)
	}
	r.used, c.latest = true, r
	return r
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
	for steps := 2 * len(c.all); steps > 0 && c.size > c.share && c.memory.exceeded(); steps-- {
		c.hand = (c.hand + 1) % len(c.all)
		if r := c.all[c.hand]; r.used || r == c.latest || !r.idle(settled) {
			r.used = false
		} else {
			c.evict(r)
		}
	}
}

func (c *cache) evict(r *resident) {
	c.resize(r, 0)
	last := c.all[len(c.all)-1]
	c.all[r.index], last.index = last, r.index
	c.all[len(c.all)-1], c.all = nil, c.all[:len(c.all)-1]
	delete(c.byKey, r.key)
}

func (c *cache) resize(r *resident, size int) {
	if growth := size - r.size; growth != 0 {
		r.size, c.size = size, c.size+growth
		c.memory.used.Add(int64(growth))
	}
}
