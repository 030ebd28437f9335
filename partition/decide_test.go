package partition_test

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestAfterAThousandPanicsTheNextCommandWorks(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 1}))
	faults := []string{rig.PanicInDecide, rig.PanicInApply, rig.PanicInDecide, rig.PlainError}
	for i := range 1400 {
		_, err := s.Nodes[i%3].Send(t.Context(), s.Add.To("c", rig.Step{By: 10, Fault: faults[i%4]}).WithRequestID("r"))
		require.ErrorIs(t, err, domain.ErrFailed)
		require.NotContains(t, err.Error(), "secret")
	}
	assert.Len(t, s.Log("c"), 1)
	assert.NotEmpty(t, s.Logs("a secret in a panic", "counter.go"), "the log has the panic and its stack")

	assert.False(t, s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID("r")).Duplicate)
	assert.EqualValues(t, 2, s.Nodes[1].Total("c"))
}

func TestAPanicInApplySparesTheDecisionsAroundIt(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	var waits []func() (domain.Result, error)
	for i := range 300 {
		step := rig.Step{By: 1}
		if i%10 == 0 {
			step = rig.Step{By: 1000, Fault: rig.PanicInApply} // it panics after changing the state
		}
		waits = append(waits, rig.Go(func() (domain.Result, error) { return s.Nodes[i%3].Send(t.Context(), s.Add.To("c", step)) }))
	}
	for i, wait := range waits {
		_, err := wait()
		assert.Equal(t, i%10 == 0, err != nil, err)
	}
	assert.EqualValues(t, 270, s.Nodes[0].Total("c"))
	assert.Len(t, s.Log("c"), 270)
}

// diary is a state whose parts change on their way through JSON.
type diary struct {
	Times []time.Time `json:"times"`
	Words [][]string  `json:"words"`
}

type diaryEntry struct {
	At    time.Time `json:"at"`
	Words []string  `json:"words"`
}

func TestHandlersSeeOnlyWhatAReplayWouldSee(t *testing.T) {
	t.Parallel()
	kind := domain.Kind{Context: "bank", Name: "diary"}
	write, written := domain.NewCommand[diaryEntry](kind, "write", domain.MayCreate), domain.NewEvent[diaryEntry](kind, "written")
	var applied sync.Map
	diaries := domain.NewAggregate(kind,
		domain.Handle(write, func(_ diary, e diaryEntry) (domain.Events, error) {
			return written.Of(diaryEntry{At: time.Now()}).And(written.Of(e)), nil // a monotonic reading, and a nil slice
		}),
		domain.Apply(written, func(d *diary, e diaryEntry) {
			if d.Times, d.Words = append(d.Times, e.At), append(d.Words, e.Words); len(d.Times) == 2 {
				applied.Store(fmt.Sprintf("%v %#v", d.Times, d.Words), true)
			}
		}))
	s := rig.New(t).Service("bank", 1, func(c *troupe.Config) { c.Aggregates = []domain.Definition{diaries} })

	words := []string{"dear", "diary"}
	s.Nodes[0].Must(write.To("d", diaryEntry{Words: words}))
	words[0] = "changed by the caller"
	live, err := troupe.State(t.Context(), s.Nodes[0].Node, diaries, "d")
	require.NoError(t, err)
	replayed, err := troupe.State(t.Context(), s.Start(rig.Alone).Node, diaries, "d")
	require.NoError(t, err)
	assert.Equal(t, live, replayed)
	assert.Len(t, maps.Collect(applied.Range), 1)
}

func TestAnEventThatANodeCannotReadFailsOnlyThatAggregate(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, rig.Alone)
	s.Nodes[0].Must(s.Add.To("plain", rig.Step{By: 1}))
	s.Nodes[0].Must(s.Add.To("newer", rig.Step{By: 1, Text: "a member that the older build lacks"}))

	type olderStep struct {
		By int64 `json:"by"`
	}
	add, added := domain.NewCommand[olderStep](s.Kind, "add"), domain.NewEvent[olderStep](s.Kind, "added")
	older := s.Start(func(c *troupe.Config) {
		c.Aggregates = []domain.Definition{domain.NewAggregate(s.Kind,
			domain.Handle(add, func(_ int64, step olderStep) (domain.Events, error) { return added.Of(step), nil }),
			domain.Apply(added, func(total *int64, step olderStep) { *total += step.By }))}
	})
	_, err := older.Send(t.Context(), add.To("newer", olderStep{1}))
	require.ErrorIs(t, err, domain.ErrFailed)
	assert.NotEmpty(t, s.Logs("cannot be loaded", "/text"))
	assert.Len(t, s.Log("newer"), 1)
	assert.EqualValues(t, 2, older.Must(add.To("plain", olderStep{1})).Version)
}

func TestADecisionThatCannotBeStoredFailsWithItsCause(t *testing.T) {
	t.Parallel()
	kind := domain.Kind{Context: "bank", Name: "odd"}
	note, refused := domain.NewEvent[string](kind, "noted"), domain.NewRejection(kind, "refused")
	cases := map[string]struct {
		events domain.Events
		err    error
		want   domain.Code
	}{
		"does not apply the event bank.odd.unbound": {domain.NewEvent[string](kind, "unbound").Of(""), nil, domain.ErrUndeclaredEvent},
		"does not apply the event bank.odd.noted":   {domain.NewEvent[int](kind, "noted").Of(1), nil, domain.ErrUndeclaredEvent},
		"events are larger":                         {note.Of(strings.Repeat("x", 5<<20)), nil, domain.ErrFailed},
		"bank.odd.refused is larger":                {nil, refused.Withf("%40000s", ""), domain.ErrFailed},
		"the handler of try failed":                 {nil, domain.ErrBusy, domain.ErrFailed}, // which is no rejection
	}
	try := domain.NewCommand[rig.Step](kind, "try", domain.MayCreate)
	s := rig.New(t).Service("bank", 1, func(c *troupe.Config) {
		c.Aggregates = []domain.Definition{domain.NewAggregate(kind,
			domain.Handle(try, func(_ string, c rig.Step) (domain.Events, error) { return cases[c.Tag].events, cases[c.Tag].err }),
			domain.Apply(note, func(*string, string) {}))}
	})
	for cause, c := range cases {
		_, err := s.Nodes[0].Send(t.Context(), try.To("o", rig.Step{Tag: cause}).WithRequestID("r"))
		require.ErrorIs(t, err, c.want)
		require.ErrorContains(t, err, cause)
		require.NotErrorIs(t, err, domain.ErrBusy)
	}
	assert.Zero(t, s.Stored(s.Store))
}

func TestCallerMayChangeWhatItSentWhileThatIsQueued(t *testing.T) {
	t.Parallel()
	withCareless(t, "JSON", func(t *testing.T, c *careless) {
		body := []byte(`{"by":7}`)
		request := c.Add.To("p", rig.Step{}).WithJSON(body)
		copy(body, `{"by":9}`)
		c.node.Must(request)
		assert.JSONEq(t, `{"by":7}`, string(c.Log("p")[2].Events[0].Data))
	})
}
