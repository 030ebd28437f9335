package partition_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestCommitAtItsLimitsIsStoredAndLoadedAndOneBeyondIsRefused(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 0, rig.Portless)
		noted := domain.NewEvent[string](s.Kind, "n")
		notes := domain.NewAggregate(s.Kind,
			domain.Handle(s.Add, func(_ int, step rig.Step) (domain.Events, error) {
				return slices.Repeat(noted.Of(""), int(step.By)), nil
			}),
			domain.Handle(s.Bump, func(_ int, step rig.Step) (domain.Events, error) {
				return noted.Of(strings.Repeat("x", int(step.By)-len(`n""`))), nil
			}),
			domain.Apply(noted, func(count *int, _ string) { *count++ }))
		n := s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{notes} })

		n.Must(s.Add.To("c", rig.Step{By: 65536}))
		n.Must(s.Bump.To("c", rig.Step{By: 4 << 20}))
		_, err := n.Send(t.Context(), s.Add.To("c", rig.Step{By: 65537}))
		require.ErrorContains(t, err, "has 65537 events, and the limit is 65536")
		_, err = n.Send(t.Context(), s.Bump.To("c", rig.Step{By: 4<<20 + 1}))
		require.ErrorContains(t, err, "events are larger than 4194304 bytes")

		_, loaded := coldLoad(t, s, notes)
		assert.Equal(t, 65537, loaded.Value)
	})
}

func TestStateBeyondItsLimitCannotGrowAndCanBeReadAndEmptied(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const size = 32<<20 + 1
		s := rig.New(t).Service("bank", 0, rig.Portless)
		text := strings.Repeat("x", size+1)
		texts := domain.NewAggregate(s.Kind,
			domain.Handle(s.Add, func(_ string, step rig.Step) (domain.Events, error) { return s.Added.Of(step), nil }),
			domain.Apply(s.Added, func(state *string, step rig.Step) { *state = text[:step.By] }))
		n := s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{texts} })
		n.Must(s.Add.To("c", rig.Step{By: size, Text: text[:5000]})) // enough to have it measured

		_, err := n.Send(t.Context(), s.Add.To("c", rig.Step{By: size + 1}))
		require.ErrorIs(t, err, domain.ErrFailed)
		require.ErrorContains(t, err, "the state is larger than 33554432 bytes")

		state, err := troupe.State(t.Context(), n.Node, texts, "c") // which loads it again
		require.NoError(t, err)
		assert.Len(t, state.Value, size)
		n.Must(s.Add.To("c", rig.Step{By: 1}))
		n.Must(s.Add.To("c", rig.Step{By: 2}))
	})
}
