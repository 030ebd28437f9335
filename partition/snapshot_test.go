package partition_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

// counting is the rig's counter with a state of type S, which counts the events that it applies.
func counting[S any](s *rig.Service, applied *atomic.Int64, apply func(*S, rig.Step)) *domain.Aggregate[S] {
	return domain.NewAggregate(s.Kind,
		domain.Handle(s.Add, func(_ S, step rig.Step) (domain.Events, error) { return s.Added.Of(step), nil }),
		domain.Apply(s.Added, func(state *S, step rig.Step) { applied.Add(1); apply(state, step) }))
}

// coldLoad reads the counter "c" on a new node.
func coldLoad[S any](t *testing.T, s *rig.Service, aggregate *domain.Aggregate[S]) (*rig.Node, domain.State[S]) {
	t.Helper()
	n := s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{aggregate} })
	state, err := troupe.State(t.Context(), n.Node, aggregate, "c")
	require.NoError(t, err)
	return n, state
}

func TestASnapshotServesOnlyTheShapeAndRevisionThatMadeIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSnapshotShapes)
}

func testSnapshotShapes(t *testing.T) {
	s := rig.New(t).Service("bank", 0, rig.Portless)
	var applied atomic.Int64
	sums := counting(s, &applied, func(sum *int64, step rig.Step) { *sum += step.By })
	writer := s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{sums} })
	const commits = 1030 // too many for a snapshot to hold their request ids
	for i := range commits {
		writer.Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID(fmt.Sprint(i)))
	}
	live, err := troupe.State(t.Context(), writer.Node, sums, "c")
	require.NoError(t, err)

	synctest.Wait()
	applied.Store(0)
	n, loaded := coldLoad(t, s, sums)
	assert.Equal(t, live, loaded)
	assert.EqualValues(t, 30, applied.Swap(0))
	assert.True(t, n.Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID("7")).Duplicate)

	_, revised := coldLoad(t, s, counting(s, &applied, func(sum *int64, step rig.Step) { *sum += 2 * step.By }).WithRevision(2))
	assert.EqualValues(t, 2*commits, revised.Value)
	_, reshaped := coldLoad(t, s, counting(s, &applied, func(sum *uint64, _ rig.Step) { *sum += 3 }))
	assert.EqualValues(t, 3*commits, reshaped.Value)
}

func TestAShortHistorysRequestIDsComeWithItsSnapshot(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, func(c *troupe.Config) { rig.Portless(c); c.SnapshotInterval = 10 })
	for i := range 20 {
		s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID(fmt.Sprint(i)))
	}
	n := s.Start(nil)
	for i := range 30 {
		assert.Equal(t, i < 20, n.Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID(fmt.Sprint(i))).Duplicate)
	}
}

func TestAStateThatWouldNotComeBackExactlyIsReplayed(t *testing.T) {
	t.Parallel()
	type tags struct {
		Seen map[string]int `json:"seen,omitempty"` // when empty, it would come back nil
	}
	s := rig.New(t).Service("bank", 0, func(c *troupe.Config) { rig.Portless(c); c.SnapshotInterval = 1 })
	tagged := counting(s, new(atomic.Int64), func(state *tags, step rig.Step) {
		if step.Tag == "" {
			state.Seen = map[string]int{}
		} else {
			state.Seen[step.Tag]++
		}
	})
	s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{tagged} }).Must(s.Add.To("c", rig.Step{}))
	n, _ := coldLoad(t, s, tagged)
	n.Must(s.Add.To("c", rig.Step{Tag: "x"}))
	assert.Len(t, s.Logs("gets no snapshot"), 1)
}

func TestTheHistoryListsCommitsInPages(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	for i := range int64(5) {
		s.Nodes[0].Must(s.Add.To("c", rig.Step{By: i + 1}).WithRequestID(fmt.Sprint("r", i)))
		s.Nodes[0].Must(s.Add.To("c", rig.Step{}).WithRequestID(fmt.Sprint("no-op", i)))
	}
	var pages [][]string
	for from, more := uint64(0), true; more; more = from != 0 {
		history, err := s.Nodes[1].History(t.Context(), s.Kind.Ref("c"), from, 2)
		require.NoError(t, err)
		var page []string
		for _, commit := range history.Commits {
			page = append(page, fmt.Sprintf("%d %s %s %s", commit.Version, commit.Command, commit.RequestID, commit.Events[0].Data))
		}
		pages, from = append(pages, page), history.Next
	}
	assert.Equal(t, [][]string{
		{`1 add r0 {"by":1}`, `2 add r1 {"by":2}`}, {`3 add r2 {"by":3}`, `4 add r3 {"by":4}`}, {`5 add r4 {"by":5}`},
	}, pages)

	_, err := s.Nodes[1].History(t.Context(), s.Kind.Ref("c"), 0, 0)
	require.ErrorIs(t, err, domain.ErrQueryInvalid)
}

func TestStateWhosePartsShareMemoryIsTheSameHoweverItIsLoaded(t *testing.T) {
	t.Parallel()
	type shelves struct {
		All    []*rig.Count `json:"all"`
		Latest *rig.Count   `json:"latest"`
	}
	s := rig.New(t).Service("bank", 0, func(c *troupe.Config) { rig.Portless(c); c.SnapshotInterval = 1 })
	shared := counting(s, new(atomic.Int64), func(state *shelves, step rig.Step) {
		if state.Latest == nil {
			state.Latest = new(rig.Count)
			state.All = append(state.All, state.Latest)
		}
		state.Latest.Total += step.By
	})
	s.Start(func(c *troupe.Config) { c.Aggregates = []domain.Definition{shared} }).Must(s.Add.To("c", rig.Step{By: 1}))
	n, _ := coldLoad(t, s, shared)
	n.Must(s.Add.To("c", rig.Step{By: 1}))

	state, err := troupe.State(t.Context(), n.Node, shared, "c")
	require.NoError(t, err)
	assert.EqualValues(t, 2, state.Value.All[0].Total)
	assert.NotEmpty(t, s.Logs("gets no snapshot", "share a pointer"))
}
