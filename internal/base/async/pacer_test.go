package async

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// pacedStore takes a time for each call, and notes how long each piece of work has waited for its answer.
type pacedStore struct {
	pacer *Pacer

	mu             sync.Mutex
	took           time.Duration
	waiting        []time.Time
	waits          []time.Duration
	underWay, most int
}

func newPacedStore(t *testing.T, took time.Duration) *pacedStore {
	t.Helper()
	s, tasks := &pacedStore{took: took}, NewTasks()
	s.pacer = NewPacer(tasks, PacerConfig{Call: s.call, Calls: 4, Spacing: 2 * time.Millisecond})
	t.Cleanup(func() { <-tasks.Stop() })
	return s
}

func (s *pacedStore) call() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken, took := s.waiting, s.took
	if s.waiting = nil; len(taken) == 0 {
		return false
	}
	s.underWay++
	s.most = max(s.most, s.underWay)
	s.mu.Unlock()
	time.Sleep(took)
	s.mu.Lock()
	s.underWay--
	for _, added := range taken {
		s.waits = append(s.waits, time.Since(added))
	}
	return true
}

// work adds work at a steady pace, and returns the waits that have ended meanwhile.
func (s *pacedStore) work(pieces int, pause, took time.Duration) []time.Duration {
	for range pieces {
		s.mu.Lock()
		s.waiting, s.took = append(s.waiting, time.Now()), took
		s.mu.Unlock()
		s.pacer.Wake()
		time.Sleep(pause)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	waits := s.waits
	s.waits = nil
	return waits
}

func TestAQuickStoreGetsOneCallAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPacedStore(t, time.Millisecond)
		assert.Equal(t, []time.Duration{time.Millisecond}, s.work(1, time.Second, time.Millisecond), "lone work does not wait")
		assert.Greater(t, len(s.work(1000, 130*time.Microsecond, time.Millisecond)), 980)
		s.mu.Lock()
		defer s.mu.Unlock()
		assert.Equal(t, 1, s.most)
	})
}

func TestCallsToADistantStoreAreSpreadOverARoundTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const trip = 40 * time.Millisecond
		s := newPacedStore(t, trip)
		s.work(1000, 130*time.Microsecond, trip)
		waits := s.work(1000, 130*time.Microsecond, trip)
		assert.Greater(t, len(waits), 900)
		for _, wait := range waits {
			assert.LessOrEqual(t, wait, trip+trip/4)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		assert.Equal(t, 4, s.most)
	})
}

func TestAStuckCallHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newPacedStore(t, time.Millisecond)
		s.work(1, time.Second, time.Millisecond)
		s.work(1, time.Microsecond, time.Second)
		waits := s.work(100, 130*time.Microsecond, time.Millisecond)
		assert.Greater(t, len(waits), 70)
		for _, wait := range waits {
			assert.LessOrEqual(t, wait, 3*time.Millisecond)
		}
	})
}
