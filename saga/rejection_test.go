package saga_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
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

func TestARejectionGoesToItsHandlerWhoseCallsCommitOnce(t *testing.T) {
	t.Parallel()
	rejections := make(chan saga.Rejected[rig.Step], 100)
	f := cluster(t, func(c *troupe.Config) { c.Subscriptions.SaveInterval = time.Hour },
		saga.OnRejected(bank.Bump, func(_ context.Context, run *saga.Run, rejected saga.Rejected[rig.Step]) error {
			rejections <- rejected
			if rejected.Body.By > 0 {
				run.Then(call(bank.Add, "refund", rejected.Body.By))
			}
			return nil
		}))
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) (err error) {
		run.Then(call(bank.Add, "sibling-of-"+run.Source.ID, 1))
		if run.Source.ID == "called" {
			_, err = run.Call(ctx, call(bank.Bump, "missing", 100))
		} else {
			run.Then(call(bank.Bump, "missing", 10), call(bank.Bump, "absent", 1), call(bank.Bump, "gone", 0))
		}
		return err
	})
	hop := domain.Handled("bank", "watcher")
	f.Nodes[0].Must(bank.Add.To("called", rig.Step{By: 1}).WaitFor(hop))
	rejected := <-rejections
	require.ErrorIs(t, rejected.Err, domain.ErrNotFound)
	assert.Equal(t, bank.Kind.Ref("missing"), rejected.Target)
	assert.Equal(t, f.Log("missing")[0].CommandID, rejected.CommandID)
	f.Nodes[0].Must(bank.Add.To("returned", rig.Step{By: 1}).WaitFor(hop))
	assert.Len(t, rejections, 3)

	for _, n := range f.Live() {
		n.Crash()
	}
	f.start(func(c *troupe.Config) { c.Subscriptions.SaveInterval = ms })
	f.awaitCheckpoint("called")
	f.awaitCheckpoint("returned")
	assert.Len(t, rejections, 3+4)
	assert.EqualValues(t, 111, f.Live()[0].Total("refund"))
	assert.Len(t, f.Log("sibling-of-returned"), 1)
	assert.Empty(t, f.Log("sibling-of-called"))
	assert.Empty(t, f.Logs("an attempt failed"))
}

func TestNoPartOfAJoinedErrorIsLost(t *testing.T) {
	t.Parallel()
	f := newFixture(t, rig.Portless, saga.OnRejected(bank.Bump, func(_ context.Context, run *saga.Run, rejected saga.Rejected[rig.Step]) error {
		run.Then(call(bank.Add, "refund", rejected.Body.By))
		return nil
	})).grow(1)
	var attempts atomic.Int32
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) (other error) {
		if run.Source.ID != "c" {
			return nil
		}
		if attempts.Add(1) == 1 {
			other = errBroken
		}
		_, first := run.Call(ctx, call(bank.Bump, "missing", 1))
		_, second := run.Call(ctx, call(bank.Bump, "absent", 10))
		return fmt.Errorf("pay: %w", errors.Join(first, errors.Join(other, second), first))
	})
	f.Nodes[0].Must(bank.Add.To("c", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "watcher")))
	assert.EqualValues(t, 2, attempts.Load())
	assert.EqualValues(t, 11, f.Nodes[0].Total("refund"))

	attempts.Store(0)
	f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
		if run.Source.ID != "c" {
			return nil
		}
		attempts.Add(1)
		_, rejection := run.Call(ctx, call(bank.Bump, "missing", 100))
		return saga.Unrecoverable(errors.Join(rejection, errBroken))
	})
	_, err := f.Nodes[0].Send(t.Context(), bank.Add.To("c", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "watcher")))
	require.ErrorIs(t, err, domain.ErrParked)
	assert.EqualValues(t, 1, attempts.Load())
	assert.EqualValues(t, 11, f.Nodes[0].Total("refund"))
}

func TestARejectionThatNobodyDealsWithParksAtOnce(t *testing.T) {
	t.Parallel()
	for name, rules := range map[string][]saga.Rule{
		"with no handler": nil,
		"of a compensation": {saga.OnRejected(bank.Bump, func(ctx context.Context, run *saga.Run, rejected saga.Rejected[rig.Step]) error {
			_, err := run.Call(ctx, call(bank.Bump, rejected.Target.ID+"-too", 1))
			return err
		})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := cluster(t, nil, rules...)
			f.callOnEach(call(bank.Bump, "missing", 1))
			_, err := f.Nodes[0].Send(t.Context(), bank.Add.To("c", rig.Step{By: 1}).WaitFor(domain.Handled("bank", "watcher")))
			require.ErrorIs(t, err, domain.ErrNotFound)

			parked := f.awaitParked(1)
			assert.Regexp(t, `^bank.counter.bump for "missing(-too)?": wow.aggregate.not-found`, parked.Reason)
			assert.Len(t, f.attemptsAt("c"), 1)
			assert.Equal(t, 2+len(rules), f.Stored(f.Store))
		})
	}
}

