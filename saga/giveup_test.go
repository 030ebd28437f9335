package saga_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

// quitter is a fixture whose saga gives up by adding 100 to the counter "sum".
type quitter struct {
	*fixture
	causes notes[error]
	broken atomic.Bool
}

func givingUp(t *testing.T, test func(t *testing.T, q *quitter)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		q := new(quitter)
		q.fixture = newFixture(t, func(c *troupe.Config) { rig.Portless(c); c.Timeouts.Poll = time.Minute },
			saga.WithPolicy(saga.Policy{Timeout: time.Minute}),
			saga.OnGiveUp(bank.Added, func(_ context.Context, run *saga.Run, _ rig.Step, cause error) error {
				if q.causes.add(cause); q.broken.Load() {
					return errors.New("giving up is broken")
				}
				run.Then(call(bank.Add, "sum", 100))
				return nil
			}))
		q.grow(1)
		test(t, q)
	})
}

func TestASagaGivesUpInsteadOfParking(t *testing.T) {
	for cause, c := range map[string]struct {
		attempts int
		fail     func(context.Context, *saga.Run) error
	}{
		"is broken":     {5, func(context.Context, *saga.Run) error { return errBroken }},
		"panic: oh":     {5, func(context.Context, *saga.Run) error { panic("oh") }},
		"for good":      {1, func(context.Context, *saga.Run) error { return saga.Unrecoverable(errors.New("for good")) }},
		"its timeout":   {5, func(ctx context.Context, _ *saga.Run) error { <-ctx.Done(); return ctx.Err() }},
		`step "charge"`: {5, (&provider{before: func(int) error { return errBroken }}).charge},
		"negative": {1, func(ctx context.Context, run *saga.Run) error {
			_, err := run.Call(ctx, call(bank.Add, "poor", -1))
			return err
		}},
	} {
		t.Run(cause, func(t *testing.T) {
			givingUp(t, func(t *testing.T, q *quitter) {
				q.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
					if run.Version > 1 {
						return nil
					}
					requests := []domain.Request{call(bank.Add, "sum", 1)}
					for i := range 100 {
						requests = append(requests, call(bank.Add, fmt.Sprint("n", i), 1))
					}
					if _, err := run.CallAll(ctx, requests...); err != nil {
						return err
					}
					return c.fail(ctx, run)
				})
				q.commit("c", "c")
				pass(time.Hour)
				require.Len(t, q.attemptsAt("c"), c.attempts+1)
				require.Equal(t, []int64{2}, q.handled("c"))
				require.Len(t, q.causes.all(), 1)
				require.ErrorContains(t, q.causes.all()[0], cause)
				require.Equal(t, cause == "negative", errors.Is(q.causes.all()[0], bank.ErrNegative))
				require.EqualValues(t, 101, q.Nodes[0].Total("sum"), "the same command to the same target has another id")
				require.Empty(t, q.Logs("parked an aggregate"))
				require.Zero(t, q.cells("journal/"))
			})
		})
	}
}

func TestOnceASagaHasBegunToGiveUpItNeverTakesTheOrdinaryPath(t *testing.T) {
	givingUp(t, func(t *testing.T, q *quitter) {
		q.broken.Store(true)
		q.failOn("c", 1, saga.Unrecoverable(errBroken))
		q.commit("c")
		pass(time.Minute)
		require.Equal(t, "giving up is broken", q.awaitParked(1).Reason)

		q.Nodes[0].Crash()
		q.broken.Store(false)
		q.handle(nil)
		node := q.start(nil)
		pass(time.Hour)
		require.Len(t, q.attemptsAt("c"), 1)
		require.Len(t, q.causes.all(), 6)
		require.EqualError(t, q.causes.all()[5], errBroken.Error())
		require.EqualValues(t, 100, node.Total("sum"))
	})
}

