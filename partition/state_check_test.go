package partition_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

// larder rejects a step whose jar is missing. One with a fault removes its jar, by mistake.
func larder(s *rig.Service, applied *atomic.Int64) *domain.Aggregate[map[string]int64] {
	return domain.NewAggregate(s.Kind,
		domain.Handle(s.Open, func(_ map[string]int64, step rig.Step) (domain.Events, error) { return s.Added.Of(step), nil }),
		domain.Handle(s.Bump, func(jars map[string]int64, step rig.Step) (domain.Events, error) {
			if step.Fault != "" {
				delete(jars, step.Tag)
			}
			if _, found := jars[step.Tag]; !found {
				return nil, s.ErrNegative
			}
			return s.Added.Of(step), nil
		}),
		domain.Apply(s.Added, func(jars *map[string]int64, step rig.Step) {
			if applied.Add(1); *jars == nil {
				*jars = map[string]int64{}
			}
			(*jars)[step.Tag] += step.By
		}))
}

func TestAChangeAmongManyCommandsFailsOnlyItsOwnAndMisleadsNoOther(t *testing.T) {
	t.Parallel()
	for _, check := range []troupe.StateCheck{troupe.CheckEachFlush, troupe.CheckEachCommand} {
		synctest.Test(t, func(t *testing.T) {
			s := rig.New(t).Service("bank", 0, nil)
			jars := larder(s, new(atomic.Int64))
			start := func() *rig.Node {
				return s.Start(func(c *troupe.Config) {
					rig.Portless(c)
					c.Aggregates, c.StateCheck, c.SnapshotInterval = []domain.Definition{jars}, check, 1
				})
			}
			start().Must(s.Open.To("c", rig.Step{By: 1, Tag: "jam"}))

			// All wait for one load, and so are decided in one turn.
			n, loaded := start(), make(chan struct{})
			n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
				if method == "Load" {
					<-loaded
				}
				return call()
			})
			const commands, culprit = 9, 4
			var sent []func() (domain.Result, error)
			for i := range commands {
				step := rig.Step{By: 1, Tag: "jam", Fault: map[int]string{culprit: "yes"}[i]}
				sent = append(sent, rig.Go(func() (domain.Result, error) {
					return n.Send(t.Context(), s.Bump.To("c", step).WithRequestID(fmt.Sprint(i)))
				}))
				synctest.Wait()
			}
			close(loaded)

			for i, outcome := range sent {
				if _, err := outcome(); i == culprit {
					require.ErrorContains(t, err, "the decide function of bump changed the state")
				} else {
					require.NoError(t, err, "command %d", i)
				}
			}
			for _, reader := range []*rig.Node{n, start()} {
				state, err := troupe.State(t.Context(), reader.Node, jars, "c")
				require.NoError(t, err)
				assert.Equal(t, map[string]int64{"jam": commands}, state.Value)
			}
		})
	}
}

func TestAStateIsKeptTwiceUnlessTheUserVouches(t *testing.T) {
	t.Parallel()
	for check, copies := range map[troupe.StateCheck]int64{troupe.CheckEachFlush: 2, troupe.CheckNever: 1} {
		s, applied := rig.New(t).Service("bank", 0, rig.Portless), new(atomic.Int64)
		n := s.Start(func(c *troupe.Config) { c.Aggregates, c.StateCheck = []domain.Definition{larder(s, applied)}, check })
		n.Must(s.Open.To("c", rig.Step{By: 1, Tag: "jam"}))
		assert.Equal(t, copies, applied.Load())
	}
}

func TestDecideThatChangesItsStateFailsByName(t *testing.T) {
	t.Parallel()
	for name, mutate := range map[string]func(pantry) error{
		"a map":            func(p pantry) error { p.Jars["jam"]--; return nil },
		"a slice's order":  func(p pantry) error { slices.Sort(p.Order); return nil },
		"a pointer":        func(p pantry) error { p.Last.Text = "changed"; return nil },
		"an opaque type":   func(p pantry) error { p.Weight.Neg(p.Weight); return nil },
		"before rejecting": func(p pantry) error { delete(p.Jars, "tea"); return domain.ErrRefused },
		"before panicking": func(p pantry) error { clear(p.Jars); panic("oh") },
	} {
		withCareless(t, name, func(t *testing.T, c *careless) {
			c.decide = mutate
			err := c.send("p", faulty)
			require.ErrorIs(t, err, domain.ErrFailed)
			require.ErrorContains(t, err, "the decide function of add changed the state")
			assert.Len(t, c.Logs("changed the state", "bank.counter/(0)/p"), 1)
			assert.Len(t, c.Log("p"), 2)
			c.requireSound()
		})
	}
	withCareless(t, "a large state", func(t *testing.T, c *careless) {
		for i := range 300 {
			c.node.Must(c.Add.To("p", rig.Step{By: 1, Tag: fmt.Sprint(i)}))
		}
		c.decide = func(p pantry) error { p.Order[200]++; return nil }
		require.ErrorContains(t, c.send("p", faulty), "changed the state")
		c.requireSound()
	})
	withCareless(t, "its own copy is its to change", func(t *testing.T, c *careless) {
		c.decide = func(p pantry) error {
			p.Total, p.Order = 0, append(p.Order, 9)
			return assert.AnError
		}
		require.ErrorContains(t, c.send("p", faulty), "the handler of add failed")
		c.requireSound()
	})
}

func TestChangeThroughAKeptReferenceIsUndone(t *testing.T) {
	t.Parallel()
	for name, check := range map[string]troupe.StateCheck{
		"decide": troupe.CheckEachFlush, "decide, checked each time": troupe.CheckEachCommand,
		"apply": troupe.CheckEachFlush, "apply, checked each time": troupe.CheckEachCommand,
	} {
		withCareless(t, name, func(t *testing.T, c *careless) {
			c.node = c.Start(func(config *troupe.Config) { config.StateCheck = check })
			kept := make(chan map[string]int64, 1)
			if strings.HasPrefix(name, "decide") {
				c.decide = func(p pantry) error { kept <- p.Jars; return nil }
			} else {
				c.apply = func(p *pantry) {
					select {
					case kept <- p.Jars:
					default:
					}
				}
			}
			require.NoError(t, c.send("p", faulty))
			(<-kept)["jam"] = -1

			state, err := c.read(c.node, "p")
			require.NoError(t, err)
			assert.EqualValues(t, 2, state.Jars["jam"])
			assert.Len(t, c.Logs("changed other than by its events", "bank.counter/(0)/p"), 1)
			state.Jars["jam"], state.Order[0] = -1, -1 // what was read is the caller's own
			c.requireSound()
		})
	}
}

func TestApplyThatIsNotDeterministicFailsNoCommandAndBlamesNoDecideFunction(t *testing.T) {
	t.Parallel()
	withCareless(t, "a counter outside the state", func(t *testing.T, c *careless) {
		var calls atomic.Int64
		c.apply = func(p *pantry) { p.Jars["calls"] = calls.Add(1) }
		for i := range int64(10) {
			require.NoError(t, c.send("p", rig.Step{By: i, Fault: "yes"}))
		}
		assert.Len(t, c.Logs("not deterministic", "bank.counter/(0)/p"), 1)
		assert.Empty(t, c.Logs("changed the state"))
	})
}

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
