package troupe_test

import (
	"crypto/rand"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/rig"
)

// salted is written anew each time, as a field is that encrypts itself.
type salted struct{ text string }

func (s salted) MarshalText() ([]byte, error) { return []byte(rand.Text() + ":" + s.text), nil }

func (s *salted) UnmarshalText(text []byte) error {
	_, s.text, _ = strings.Cut(string(text), ":")
	return nil
}

func TestStateWhoseEncodingVariesIsNoMistake(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 0, rig.Portless)
		secrets := counting(s, new(atomic.Int64), func(state *[]salted, step rig.Step) { *state = append(*state, salted{step.Tag}) })
		n := s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{secrets} })
		for range 3 {
			n.Must(s.Add.To("c", rig.Step{By: 1, Tag: "x"}))
		}
		state, err := troupe.State(t.Context(), n.Node, secrets, "c")
		require.NoError(t, err)
		assert.Equal(t, []salted{{"x"}, {"x"}, {"x"}}, state.Value)
		assert.Empty(t, s.Logs("level=ERROR"))
	})
}

func TestSlowCommandThatIsDecidedAgainGetsItsTimeAgain(t *testing.T) {
	t.Parallel()
	withCareless(t, "after a conflict", func(t *testing.T, c *careless) {
		rival := c.Start(nil)
		c.decide = func(pantry) error { time.Sleep(4 * time.Second); return nil }
		slow := rig.Go(func() (int, error) { return 0, c.send("p", faulty) })
		synctest.Wait()
		rival.Must(c.Add.To("p", rig.Step{By: 1}))
		_, err := slow()
		require.NoError(t, err)
	})
}
