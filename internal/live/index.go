package live

import (
	"hash/maphash"
	"maps"
	"slices"
)

// idlePolls is for how many polls a source is kept that no topic depends on, as between a change and the next read.
const idlePolls = 40

// index knows what each topic depends on. It has no goroutine, lock, clock or I/O.
//
// A topic that is woken is taken out, until its next read registers it again. So a change costs a
// lookup for each of its keys and a step for each topic that it wakes, however many topics there are.
type index struct {
	sources map[Source]*source
	seed    maphash.Seed
	// wake is told of a topic whose value may have changed.
	wake func(*topic)
}

// source is what depends on one [Source].
//
// Every write up to the head at has woken the topics that it concerns, unless gap is set.
type source struct {
	at  Head
	gap bool
	// suspect says that the source is new or the last poll found another head, and that no change has come since.
	suspect bool
	idle    int // polls

	// topics holds all that depend on the source, and whole those that any change wakes.
	topics, whole map[*topic]struct{}
	byKey         map[uint64][]*topic // by hash
	bySpan        *spanTree
}

// dependency is what a topic reads of one source.
type dependency struct {
	source *source
	keys   []uint64
	spans  []span
}

// dependency returns that of a topic on a source, which it makes if there is none.
func (x *index) dependency(t *topic, id Source) *dependency {
	s := x.sources[id]
	if s == nil {
		s = &source{suspect: true, topics: map[*topic]struct{}{}, whole: map[*topic]struct{}{}, byKey: map[uint64][]*topic{}}
		x.sources[id] = s
	}
	i := slices.IndexFunc(t.dependencies, func(d dependency) bool { return d.source == s })
	if i < 0 {
		i, t.dependencies = len(t.dependencies), append(t.dependencies, dependency{source: s})
		s.topics[t], s.idle = struct{}{}, 0
	}
	return &t.dependencies[i]
}

func (x *index) addWhole(t *topic, id Source) { x.dependency(t, id).source.whole[t] = struct{}{} }

func (x *index) addKey(t *topic, id Source, key string) {
	d, hash := x.dependency(t, id), maphash.String(x.seed, key)
	d.keys, d.source.byKey[hash] = append(d.keys, hash), append(d.source.byKey[hash], t)
}

func (x *index) addSpan(t *topic, id Source, keys span) {
	if d := x.dependency(t, id); keys.first <= keys.last {
		d.spans, d.source.bySpan = append(d.spans, keys), d.source.bySpan.add(x.seed, keys, t)
	}
}

// narrow replaces a span that a topic depends on.
func (x *index) narrow(t *topic, id Source, wide, narrow span) {
	d := x.dependency(t, id)
	if i := slices.Index(d.spans, wide); i >= 0 {
		d.spans = slices.Delete(d.spans, i, i+1)
		d.source.bySpan = d.source.bySpan.remove(wide, t)
	}
	x.addSpan(t, id, narrow)
}

// without removes a topic once, and leaves the rest in any order.
func without(topics []*topic, t *topic) []*topic {
	i, last := slices.Index(topics, t), len(topics)-1
	topics[i], topics[last] = topics[last], nil
	return topics[:last]
}

// remove makes a topic depend on nothing.
func (x *index) remove(t *topic) {
	for _, d := range t.dependencies {
		s := d.source
		for _, hash := range d.keys {
			if s.byKey[hash] = without(s.byKey[hash], t); len(s.byKey[hash]) == 0 {
				delete(s.byKey, hash)
			}
		}
		for _, keys := range d.spans {
			s.bySpan = s.bySpan.remove(keys, t)
		}
		delete(s.topics, t)
		delete(s.whole, t)
	}
	t.dependencies = nil
}

// changed wakes the topics that a change concerns. Changes may be missing, late or out of order.
func (x *index) changed(c *Change) {
	s := x.sources[c.Source]
	if s == nil {
		return
	}
	s.at, s.gap, s.suspect = c.To, s.gap || c.From != s.at, false
	x.wakeAll(slices.Collect(maps.Keys(s.whole)))
	for _, key := range c.Keys {
		x.wakeAll(slices.Clone(s.byKey[maphash.String(x.seed, key)]))
		x.wakeAll(s.bySpan.appendHolding(nil, key))
	}
}

// polled takes in the stored head of a source. It must have been read after the call before this one.
//
// The change that leads to a head may still be on its way, so it gets until the next poll. While changes keep coming the stored
// head says nothing, and need not: a write that they leave out shows as a gap in them, or as another head once they cease.
func (x *index) polled(id Source, head Head) {
	s := x.sources[id]
	if s == nil {
		return
	}
	if len(s.topics) == 0 {
		if s.idle++; s.idle > idlePolls {
			delete(x.sources, id)
		}
	}
	if s.gap || s.suspect && head != s.at {
		if s.suspect {
			s.at = head
		}
		s.gap = false
		x.wakeAll(slices.Collect(maps.Keys(s.topics)))
	}
	s.suspect = head != s.at
}

func (x *index) wakeAll(topics []*topic) {
	for _, t := range topics {
		if t.dependencies != nil { // it may be listed twice
			x.remove(t)
			x.wake(t)
		}
	}
}
