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
	"github.com/troupe/troupe/partition"
)

func TestRouterConnectsOnceToANewPeerAndAgainBeforeEachForward(t *testing.T) {
	withTrio(t, func(c *trio) {
		for range 3 {
			c.follow(ranking{"owner", "next"})
		}
		require.Equal(c.T, []string{"connect"}, c.owner.called())
		c.requireCommitted(c.route("a", longWait), "a", "owner")
		assert.Equal(c.T, []string{"connect", "connect", "reserve", "forward", "reply"}, c.owner.called())
		assert.Equal(c.T, []string{"connect"}, c.next.called())
	})
}

func TestCommandThatEntersAtItsOwnerTouchesNoChannel(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.follow(rankings{})
		c.requireCommitted(c.route("a", longWait), "a", "entry")
		assert.Equal(c.T, []string{"connect"}, c.owner.called())
		assert.Equal(c.T, []string{"connect"}, c.next.called())
	})
}

func TestForwardIsNotPassedOnWhenTwoViewsPointAtEachOther(t *testing.T) {
	withTrio(t, func(c *trio) {
		back := &scriptedChannel{host: c.entry}
		ownersRouter := c.startRouter(c.owner.host, map[string]partition.Channel{"entry": back})
		ownersRouter.Update(ranking{"entry"})
		c.requireCommitted(c.route("a", longWait), "a", "owner")
		assert.NotContains(c.T, back.called(), "forward")
		c.requireCommitted(ownersRouter.Route(c.T.Context(), c.add("b", longWait)), "b", "entry")
	})
}

func TestCommandsStepPastAPeerUntilItCanBeReachedAgain(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("connect", after(0, errNoRoute))
		c.requireCommitted(c.route("a", longWait), "a", "next")
		c.requireCommitted(c.route("b", longWait), "b", "next")
		require.Equal(c.T, []string{"connect"}, c.owner.called())

		<-time.After(time.Minute)
		c.owner.script(nil)
		<-time.After(2 * time.Second)
		c.requireCommitted(c.route("c", longWait), "c", "owner")
		assert.Len(c.T, c.Logs("level=WARN"), 1)
	})
}

func TestNoCommandWaitsForTheConnectAfterALoss(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("reserve", after(time.Second, nil))
		queued := c.routing("queued", longWait)
		c.owner.on("connect", after(time.Minute, nil))
		c.owner.lost(errStreamBroke)

		c.requireCommitted(c.route("new", longWait), "new", "next")
		assert.Zero(c.T, time.Since(c.start))
		c.requireCommitted(<-queued, "queued", "next")
		assert.EqualValues(c.T, 1, c.outages.Load())

		<-time.After(time.Minute)
		c.owner.script(nil)
		c.requireCommitted(c.route("back", longWait), "back", "owner")
		assert.Zero(c.T, c.outages.Load())
	})
}

func TestConnectionThatIsReplacedAtOnceIsNoOutage(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.lost(errStreamBroke)
		<-time.After(time.Second)
		c.requireCommitted(c.route("a", longWait), "a", "owner")
		assert.Empty(c.T, c.Logs("level=WARN"))
	})
}

func TestForwardThatNeedNotWaitSkipsConnectAndReserve(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.script(nil)
		c.owner.open = true
		c.requireCommitted(c.route("a", longWait), "a", "owner")
		assert.Equal(c.T, []string{"forward", "reply"}, c.owner.called())
	})
}

func TestPeerIsFoundDownEvenIfNoCommandOutlastsAConnect(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("connect", after(2*shortWait, errNoRoute))
		c.requireFailed(c.route("hasty", shortWait), domain.ErrWaitTimeout, shortWait)
		<-time.After(3 * shortWait)
		c.requireRanNowhere("hasty")
		c.requireCommitted(c.route("b", shortWait), "b", "next")
	})
}

func TestPeerThatLeavesIsClosedAndNoLongerDialled(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("connect", after(0, errNoRoute))
		c.requireCommitted(c.route("a", longWait), "a", "next")
		c.follow(ranking{"next"})
		<-time.After(time.Minute)
		require.Equal(c.T, []string{"connect", "close"}, c.owner.called())

		c.owner.script(nil)
		c.follow(ranking{"owner", "next"})
		c.requireCommitted(c.route("b", longWait), "b", "owner")
	})
}

func TestForwardBeyondThePeersLimitIsBusyAndGoesNowhereElse(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.follow(rankings{c.partitionOf("a"): {"owner", "next"}, c.partitionOf("other"): {"next"}})
		for range 2 { // the second round finds the count back at zero
			c.start = time.Now()
			var stuck []<-chan message.Outcome
			for _, method := range [forwardsPerPeer]string{"connect", "reserve", "forward"} {
				c.owner.on(method, after(shortWait, errNoRoute))
				stuck = append(stuck, c.routing("a", shortWait))
				require.Empty(c.T, stuck[len(stuck)-1])
			}
			c.owner.script(nil)
			c.requireFailed(c.route("a", longWait), domain.ErrBusy, 0)
			require.Empty(c.T, c.owner.called())
			c.requireCommitted(c.route("other", longWait), "other", "next")
			c.requireCommitted(c.route("local", longWait), "local", "entry")
			for _, outcome := range stuck {
				c.requireFailed(<-outcome, domain.ErrWaitTimeout, shortWait)
			}
			c.requireRanNowhere("a")
		}
	})
}

func TestStopWaitsForRepliesFromAPeerThatHasLeft(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("close", after(time.Second, nil))
		c.follow(ranking{"next"})
		c.router.Stop(c.T.Context())
		assert.Equal(c.T, time.Second, time.Since(c.start))
	})
}

func TestStopClosesAllChannelsAtOnceAndEndsWithItsContext(t *testing.T) {
	withTrio(t, func(c *trio) {
		c.owner.on("close", after(time.Hour, nil))
		c.next.on("close", after(time.Hour, nil))
		stopped := make(chan struct{})
		go func() {
			c.router.Stop(c.Within(time.Second))
			close(stopped)
		}()
		synctest.Wait()
		assert.Equal(c.T, []string{"close"}, c.owner.called())
		assert.Equal(c.T, []string{"close"}, c.next.called())
		<-stopped
		assert.Equal(c.T, time.Second, time.Since(c.start))
	})
}

func TestMinimalChannelOnlyForwards(t *testing.T) {
	withTrio(t, func(c *trio) {
		minimal := partition.Minimal(c.owner)
		assert.Zero(c.T, minimal.Grace())
		c.router = c.startRouter(c.entry, map[string]partition.Channel{"owner": minimal})
		c.owner.on("forward", after(forwardTimeout-1, nil))
		c.follow(ranking{"owner"})
		c.requireCommitted(c.route("slow", longWait), "slow", "owner")
		require.Equal(c.T, []string{"forward", "reply"}, c.owner.called())

		c.start = time.Now()
		c.owner.on("reply", func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		c.requireFailed(c.route("silent", longWait), domain.ErrUnknown, forwardTimeout)
		c.requireRanOnce("silent", "owner")
	})
}
