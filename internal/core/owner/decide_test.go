package owner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

type noWatch struct{}

func (noWatch) Enter(aggregate.Call) error { return nil }
func (noWatch) Leave()                     {}

// A catch-up puts the decisions of several turns into one batch, so a suspect's can follow one that is decided again.
func TestNoDecisionIsStoredWithoutThoseBeforeIt(t *testing.T) {
	type step struct{ ChangesState bool }
	kind := domain.Kind{Context: "bank", Name: "jar"}
	add, added := domain.NewCommand[step](kind, "add", domain.MayCreate), domain.NewEvent[step](kind, "added")
	catalog, err := aggregate.NewCatalog([]domain.Definition{domain.NewAggregate(kind,
		domain.Handle(add, func(state []int, s step) (domain.Events, error) {
			if s.ChangesState {
				state[0]++
			}
			return added.Of(s), nil
		}),
		domain.Apply(added, func(state *[]int, _ step) { *state = append(*state, 0) }))})
	require.NoError(t, err)

	c := New(Config{Options: &aggregate.Options{SnapshotInterval: 100, FilterBytes: 1 << 10}, Watch: noWatch{}, PendingBytes: 1 << 20, MaxReads: 1, OptimisticAfter: 16, MaxTail: 1}, store.Head{})
	now, ids := time.Unix(1e9, 0), new(message.IDs)
	submit := func(s step, suspect bool) {
		j := new(Job)
		j.Command, j.Suspect = new(message.Command), suspect
		require.Nil(t, j.Command.FromRequest(add.To("a", s)))
		j.Command.Complete(now, ids)
		j.Handler, _ = catalog.Check(j.Command)
		c.Submit(j)
	}
	turn := func(inputs ...Input) Effects {
		for _, input := range inputs {
			c.Step(input)
		}
		for c.HasWork() {
			c.Decide(now)
		}
		return c.Ready()
	}
	loadNothing := func(effects Effects) Effects {
		require.Len(t, effects.Reads, 1)
		effects.Reads[0].Take(new(store.History), noWatch{})
		return turn(effects.Reads[0])
	}

	submit(step{}, false)
	first := loadNothing(turn()).Batch
	submit(step{}, true)
	second := turn().Batch
	catchUp := turn(first, second).CatchUp // neither is stored
	submit(step{ChangesState: true}, false)
	require.Nil(t, turn(catchUp).Batch, "all three are decided again")

	var versions []int64
	for _, j := range loadNothing(turn()).Batch.jobs {
		versions = append(versions, j.Outcome.Version)
	}
	assert.Equal(t, []int64{1, 2, 0}, versions, "and only the last fails")
}