func TestARunThatAnotherNodeHasGivenUpOnSendsNothingMore(t *testing.T) {
	givingUp(t, func(t *testing.T, q *quitter) {
		var runs atomic.Int64
		q.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			if runs.Add(1) > 1 {
				return saga.Unrecoverable(errBroken)
			}
			time.Sleep(100 * time.Millisecond)
			_, err := run.Call(ctx, call(bank.Add, "late", 1))
			return err
		})
		q.commit("c")
		pass(time.Millisecond)
		q.start(nil)
		pass(time.Hour)
		require.Empty(t, q.Log("late"))
		require.EqualValues(t, 100, q.Nodes[0].Total("sum"))
		require.Empty(t, q.parked())
	})
}

func TestASagaDoesNotGiveUpOnWhatMaySucceedOrHas(t *testing.T) {
	unstored := func(t *testing.T, q *quitter) {
		t.Helper()
		pass(2 * time.Minute)
		require.Len(t, q.parked(), 1)
		require.Empty(t, q.causes.all())
	}
	t.Run("a call that an earlier node left in doubt", func(t *testing.T) {
		givingUp(t, func(t *testing.T, q *quitter) {
			q.Nodes[0].Leave()
			wrapped := q.Wrap(q.Store)
			node := q.start(func(c *troupe.Config) { c.Store = wrapped })
			add := func(ctx context.Context, run *saga.Run, _ rig.Step) error {
				wrapped.Intercept(func(ctx context.Context, method string, call func() error) error {
					if err := call(); method != "Append" {
						return err
					}
					<-ctx.Done() // it is stored, and no answer comes
					return ctx.Err()
				})
				_, err := run.Call(ctx, call(bank.Add, "sum", 1))
				return err
			}
			q.handle(add)
			q.commit("c")
			pass(time.Second)
			node.Crash()
			q.failOn("c", 1, errBroken)
			node = q.start(nil)
			unstored(t, q)

			q.handle(func(ctx context.Context, run *saga.Run, step rig.Step) error {
				return errors.Join(add(ctx, run, step), errBroken)
			})
			pass(time.Hour)
			require.EqualValues(t, 101, node.Total("sum"), "it gives up once the call is decided")
		})
	})
	t.Run("a handler that succeeded before a crash", func(t *testing.T) {
		givingUp(t, func(t *testing.T, q *quitter) {
			q.commit("c")
			pass(time.Millisecond)
			q.Nodes[0].Crash()
			q.failOn("c", 1, errBroken)
			q.start(nil)
			unstored(t, q)
		})
	})
	for name, fail := range map[string]handler{
		"a read that needs another build": func(context.Context, *saga.Run, rig.Step) error { return domain.ErrOutdated.Withf("no") },
		"a call that failed": func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			_, _ = run.Call(ctx, bank.Add.To("x", rig.Step{Fault: rig.PlainError}))
			return saga.Unrecoverable(errBroken)
		},
		"a result that is too large": func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			step(ctx, run, "a", make([]byte, 1<<20))
			return errBroken
		},
	} {
		t.Run(name, func(t *testing.T) {
			givingUp(t, func(t *testing.T, q *quitter) {
				q.handle(fail)
				q.commit("c")
				unstored(t, q)
			})
		})
	}
	for name, fail := range map[string]func(int) error{
		"a connection that broke": func(int) error { return &net.OpError{Op: "read", Err: syscall.ECONNRESET} },
		"a resend that was refused": func(int) error {
			return &url.Error{Op: "Post", Err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}
		},
		"a stream that was reset": func(int) error { return &url.Error{Op: "Post", Err: errBroken} },
		"an answer cut short":     func(int) error { return fmt.Errorf("decode: %w", io.ErrUnexpectedEOF) },
		"a deadline joined last":  func(int) error { return errors.Join(syscall.EPIPE, context.DeadlineExceeded) },
		"an unknown outcome":      func(int) error { return domain.ErrUnknown.Withf("no answer") },
		"a panic":                 func(int) error { panic("oh") },
	} {
		t.Run("a step with "+name, func(t *testing.T) {
			givingUp(t, func(t *testing.T, q *quitter) {
				q.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
					if err := (&provider{before: fail}).charge(ctx, run); err != nil {
						return errBroken // only the step's own error may count
					}
					return nil
				})
				q.commit("c")
				unstored(t, q)
			})
		})
	}
	t.Run("a step that timed out, until it is refused for good", func(t *testing.T) {
		givingUp(t, func(t *testing.T, q *quitter) {
			var refused atomic.Bool
			var tries atomic.Int32
			q.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
				return (&provider{before: func(int) error {
					switch {
					case tries.Add(1) == 1:
						return fmt.Errorf("post: %w", context.DeadlineExceeded)
					case refused.Load():
						return saga.Unrecoverable(errBroken)
					}
					return errBroken
				}}).charge(ctx, run)
			})
			q.commit("c")
			unstored(t, q)
			refused.Store(true)
			pass(time.Hour)
			require.Len(t, q.causes.all(), 1)
		})
	})
	t.Run("an outage of the store", func(t *testing.T) {
		givingUp(t, func(t *testing.T, q *quitter) {
			down := q.failing()
			down.Store(true)
			q.handle(new(provider).handler(nil))
			q.commit("c")
			pass(time.Hour)
			down.Store(false)
			pass(time.Hour)
			require.NotEmpty(t, q.handled("c"))
			require.Empty(t, q.causes.all())
		})
	})
}