func TestAResumeDecidesTheRejectedCallAloneAfresh(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			outcomes, err := run.CallAll(ctx, call(bank.Add, "first", 1), call(bank.Bump, "ignored", 1), call(bank.Bump, "needed", 1))
			if err == nil && outcomes[2].Rejection != nil {
				return outcomes[2].Rejection
			}
			return err
		})
		f.commit("c")
		pass(time.Hour)
		assert.Len(t, f.attemptsAt("c"), 1, "slow retries leave it alone")

		resume := func() {
			require.NoError(t, f.Nodes[0].Resume(t.Context(), watcher, bank.Kind.Ref("c")))
			pass(time.Second)
		}
		resume()
		assert.Len(t, f.parked(), 1)
		f.Nodes[0].Must(call(bank.Add, "needed", 10))
		f.Nodes[0].Must(call(bank.Add, "ignored", 10))
		resume()
		assert.Empty(t, f.parked())
		for id, total := range map[string]int64{"first": 1, "ignored": 10, "needed": 11} {
			assert.Equal(t, total, f.Nodes[0].Total(id), id)
		}
	})
}

func TestAHandlerCannotTakeAFailedCallForARejection(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.handle(func(ctx context.Context, run *saga.Run, _ rig.Step) error {
			if _, err := run.Call(ctx, bank.Add.To("target", rig.Step{Fault: rig.PanicInDecide})); err != nil {
				_, _ = run.Call(ctx, call(bank.Add, "compensation", 1))
			}
			return nil
		})
		f.commit("c")
		assert.Equal(t, domain.ErrFailed.Error(), f.awaitParked(1).Code)
		assert.Empty(t, f.Log("compensation"))
	})
}

func TestAMistakenCallParksWithItsFix(t *testing.T) {
	t.Parallel()
	twice := call(bank.Add, "target", 1)
	for fix, requests := range map[string][]domain.Request{
		"give each call a key with WithKey": {twice, twice},
		"not listed in the saga's Calls":    {call(bank.Open, "target", 1)},
		"has a derived request id":          {twice.WithRequestID("mine")},
		"":                                  {twice.WithKey("a"), twice.WithKey("b")},
	} {
		t.Run(fix, func(t *testing.T) {
			t.Parallel()
			bubble(t, nil, func(t *testing.T, f *fixture) {
				f.handle(func(_ context.Context, run *saga.Run, _ rig.Step) error { run.Then(requests...); return nil })
				f.commit("c")
				if pass(0); fix == "" {
					assert.Len(t, f.Log("target"), 2)
				} else {
					assert.Contains(t, f.awaitParked(1).Reason, fix)
					assert.Len(t, f.attemptsAt("c"), 1)
				}
			})
		})
	}
}

func TestALoopIsParkedWithItsChain(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.handle(func(ctx context.Context, run *saga.Run, step rig.Step) error {
			_, err := run.Call(ctx, bank.Add.To(map[string]string{"ping": "100% pong", "100% pong": "ping"}[run.Source.ID], step))
			return err
		})
		f.commit("ping")
		link := "bank.counter/(0)/%s@%d by add, after "
		assert.Contains(t, f.awaitParked(33).Reason,
			"looks like a loop: "+fmt.Sprintf(link+link+link, "ping", 33, "100%25 pong", 32, "ping", 32))
		assert.Equal(t, 65, f.Stored(f.Store))
	})
}

func TestACallThatCanNeverBeValidGoesToTheCompensation(t *testing.T) {
	t.Parallel()
	step := rig.Step{By: 7, Tag: "call"}
	for cause, request := range map[string]domain.Request{
		"aggregate id is padded":     bank.Bump.To("bob ", step),
		"aggregate id is blank":      bank.Bump.To("", step),
		"aggregate id contains '/'":  warehouse.Bump.To("a/b", step),
		"tenant id is blank":         bank.Bump.To("bob", step).ForTenant(" "),
		"and the limit is":           bank.Bump.To("bob", rig.Step{By: 7, Text: strings.Repeat("x", 1<<20)}),
		"cannot be encoded":          bank.Bump.To("bob", rig.Step{By: 7, Text: "\xff"}),
		"body: ":                     bank.Bump.To("bob", step).WithJSON([]byte(`{"by":7,`)),
		`there is no counter "gone"`: bank.Bump.To("gone", rig.Step{}).WithJSON([]byte(`{"by":7}`)),
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			refund := func(ctx context.Context, run *saga.Run, rejected saga.Rejected[rig.Step]) error {
				assert.ErrorContains(t, rejected.Err, cause)
				assert.Equal(t, request.ID, rejected.Target.ID)
				_, err := run.Call(ctx, call(bank.Add, "refund", rejected.Body.By))
				return err
			}
			bubble(t, nil, func(t *testing.T, f *fixture) {
				f.Nodes[0].Leave()
				f.rules = []saga.Rule{saga.OnRejected(bank.Bump, refund), saga.OnRejected(warehouse.Bump, refund)}
				n := f.start(func(c *troupe.Config) { c.Peers = map[string][]string{"warehouse": {"http://warehouse.invalid"}} })
				f.callOnEach(request)
				f.commit("c")
				pass(time.Second)
				assert.Empty(t, f.parked())
				assert.EqualValues(t, 7, n.Total("refund"))
			})
		})
	}
}
