package saga_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// passOn has the watcher add one less to the next counter, until a step of 1 leads to one of last.
func passOn(last int64) handler {
	return func(ctx context.Context, run *saga.Run, step rig.Step) error {
		next := bank.Add.To(run.Source.ID+"+", rig.Step{By: step.By - 1})
		if step.By == 1 {
			next = call(bank.Add, run.Source.ID+"+", last)
		}
		_, err := run.CallAll(ctx, next)
		return err
	}
}

func throughTwoHandlings() domain.Request {
	handled, committed := domain.Handled("bank", "watcher"), domain.Committed("bank")
	return bank.Add.To("c", rig.Step{By: 2}).WithRequestID("r").WaitFor(handled, committed, handled, committed)
}

func TestARepeatsWaitEndsAsTheFirstDidAfterARestart(t *testing.T) {
	t.Parallel()
	for last, want := range map[int64]error{1: nil, -1: bank.ErrNegative} {
		bubble(t, nil, func(t *testing.T, f *fixture) {
			f.handle(passOn(last))
			first, err := f.Nodes[0].Send(t.Context(), throughTwoHandlings())
			require.ErrorIs(t, err, want)
			require.Equal(t, "c++", first.Ref.ID)

			f.Nodes[0].Leave()
			again, err := f.start(nil).Send(t.Context(), throughTwoHandlings())
			require.ErrorIs(t, err, want)
			assert.True(t, again.Duplicate)
			assert.Equal(t, []any{first.Ref, first.CommandID, first.Version, first.Hop}, []any{again.Ref, again.CommandID, again.Version, again.Hop})
		})
	}
}

func TestARepeatLearnsHowAChainEndedAfterTheFirstWaitTimedOut(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		timedOut := make(chan struct{})
		f.handle(func(ctx context.Context, run *saga.Run, step rig.Step) error {
			<-timedOut
			return passOn(-1)(ctx, run, step)
		})
		_, err := f.Nodes[0].Send(f.Within(time.Second), throughTwoHandlings())
		close(timedOut)
		require.ErrorIs(t, err, domain.ErrWaitTimeout)

		again, err := f.Nodes[0].Send(t.Context(), throughTwoHandlings())
		require.ErrorIs(t, err, bank.ErrNegative)
		assert.Equal(t, "c++", again.Ref.ID)
	})
}

func TestARepeatsWaitForASkippedCommitIsNoSuccess(t *testing.T) {
	t.Parallel()
	bubble(t, nil, func(t *testing.T, f *fixture) {
		f.failOn("c", 1, saga.Unrecoverable(errBroken))
		request := bank.Add.To("c", rig.Step{By: 1}).WithRequestID("r").WaitFor(domain.Handled("bank", "watcher"))
		_, err := f.Nodes[0].Send(t.Context(), request)
		require.ErrorIs(t, err, domain.ErrParked)
		require.NoError(t, f.Nodes[0].Skip(t.Context(), watcher, bank.Kind.Ref("c")))
		f.awaitNoneParked()

		_, err = f.Nodes[0].Send(t.Context(), request)
		require.ErrorIs(t, err, domain.ErrParked)
		require.ErrorContains(t, err, "skipped")
	})
}
