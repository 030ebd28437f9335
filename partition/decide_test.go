package partition_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A client that is told "accepted" learns the id that its command was given, and
// may repeat it under that id while the original is still on its way to the owner.
func TestARepeatThatOvertakesItsOriginalIsNotDecidedAgain(t *testing.T) {
	withTrio(t, func(c *trio) {
		original := c.add("a", longWait)
		original.ID, original.Anonymous = original.RequestID, true

		c.requireCommitted(c.route("a", longWait), "a", "owner")
		outcome := c.router.Route(c.T.Context(), original)
		require.Nil(c.T, outcome.Err)
		assert.True(c.T, outcome.Duplicate)
		c.requireRanOnce("a", "owner")
	})
}
