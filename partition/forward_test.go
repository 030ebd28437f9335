package partition_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
)

// withEitherDeadline runs a test with a wait that ends before the forward
// timeout, and with one that ends after it. Code is that of a command which has
// run nowhere by the forward's deadline.
func withEitherDeadline(t *testing.T, test func(c *trio, wait, deadline time.Duration, code domain.Code)) {
	t.Helper()
	t.Parallel()
	t.Run("the wait ends first", func(t *testing.T) {
		withTrio(t, func(c *trio) { test(c, shortWait, shortWait, domain.ErrWaitTimeout) })
	})
	t.Run("the forward timeout ends first", func(t *testing.T) {
		withTrio(t, func(c *trio) { test(c, longWait, forwardTimeout, domain.ErrBusy) })
	})
}

func TestConnectingIsNotChargedToTheForwardTimeout(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.script(map[string]step{"connect": after(2*forwardTimeout, nil), "forward": after(forwardTimeout-1, nil)})
		c.requireCommitted(c.route("a", longWait), "a", "owner")
	})
}

func TestForwardTimeoutIsOneBudgetForAllCandidates(t *testing.T) {
	withTrio(t, func(c *trio) {
		const connecting = 3 * time.Second
		c.owner.on("forward", after(forwardTimeout/2, errNoRoute))
		c.next.script(map[string]step{"connect": after(connecting, nil), "reserve": after(time.Hour, nil)})
		c.requireFailed(c.route("a", longWait), domain.ErrBusy, forwardTimeout+connecting)
		c.requireRanNowhere("a")
	})
}

func TestWaitThatEndsWhileConnectingSendsNothing(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]step{"still opening": after(time.Hour, nil), "just opened": grantedAsItEnds} {
		t.Run(name, func(t *testing.T) {
			withTrio(t, func(c *trio) {
				c.owner.on("connect", connect)
				c.requireFailed(c.route("a", shortWait), domain.ErrWaitTimeout, shortWait)
				c.requireRanNowhere("a")
				assert.NotContains(c.T, c.owner.called(), "reserve")
			})
		})
	}
}

func TestUnsentForwardGoesToEachCandidateOnce(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("forward", after(time.Second, errNoRoute))
		c.requireCommitted(c.route("a", longWait), "a", "next")

		c.owner.on("forward", after(time.Second, errNoRoute))
		c.next.on("reserve", after(time.Second, errNoRoute))
		c.requireCommitted(c.route("b", longWait), "b", "entry")
		assert.Equal(c.T, []string{"connect", "reserve", "forward"}, c.owner.called())
		assert.Equal(c.T, []string{"connect", "reserve"}, c.next.called())
	})
}

func TestClosingPeerDecidesNothingAndTheRouterMovesOn(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.block("queued")
		queued := c.routing("queued", longWait)

		require.Error(c.T, c.owner.host.Stop(c.Within(time.Second)), "the blocker is cut short")
		c.requireCommitted(<-queued, "queued", "next")
		c.requireCommitted(c.route("new", longWait), "new", "next")
	})
}

func TestPeerRefusesAForwardWhoseTimeHasRunOut(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("forward", after(forwardTimeout, nil))
		c.requireFailed(c.route("a", longWait), domain.ErrBusy, forwardTimeout)
		c.requireRanNowhere("a")
		assert.NotContains(c.T, c.owner.called(), "reply", "it was refused, not answered")
	})
}

func TestRefusalAfterTheDeadlineEndsTheSearch(t *testing.T) {
	withEitherDeadline(t, func(c *trio, wait, deadline time.Duration, code domain.Code) {
		c.owner.on("forward", after(deadline+time.Second, errNoRoute))
		c.requireFailed(c.route("a", wait), code, deadline+time.Second)
		c.requireRanNowhere("a")
		assert.Equal(c.T, []string{"connect"}, c.next.called())
	})
}

func TestCommandThatGetsNoSlotInTimeRunsNowhere(t *testing.T) {
	withEitherDeadline(t, func(c *trio, wait, deadline time.Duration, code domain.Code) {
		c.owner.on("reserve", after(time.Hour, nil))
		c.requireFailed(c.route("a", wait), code, deadline)
		c.requireRanNowhere("a")
		c.owner.script(nil)
		c.requireCommitted(c.route("a", wait), "a", "owner")
	})
}

func TestSlotGrantedAtTheDeadlineGoesBackUnused(t *testing.T) {
	withEitherDeadline(t, func(c *trio, wait, deadline time.Duration, code domain.Code) {
		c.owner.on("reserve", grantedAsItEnds)
		c.requireFailed(c.route("a", wait), code, deadline)
		c.requireRanNowhere("a")
		assert.Equal(c.T, []string{"connect", "reserve", "release"}, c.owner.called())
	})
}

func TestStuckOwnerWithdrawsAQueuedForwardAndSaysSoInsideTheGrace(t *testing.T) {
	withEitherDeadline(t, func(c *trio, wait, deadline time.Duration, code domain.Code) {
		release := c.block("a")
		c.owner.on("reply", after(forwardGrace-1, nil))
		c.requireFailed(c.route("a", wait), code, deadline+forwardGrace-1)
		release()
		c.requireRanNowhere("a")
	})
}

func TestOutcomeIsUnknownOnlyWhenTheGraceIsOver(t *testing.T) {
	withTrio(t, func(c *trio) {
		release := c.Hold("a")
		c.requireFailed(c.route("a", longWait), domain.ErrUnknown, forwardTimeout+forwardGrace)
		release()
		c.requireRanOnce("a", "owner")
		assert.True(c.T, c.route("a", longWait).Duplicate)
	})
}

func TestBrokenStreamLeavesTheOutcomeUnknownAndNamesNoPeer(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("reply", after(0, errStreamBroke))
		outcome := c.route("a", longWait)
		c.requireFailed(outcome, domain.ErrUnknown, 0)
		c.requireRanOnce("a", "owner")
		assert.NotContains(c.T, outcome.Err.Error(), "192.0.2.1")
		require.NoError(c.T, outcome.Err.Unwrap())
		assert.Equal(c.T, []string{"connect"}, c.next.called())
	})
}

func TestReadWhoseStreamBreaksMovesOn(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.requireCommitted(c.route("a", longWait), "a", "owner")
		c.owner.on("reply", after(0, errStreamBroke))
		outcome := c.router.Route(c.T.Context(), &message.Command{Ref: c.Kind.Ref("a")})
		require.Nil(c.T, outcome.Err)
		assert.EqualValues(c.T, 1, outcome.State.Version)
		assert.Contains(c.T, c.next.called(), "reply")
	})
}

func TestClientThatStopsWaitingGetsNoGraceAndTheOwnerStillCommits(t *testing.T) {
	withTrio(t, func(c *trio) {
		release := c.Hold("timed-out")
		c.requireFailed(c.router.Route(c.Within(shortWait), c.add("timed-out", shortWait)), domain.ErrWaitTimeout, shortWait)
		release()
		c.requireRanOnce("timed-out", "owner")

		release = c.Hold("gone")
		ctx, disconnect := context.WithCancel(c.T.Context())
		go func() {
			synctest.Wait()
			disconnect()
		}()
		c.requireFailed(c.router.Route(ctx, c.add("gone", longWait)), domain.ErrWaitTimeout, shortWait)
		release()
		c.requireRanOnce("gone", "owner")
	})
}
