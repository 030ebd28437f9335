package partition_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/router"
)

func TestMinimalChannelOnlyForwardsAndGivesNoGrace(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.before = func(ctx context.Context, _ string) error { async.Sleep(ctx, forwardTimeout-1); return nil }
		slow, accepted := c.add("slow", longWait), 0
		slow.Accepted = func() { accepted++ }
		c.requireCommitted(c.router.Route(c.T.Context(), slow), "slow", "owner")
		assert.Equal(c.T, 1, accepted)

		c.before, c.start = nil, time.Now()
		release := c.Hold("silent")
		c.requireFailed(c.route("silent"), domain.ErrUnknown, forwardTimeout)
		release()
		c.requireRanOn("silent", "owner")
	})
}

func TestForwardTimeoutIsOneBudgetForAllCandidates(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.before = func(ctx context.Context, _ string) error { async.Sleep(ctx, 2*time.Second); return errUnsent }
		c.requireFailed(c.route("a"), domain.ErrBusy, forwardTimeout)
		c.requireRanOn("a")
		_, stats := c.hosts["entry"].Stats()
		assert.EqualValues(c.T, 1, stats.Busy, "it is counted where it was turned away")
	})
}

func TestCommandThatEntersAtItsOwnerOrCannotBeEncodedTouchesNoChannel(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.before = func(context.Context, string) error { return errors.New("it was forwarded") }
		unencodable := c.add("unencodable", longWait)
		unencodable.Origin = &domain.Origin{Owner: "\xff"}
		c.requireFailed(c.router.Route(c.T.Context(), unencodable), domain.ErrMalformed, 0)

		c.router.Update(ranking{})
		c.requireCommitted(c.route("a"), "a", "entry")
	})
}

func TestForwardIsNotPassedOnWhenTwoViewsPointAtEachOther(t *testing.T) {
	withTrio(t, func(c *trio) {
		ownersRouter := c.startRouter("owner", "entry")
		c.requireCommitted(c.route("a"), "a", "owner")
		c.requireCommitted(ownersRouter.Route(c.T.Context(), c.add("b", longWait)), "b", "entry")
	})
}

func TestClosingPeerDecidesNothingAndTheRouterMovesOn(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.block("queued")
		queued := c.routing("queued")
		require.Error(c.T, c.hosts["owner"].Stop(c.Within(time.Second)), "the blocker is cut short")
		c.requireCommitted(<-queued, "queued", "next")
		c.requireCommitted(c.route("new"), "new", "next")
	})
}

func TestClientThatStopsWaitingIsAnsweredAtOnceAndTheOwnerStillCommits(t *testing.T) {
	withTrio(t, func(c *trio) {
		release := c.Hold("a")
		c.requireFailed(c.router.Route(c.Within(time.Second), c.add("a", longWait)), domain.ErrWaitTimeout, time.Second)
		release()
		c.requireRanOn("a", "owner")
	})
}

func TestOutageIsToldAndLoggedFromItsFirstMomentsToItsEnd(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.report("owner", router.Report{Down: errors.New("lost")})
		c.requireCommitted(c.route("a"), "a", "next")
		require.Zero(c.T, c.outages.Load())
		<-time.After(time.Second)
		require.EqualValues(c.T, 1, c.outages.Load())

		c.report("owner", router.Report{Up: true})
		c.requireCommitted(c.route("b"), "b", "owner")
		assert.Zero(c.T, c.outages.Load())
		assert.Len(c.T, c.Logs("level=WARN", "peer=owner"), 1)
		assert.Len(c.T, c.Logs("can be reached again", "peer=owner"), 1)
	})
}

func TestStopWaitsForRepliesFromAPeerThatHasLeft(t *testing.T) {
	withTrio(t, func(c *trio) {
		time.AfterFunc(time.Second, c.Hold("a"))
		open := c.routing("a")
		c.router.Update(ranking{"next"})
		c.router.Stop(c.T.Context())
		assert.Equal(c.T, time.Second, time.Since(c.start))
		c.requireCommitted(<-open, "a", "owner")
		c.requireCommitted(c.route("later"), "later", "entry")
	})
}

func TestStopEndsWithItsContextAndLeavesNoSenderWaiting(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.Hold("a")
		open := c.routing("a")
		c.router.Stop(c.Within(time.Second))
		c.requireFailed(<-open, domain.ErrUnknown, time.Second)
	})
}
