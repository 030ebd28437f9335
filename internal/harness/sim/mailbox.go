package sim

import "time"

// mailbox gives an actor its messages in order, each after a moment. So the actors of one node interleave.
type mailbox struct {
	process *process
	last    time.Time // when the latest message is due
}

func (m *mailbox) post(message func()) {
	p := m.process
	m.last = later(m.last, p.now.Add(p.hop()))
	p.after(m.last.Sub(p.now), message)
}

// batch gathers items for an actor. All that are added before it gets to them are one message.
type batch[T any] struct {
	mailbox *mailbox
	take    func([]T)
	items   []T
}

func (b *batch[T]) add(items ...T) {
	if len(b.items) == 0 {
		b.mailbox.post(func() {
			taken := b.items
			b.items = nil
			b.take(taken)
		})
	}
	b.items = append(b.items, items...)
}

// alarm wakes a core by its deadline.
type alarm struct {
	process *process
	ring    func()
	due     time.Time
}

// ringBy does nothing for the zero time.
func (a *alarm) ringBy(due time.Time) {
	if due.IsZero() || !a.due.IsZero() && !due.Before(a.due) {
		return
	}
	a.due = due
	a.process.after(due.Sub(a.process.now), func() {
		if a.due.Equal(due) {
			a.due = time.Time{}
			a.ring()
		}
	})
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
