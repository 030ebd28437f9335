package core

import (
	"slices"

	"github.com/troupe/troupe/internal/core/merge"
	"github.com/troupe/troupe/store"
)

// merger reads all logs for the editions that stand at the same heads, and gives them
// the commits in real-time order: see package merge.
//
// Cached segments only save reading their records. They are buffered just before a read, which then
// shows whether they are still in the log, and what other nodes have written meanwhile.
type merger struct {
	editions []*edition
	// bySubscription has the same editions by their subscriptions' indexes.
	bySubscription [][]*edition

	buffers []buffer
	// partial says, by partition, that the log went on beyond the buffer at the last read.
	partial []bool
	// stale says that the logs may have grown since then. Live says that no buffer was partial.
	stale, live bool
	reading     bool
}

// follow gives an edition a merger at some heads. It shares one that is there already.
func (ps *projections) follow(e *edition, heads []store.Head) {
	i := slices.IndexFunc(ps.mergers, func(m *merger) bool {
		return slices.EqualFunc(m.buffers, heads, func(b buffer, head store.Head) bool { return b.head == head })
	})
	if i >= 0 {
		ps.mergers[i].add(e)
		return
	}
	m := ps.newMerger()
	for partition, head := range heads {
		m.buffers[partition], m.partial[partition] = bufferAt(head), true
	}
	m.add(e)
}

func (ps *projections) newMerger() *merger {
	m := &merger{
		bySubscription: make([][]*edition, len(ps.config.Filter.subscriptions)),
		buffers:        make([]buffer, ps.config.Partitions), partial: make([]bool, ps.config.Partitions),
	}
	ps.mergers, ps.mergeDue = append(ps.mergers, m), true
	return m
}

func (m *merger) add(e *edition) {
	e.merger, m.editions = m, append(m.editions, e)
	m.bySubscription[e.Index] = append(m.bySubscription[e.Index], e)
}

// unfollow takes an edition from its merger, which ends with its last one.
func (ps *projections) unfollow(e *edition) {
	m, is := e.merger, func(other *edition) bool { return other == e }
	m.editions = slices.DeleteFunc(m.editions, is)
	m.bySubscription[e.Index] = slices.DeleteFunc(slices.Clone(m.bySubscription[e.Index]), is) // a merge may be going through it
	if len(m.editions) == 0 {
		ps.mergers = slices.DeleteFunc(ps.mergers, func(other *merger) bool { return other == m })
	}
}

// leaveBehind gives an edition whose queue is full a merger of its own, so that it holds up no other.
func (ps *projections) leaveBehind(e *edition) {
	from, m := e.merger, ps.newMerger()
	for partition, b := range from.buffers {
		b.entries = slices.Clip(b.entries)
		m.buffers[partition] = b
	}
	copy(m.partial, from.partial)
	m.stale = true
	ps.unfollow(e)
	m.add(e)
}

func (m *merger) heads() []store.Head {
	heads := make([]store.Head, len(m.buffers))
	for partition := range m.buffers {
		heads[partition] = m.buffers[partition].head
	}
	return heads
}

// isDrained says that the editions have every commit that the logs had at the last read.
func (m *merger) isDrained() bool {
	return m.live && !slices.ContainsFunc(m.buffers, func(b buffer) bool { return len(b.entries) > 0 })
}

// merge lets each merger go on, joins those that have met, and starts the reads that they need.
func (ps *projections) merge() {
	var live []*merger
	for _, m := range slices.Clone(ps.mergers) {
		switch {
		case m.reading || !ps.deliver(m):
		case !m.live:
			ps.read([]*merger{m}, func() {})
		case !ps.join(m) && m.stale:
			live = append(live, m)
		}
	}
	// The live ones share a read, so that they end at the same heads and can join.
	if len(live) > 0 && !ps.readingLive {
		ps.readingLive = true
		ps.read(live, func() { ps.readingLive = false })
	}
}

// join moves a drained merger's editions to an earlier one at the same heads, if there is one.
func (ps *projections) join(m *merger) bool {
	for _, other := range ps.mergers[:slices.Index(ps.mergers, m)] {
		if other.isDrained() && !other.reading && (other.stale || !m.stale) && slices.Equal(other.heads(), m.heads()) {
			for _, e := range slices.Clone(m.editions) {
				ps.unfollow(e)
				other.add(e)
			}
			return true
		}
	}
	return false
}

// deliver gives commits to the editions, in order. It reports whether it stopped for want of a
// read, and not because the queue of its only edition is full.
func (ps *projections) deliver(m *merger) bool {
	order := merge.NewOrder(m, len(m.buffers))
	if order.Starved() {
		return len(m.editions) > 1 || !m.editions[0].isFull()
	}
	for partition, ok := order.Next(); ok; partition, ok = order.Next() {
		b := &m.buffers[partition]
		if !ps.makeRoom(m, &b.entries[0]) {
			return false
		}
		taken := queued{b.take(), partition}
		for _, subscription := range taken.wanted {
			for _, e := range m.bySubscription[subscription.Index] {
				e.enqueue(taken)
			}
		}
		order.Taken()
	}
	return true
}

// Front implements [merge.Buffers].
func (m *merger) Front(partition int) (commit *store.Record, partial bool) {
	if entries := m.buffers[partition].entries; len(entries) > 0 {
		commit = entries[0].commit
	}
	return commit, m.partial[partition]
}

// makeRoom leaves behind the editions that want an entry and are full, unless that is the last one.
func (ps *projections) makeRoom(m *merger, next *entry) bool {
	for _, subscription := range next.wanted {
		for _, e := range m.bySubscription[subscription.Index] {
			if !e.isFull() {
				continue
			}
			if len(m.editions) == 1 {
				return false
			}
			ps.leaveBehind(e)
		}
	}
	return true
}

// read fills the buffers of some mergers, with one call.
func (ps *projections) read(mergers []*merger, done func()) {
	call := &ReadLogs{filter: ps.config.Filter}
	for _, m := range mergers {
		m.reading, m.stale = true, false
		for partition := range m.buffers {
			b, span := &m.buffers[partition], store.Span{Partition: partition, Bytes: pageBytes}
			if b.isLow(ps.config.Sizes.Page) {
				b.fill(&ps.logs[partition])
				span.Limit = ps.config.Sizes.Page
			}
			span.After = b.end.Position
			call.add(span)
		}
	}
	for partition := range ps.logs {
		ps.trim(partition)
	}
	ps.call(call, func() {
		done()
		for i, m := range mergers {
			pages, err := call.result(i*len(m.buffers), (i+1)*len(m.buffers))
			if err == nil {
				err = m.received(pages)
			}
			if err != nil {
				for len(m.editions) > 0 {
					m.editions[0].projection.fail(err)
				}
			}
		}
		ps.mergeDue = true
		ps.saveLater()
	})
}

func (m *merger) received(pages []logPage) error {
	m.reading, m.live = false, true
	for partition, page := range pages {
		if err := m.buffers[partition].accept(page); err != nil {
			return err
		}
		m.partial[partition] = page.End != page.head
		m.live = m.live && !m.partial[partition]
	}
	for _, e := range m.editions {
		if e.isBuilding() {
			e.projection.touch() // it may have caught up
		}
	}
	return nil
}

// isLow says that the buffer has room for another page.
func (b *buffer) isLow(page int) bool {
	bytes := 0
	for i := 0; i < len(b.entries) && bytes < pageBytes/2; i++ {
		bytes += b.entries[i].commit.Size()
	}
	return len(b.entries) <= page/2 && bytes < pageBytes/2
}