func TestASagaGivesUpOnOneEventOfACommitAndHandlesTheOthers(t *testing.T) {
	add := func(_ rig.Count, s rig.Step) (domain.Events, error) {
		return bank.Added.Of(s).And(bank.Added.Of(s)).And(bank.Added.Of(s)), nil
	}
	var ends notes[string]
	bubble(t, func(c *troupe.Config) {
		c.Aggregates = []domain.Definition{domain.NewAggregate(bank.Kind, domain.Handle(bank.Add, add), domain.Apply(bank.Added, func(*rig.Count, rig.Step) {}))}
		c.Sagas = []*saga.Saga{saga.New("bank", "picky",
			saga.OnGiveUp(bank.Added, func(_ context.Context, run *saga.Run, _ rig.Step, _ error) error {
				ends.add(fmt.Sprint("gave up ", run.Index))
				return nil
			}),
			saga.On(bank.Added, func(ctx context.Context, run *saga.Run, _ rig.Step) error {
				if step(ctx, run, "same name", 1); run.Index == 1 {
					return saga.Unrecoverable(errBroken)
				}
				ends.add(fmt.Sprint("handled ", run.Index))
				return nil
			}))}
	}, func(t *testing.T, f *fixture) {
		f.commit("c")
		pass(time.Minute)
		require.Equal(t, []string{"handled 0", "handled 0", "gave up 1", "handled 2"}, ends.all())
	})
}

func TestOnGiveUpNeedsTheEventsOrdinaryHandler(t *testing.T) {
	lonely := saga.New("bank", "lonely", saga.OnGiveUp(bank.Added, func(context.Context, *saga.Run, rig.Step, error) error { return nil }))
	_, err := troupe.Start(t.Context(), troupe.Config{
		Store: memory.New(), Aggregates: []domain.Definition{rig.New(t).Aggregate(bank, "")}, Sagas: []*saga.Saga{lonely},
	})
	require.ErrorContains(t, err, `the event "added" can have one OnGiveUp, beside its On`)
}

func TestABuildThatCannotGiveUpLeavesAloneWhatAnotherHasBegunTo(t *testing.T) {
	givingUp(t, func(t *testing.T, q *quitter) {
		q.broken.Store(true)
		q.failOn("c", 1, saga.Unrecoverable(errBroken))
		q.commit("c")
		q.awaitParked(1)
		q.Nodes[0].Leave()

		givesUp := q.rules
		q.rules = nil
		q.handle(nil)
		older := q.start(nil)
		require.NoError(t, older.Resume(t.Context(), watcher, bank.Kind.Ref("c")))
		q.commit("other")
		pass(time.Minute)
		require.Contains(t, q.awaitParked(1).Reason, "lacks the give-up handler")
		require.Empty(t, q.handled("c"))
		require.Equal(t, []int64{1}, q.handled("other"))
		older.Leave()

		q.rules = givesUp
		q.broken.Store(false)
		newer := q.start(nil)
		q.awaitNoneParked()
		require.EqualValues(t, 100, newer.Total("sum"))
	})
}
