package partition_test

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/base/strictjson/jsontest"
	"github.com/troupe/troupe/internal/message"
)

func TestPeerRefusesAForwardWhoseTimeHasRunOut(t *testing.T) {
	withTrio(t, func(c *trio) {
		_, err := c.accept("owner", c.add("a", 0))
		require.ErrorIs(c.T, err, domain.ErrWaitTimeout)
		c.requireRanOn("a")
	})
}

// The channel checks only its own line, which holds a body as a string.
func TestForwardedBodyThatIsNoValidJSONIsMalformedAndStoresNothing(t *testing.T) {
	withTrio(t, func(c *trio) {
		for _, bad := range jsontest.Spoil(`{"by":1,"tag":"a"}`, "by") {
			cmd := c.add("a", longWait)
			if cmd.Body = []byte(bad.Text); strictjson.CheckBody(cmd.Body) == nil { // or the channel refuses it
				reply, err := c.accept("owner", cmd)
				require.NoError(c.T, err)
				require.ErrorIs(c.T, (<-reply).Err, domain.ErrMalformed, bad.Name)
			}
		}
		c.requireRanOn("a")
	})
}

func TestStuckOwnerWithdrawsAQueuedForwardAtItsDeadlineAndAnswersOneThatItIsDeciding(t *testing.T) {
	withTrio(t, func(c *trio) {
		release := c.Hold("a")
		deciding, err := c.accept("owner", c.add("a", time.Second))
		require.NoError(c.T, err)
		behind := c.add("behind", shortWait)
		behind.Ref.ID = "a"
		queued, err := c.accept("owner", behind)
		require.NoError(c.T, err)

		c.requireFailed(<-queued, domain.ErrWaitTimeout, shortWait)
		release()
		c.requireCommitted(<-deciding, "a", "owner")
		assert.Empty(c.T, c.Deciders("behind"))
	})
}

// withdrawMany has the owner withdraw commands for the counter, half at their deadline and half because
// their sender gives up. It returns how many of them are still in memory.
func (c *trio) withdrawMany(id string) (kept int) {
	local := c.startRouter("owner")
	var commands []weak.Pointer[message.Command]
	for i := range 200 {
		cmd, ctx := c.add(id, time.Millisecond), c.T.Context()
		if i%2 == 0 {
			cmd.Deadline, ctx = time.Now().Add(longWait), c.Within(time.Millisecond)
		}
		require.ErrorIs(c.T, local.Route(ctx, cmd).Err, domain.ErrWaitTimeout)
		commands = append(commands, weak.Make(cmd))
	}
	synctest.Wait()
	runtime.GC()
	for _, cmd := range commands {
		if cmd.Value() != nil {
			kept++
		}
	}
	return kept
}

func TestWithdrawnJobsDoNotPileUpInFrontOfAStuckOwner(t *testing.T) {
	withTrio(t, func(c *trio) {
		release := c.block("a")
		assert.Less(c.T, c.withdrawMany("a"), 4)
		release()
		c.requireRanOn("a")
	})
}

func TestWithdrawnJobsDoNotPileUpBehindASlowLoad(t *testing.T) {
	withTrio(t, func(c *trio) {
		loaded := make(chan struct{})
		c.store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Load" {
				<-loaded
			}
			return call()
		})
		assert.Less(c.T, c.withdrawMany("a"), 4)
		close(loaded)
		c.requireRanOn("a")
	})
}

// A client that is told "accepted" learns the id that its command was given, and
// may repeat it under that id while the original is still on its way to the owner.
func TestARepeatThatOvertakesItsOriginalIsNotDecidedAgain(t *testing.T) {
	withTrio(t, func(c *trio) {
		original := c.add("a", longWait)
		original.ID, original.Anonymous = original.RequestID, true
		c.requireCommitted(c.route("a"), "a", "owner")
		repeated := c.router.Route(c.T.Context(), original)
		c.requireCommitted(repeated, "a", "owner")
		assert.True(c.T, repeated.Duplicate)
	})
}
