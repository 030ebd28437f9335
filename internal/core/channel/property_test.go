package channel

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/internal/core/router"
)

// A failure prints its seed, which -rapid.seed repeats.
func TestEachForwardEndsOnceAndItsCapacityComesBackOnceUnderAnyHistory(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			m := &model{slots: rapid.IntRange(1, 3).Draw(t, "slots"), fates: map[uint64]router.Fate{}, open: map[uint64]time.Time{}}
			m.driver = newDriver(t, m.slots, m.slots+3)
			t.Repeat(map[string]func(*rapid.T){
				"send": m.send, "send more": m.send, "send again": m.send, "cancel": m.cancel, "reply": m.reply, "wait": m.wait,
				"connect": m.connect, "lose": m.lose, "stall": m.stall, "hear of an old connection": m.hearOfOld, "": m.check,
			})
			m.close(t)
		}
	})
}

// model follows what each forward should be doing, given the inputs and the lines that were written.
type model struct {
	*driver
	slots int
	isUp  bool
	// blockedAt is when the connection got a write that it has not taken, if it has one.
	blockedAt time.Time

	all, queue []*router.Forward
	// open has the end of the grace of each forward that the peer may be working on.
	open  map[uint64]time.Time
	fates map[uint64]router.Fate
	seen  int // of the lines that were written
}

func (m *model) endAs(id uint64, fate router.Fate) {
	if _, ended := m.fates[id]; !ended {
		m.fates[id] = fate
	}
}

func (m *model) pick(t *rapid.T) *router.Forward {
	if len(m.all) == 0 {
		t.Skip("there is no forward yet")
	}
	return m.all[len(m.all)-1-rapid.IntRange(0, min(len(m.all)-1, 6)).Draw(t, "age")]
}

func (m *model) send(t *rapid.T) {
	f := m.newForward(time.Duration(rapid.IntRange(0, 4).Draw(t, "wait"))*time.Second, 10)
	switch m.all = append(m.all, f); {
	case m.down != nil:
		m.endAs(f.ID, router.Unsent)
	case len(m.queue)+len(m.open) == m.slots+3:
		m.endAs(f.ID, router.Overflow)
	default:
		m.queue = append(m.queue, f)
	}
	m.submit(f)
}

func (m *model) cancel(t *rapid.T) {
	f := m.pick(t)
	if i := slices.Index(m.queue, f); i >= 0 {
		m.queue = slices.Delete(m.queue, i, i+1)
		m.endAs(f.ID, router.Unsent)
	}
	m.endAs(f.ID, router.Unanswered)
	m.driver.cancel(f)
}

func (m *model) reply(t *rapid.T) {
	id, fate := m.pick(t).ID, rapid.SampledFrom([]router.Fate{router.Answered, router.Unsent, router.Unanswered}).Draw(t, "fate")
	if _, isOpen := m.open[id]; isOpen {
		delete(m.open, id)
		m.endAs(id, fate)
	}
	m.driver.reply(id, fate)
}

func (m *model) wait(*rapid.T) { m.pass(time.Second) }

func (m *model) connect(*rapid.T) {
	m.pass(min(max(m.core.retryAt.Sub(m.now), 0), longestPause))
	m.now, m.isUp = m.now.Add(time.Second-1).Truncate(time.Second), true
	m.driver.connect()
}

func (m *model) lose(t *rapid.T) {
	cause, fate := errLost, router.Unanswered
	if rapid.Bool().Draw(t, "with a goodbye") {
		cause, fate = ErrGoodbye, router.Unsent
	}
	m.endAll(fate)
	m.driver.lose(cause)
}

func (m *model) endAll(open router.Fate) {
	for id := range m.open {
		m.endAs(id, open)
	}
	for _, f := range m.queue {
		m.endAs(f.ID, router.Unsent)
	}
	clear(m.open)
	m.queue, m.isUp, m.blockedAt = nil, false, time.Time{}
}

func (m *model) stall(*rapid.T) {
	if m.stalled = !m.stalled; !m.stalled {
		m.blockedAt = time.Time{}
		m.resume()
	}
}

func (m *model) hearOfOld(*rapid.T) {
	m.core.Written(m.connection - 1)
	m.core.Connected(m.now, m.connection-1)
	m.core.Lost(m.now, m.connection-1, ErrGoodbye)
	m.turn()
}

// expire applies the deadlines. They all fall on whole seconds, and so at the end of a step.
func (m *model) expire() {
	m.queue = slices.DeleteFunc(m.queue, func(f *router.Forward) bool {
		late := isDue(f.Command.Deadline, m.now)
		if late {
			m.endAs(f.ID, router.Unsent)
		}
		return late
	})
	for id, end := range m.open {
		if isDue(end, m.now) {
			delete(m.open, id)
			m.endAs(id, router.Unanswered)
		}
	}
	if !m.blockedAt.IsZero() && m.now.Sub(m.blockedAt) >= writeTimeout {
		m.endAll(router.Unanswered)
	}
}

func (m *model) check(t *rapid.T) {
	m.expire()
	mayWrite := m.isUp && m.blockedAt.IsZero()
	for _, id := range m.written[m.seen:] {
		require.True(t, mayWrite && len(m.queue) > 0 && m.queue[0].ID == id, "forward %d was written out of turn", id)
		if m.open[id], m.queue = m.queue[0].Command.Deadline.Add(grace), m.queue[1:]; m.stalled {
			m.blockedAt = m.now
		}
	}
	m.seen = len(m.written)
	require.LessOrEqual(t, len(m.open), m.slots)
	require.False(t, m.isUp && m.blockedAt.IsZero() && len(m.queue) > 0 && len(m.open) < m.slots, "a slot is free while forwards wait")

	require.Len(t, m.ended, len(m.fates))
	for id, fate := range m.fates {
		f := m.all[id-1]
		require.Contains(t, m.ended, id)
		require.Equal(t, fate, f.Fate, "forward %d", id)
		require.True(t, fate != router.Answered || f.Outcome.Version == int64(id), "forward %d has another's reply", id)
	}
}

func (m *model) close(t *rapid.T) {
	m.endAll(router.Unanswered)
	m.core.Abort(m.now)
	m.turn()
	m.check(t)
	require.True(t, m.closed)
	require.Len(t, m.ended, len(m.all))
	require.Zero(t, m.core.used)
}
