package owner

import "github.com/troupe/troupe/internal/core/aggregate"

// shelfRatio is how many times the entries' memory a shelf may take.
const shelfRatio = 15

// cache holds a core's entries, and evicts by the clock algorithm, under which a hit writes to no other entry.
// It is no general cache because it must know which entries have to stay: those with jobs or pending decisions.
//
// A small instance that is evicted goes on the shelf. An aggregate never has both
// forms, and whatever voids an instance must take it off the shelf too.
type cache struct {
	entries map[Key]*entry
	all     []*entry // in no order
	hand    int
	latest  *entry
	size    int // of the entries
	shelf   shelf
	buffer  []byte
}

func newCache(bytes int) cache {
	return cache{entries: map[Key]*entry{}, shelf: shelf{count: bytes/bucketBytes + 1}}
}

func (c *cache) empty() bool { return len(c.all) == 0 && c.shelf.size == 0 }

// entryFor returns the entry of a job's aggregate, new if need be.
func (c *cache) entryFor(j *Job) *entry {
	e := c.entries[j.Key]
	if e == nil {
		e = &entry{ref: j.Command.Ref, key: j.Key, index: len(c.all)}
		c.entries[j.Key], c.all = e, append(c.all, e)
	}
	e.used, c.latest = true, e
	return e
}

// update counts the size of an entry that has changed, or drops it if it is of no more use.
func (c *cache) update(e *entry, settled uint64) {
	switch {
	case e.index < 0: // it has been evicted
	case e.instance.Loaded():
		c.resize(e, e.instance.Size())
	case e.isIdle(settled):
		c.evict(e)
	default:
		c.resize(e, aggregate.Overhead)
	}
}

func (c *cache) evict(e *entry) {
	c.resize(e, 0)
	last := c.all[len(c.all)-1]
	c.all[e.index], last.index = last, e.index
	c.all[len(c.all)-1], c.all, e.index = nil, c.all[:len(c.all)-1], -1
	delete(c.entries, e.key)
}

func (c *cache) resize(e *entry, size int) { e.size, c.size = size, c.size+size-e.size }

// Size estimates the bytes in the core's cache.
func (c *Core) Size() int { return c.cache.size + c.cache.shelf.size }

// Trim frees up to so many bytes, for a node whose caches together are over their budget. It spares the
// aggregate that was used last, or one that is larger than the core's share would be loaded for each command.
func (c *Core) Trim(bytes int) {
	cache, goal := &c.cache, max(c.Size()-bytes, c.CacheBytes)
	for steps := 2 * len(cache.all); c.Size() > goal; {
		if cache.shelf.size > shelfRatio*cache.size || steps == 0 && cache.shelf.size > 0 {
			cache.shelf.thin()
			continue
		}
		if steps--; steps < 0 {
			return
		}
		cache.hand = (cache.hand + 1) % len(cache.all)
		switch e := cache.all[cache.hand]; {
		case e.instance.MayBeSmaller() && c.withState(e, e.instance.Measure): // measuring costs less than a load
			cache.update(e, c.settled)
		case e.used || e == cache.latest || !e.isIdle(c.settled):
			e.used = false
		default:
			c.shelve(e)
			cache.evict(e)
		}
	}
}

// withState runs users' encoders or decoders for an entry's state, and reports whether it could.
func (c *Core) withState(e *entry, call func()) bool {
	if c.Watch.Enter(aggregate.Call{Ref: e.ref}) != nil {
		return false
	}
	call()
	c.Watch.Leave()
	return true
}

func (c *Core) shelve(e *entry) {
	cache, packed := &c.cache, false
	if e.instance.Loaded() && len(e.missed) == 0 {
		c.withState(e, func() { cache.buffer, packed = e.instance.Pack(cache.buffer[:0]) })
	}
	if packed {
		cache.shelf.put(e.key, cache.buffer)
	} else {
		cache.shelf.thin() // so that small aggregates that are long unused give way to large ones
	}
}

// unshelve reports whether an entry has got its instance from the shelf.
func (c *Core) unshelve(e *entry, t *aggregate.Type) (found bool) {
	c.cache.shelf.take(e.key, func(packed []byte) {
		instance := t.New(c.Options)
		if c.withState(e, func() { found = instance.Unpack(packed) == nil }); found {
			e.instance = instance
		}
	})
	return found
}
