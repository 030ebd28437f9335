package saga_test

import (
	"context"
	"log/slog"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// logbook keeps what a node logs.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logbook) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logbook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *logbook) attach(c *troupe.Config) { c.Logger = slog.New(slog.NewTextHandler(l, nil)) }

func TestAHandlerThatDoesNotReturnIsNamedEachMinute(t *testing.T) {
	var log logbook
	bubble(t, log.attach, func(t *testing.T, f *fixture) {
		release := make(chan struct{})
		f.handle(func(context.Context, *saga.Run, rig.Step) error { <-release; return nil })
		f.commit("c")
		pass(59 * time.Second)
		assert.NotContains(t, log.String(), "has not returned")
		pass(61 * time.Second)
		assert.Regexp(t, `has not returned.*subscription=bank/watcher.*aggregate=bank.counter/\(0\)/c version=1 after=2m0s`, log.String())
		close(release)
		pass(time.Hour)
		assert.Equal(t, 2, strings.Count(log.String(), "has not returned"))
		assert.Equal(t, []int64{1}, f.handled("c"))
	})
}

func TestAProjectionThatDoesNotReturnParksItsAggregateAlone(t *testing.T) {
	for name, c := range map[string]struct {
		leave  func(release <-chan struct{})
		reason string
	}{
		"blocked": {func(release <-chan struct{}) { <-release }, "did not return within 25s"},
		"exited":  {func(<-chan struct{}) { runtime.Goexit() }, "ended its goroutine"},
	} {
		t.Run(name, func(t *testing.T) {
			var release chan struct{}
			var fixed atomic.Bool
			var calls atomic.Int64
			p := totalsThen("totals", func(rows *saga.Rows[int64], _ rig.Step) error {
				if calls.Add(1); rows.Source.ID == "c" && rows.Version == 2 && !fixed.Load() {
					c.leave(release)
				}
				return nil
			})
			bubble(t, projecting(p), func(t *testing.T, f *fixture) {
				release = make(chan struct{})
				f.commit("c", "d", "c", "d", "c", "e")
				pass(time.Minute)
				parked := f.awaitParked(2)
				assert.Equal(t, "bank/totals@1", parked.Subscription)
				assert.Contains(t, parked.Reason, c.reason)
				assert.EqualValues(t, 4, rowOf(t, f.Nodes[0], p, "*"))

				fixed.Store(true)
				before := calls.Load()
				close(release)
				pass(time.Second)
				assert.Equal(t, before, calls.Load(), "what was left behind goes no further")
				require.NoError(t, f.Nodes[0].Resume(t.Context(), parked.Subscription, parked.Ref))
				pass(time.Second)
				assert.EqualValues(t, 6, rowOf(t, f.Nodes[0], p, "*"))
			})
		})
	}
}

func TestASlowProjectionIsNotTakenForStuckWhenItRunsAgain(t *testing.T) {
	p := totalsThen("totals", func(rows *saga.Rows[int64], _ rig.Step) error {
		var total int64
		rows.Update("*", func(row *int64) { total = *row })
		if total == rows.Version { // so this row shows only in the second run, and takes a third
			rows.Put("last", total)
		}
		if rows.Version == 2 {
			time.Sleep(12 * time.Second)
		}
		return nil
	})
	bubble(t, projecting(p), func(t *testing.T, f *fixture) {
		for range 2 {
			f.commit("c")
			pass(time.Minute)
		}
		assert.EqualValues(t, 2, rowOf(t, f.Nodes[0], p, "last"))
	})
}

func TestAMistakenProjectionParksWithTheCause(t *testing.T) {
	var kept *saga.Rows[int64]
	for reason, mistake := range map[string]func(*saga.Rows[int64]){
		"the rows were kept": func(rows *saga.Rows[int64]) {
			if kept != nil {
				kept.Put("late", 1)
			}
			kept = rows
			panic("again")
		},
		"at most 100000 rows": func(rows *saga.Rows[int64]) {
			for i := range 100_000 {
				rows.Delete(strconv.Itoa(i))
			}
		},
	} {
		p := totalsThen("totals", func(rows *saga.Rows[int64], _ rig.Step) error { mistake(rows); return nil })
		bubble(t, projecting(p), func(t *testing.T, f *fixture) {
			f.commit("c")
			pass(time.Minute)
			assert.Contains(t, f.awaitParked(1).Reason, reason)
			assert.Zero(t, rowOf(t, f.Nodes[0], p, "*"))
		})
	}
}

func TestTooManyCallsAreRefusedBeforeAnyIsSent(t *testing.T) {
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			_, _ = run.CallAll(ctx, slices.Repeat([]domain.Request{call(bank.Add, "target", 1)}, 100_001)...)
			return nil
		})
		f.commit("c")
		pass(time.Second)
		assert.Contains(t, f.awaitParked(1).Reason, "at most 100000 calls")
		assert.Empty(t, f.Log("target"))
	})
}

func TestARunThatOutlivesItsHandlerSendsNothingAndIsNamed(t *testing.T) {
	var log logbook
	bubble(t, log.attach, func(t *testing.T, f *fixture) {
		runs := make(chan *saga.Run, 1)
		f.handle(func(_ context.Context, run *saga.Run, _ rig.Step) error { runs <- run; return nil })
		f.commit("c")
		pass(time.Second)
		run := <-runs
		_, err := run.Call(t.Context(), call(bank.Add, "target", 1))
		require.ErrorContains(t, err, "the handler has returned")
		run.Then(call(bank.Add, "target", 1))
		pass(time.Second)
		assert.Empty(t, f.Log("target"))
		assert.Equal(t, 2, strings.Count(log.String(), `the call was not sent" subscription=bank/watcher`))
	})
}
