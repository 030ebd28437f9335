package troupe_test

import (
	"context"
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/store/memory"
)

// pantry is a state with every sort of part that a copy shares.
type pantry struct {
	Total  int64            `json:"total"`
	Jars   map[string]int64 `json:"jars"`
	Order  []int64          `json:"order"`
	Last   *rig.Step        `json:"last"`
	Weight *big.Int         `json:"weight"`
}

func (p *pantry) stock(step rig.Step) {
	if p.Jars == nil {
		p.Jars, p.Weight = map[string]int64{}, new(big.Int)
	}
	p.Total, p.Order, p.Last = p.Total+step.By, append(p.Order, step.By), &step
	p.Jars[step.Tag] += step.By
	p.Weight.Add(p.Weight, big.NewInt(step.By))
}

// careless is a service of one partition, in a bubble. Its pantries call decide and apply,
// where those are set, before they do their own work on a step with a fault.
type careless struct {
	*rig.Service
	decide   func(pantry) error
	apply    func(*pantry)
	pantries *domain.Aggregate[pantry]
	node     *rig.Node
}

var faulty = rig.Step{By: 100, Fault: "yes"}

func withCareless(t *testing.T, name string, test func(*testing.T, *careless)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			c := new(careless)
			c.Service = rig.New(t).Service("bank", 0, func(config *troupe.Config) {
				rig.Portless(config)
				config.Aggregates, config.SnapshotInterval = []domain.Definition{c.pantries}, 5
			})
			decide := func(p pantry, step rig.Step) (events domain.Events, err error) {
				if step.Fault != "" && c.decide != nil {
					err = c.decide(p)
				}
				return c.Added.Of(step), err
			}
			c.pantries = domain.NewAggregate(c.Kind, domain.Handle(c.Add, decide), domain.Handle(c.Bump, decide),
				domain.Apply(c.Added, func(p *pantry, step rig.Step) {
					if step.Fault != "" && c.apply != nil {
						c.apply(p)
					}
					p.stock(step)
				}))
			c.Store, _ = memory.NewPartitioned(1)
			c.node = c.Start(nil)
			c.node.Must(c.Add.To("p", rig.Step{By: 2, Tag: "jam"}))
			c.node.Must(c.Add.To("p", rig.Step{By: 1, Tag: "tea"}))
			test(t, c)
		})
	})
}

func (c *careless) send(id string, step rig.Step) error {
	_, err := c.node.Send(c.T.Context(), c.Add.To(id, step).WithRequestID(fmt.Sprint(step)))
	return err
}

func (c *careless) read(n *rig.Node, id string) (pantry, error) {
	state, err := troupe.State(c.T.Context(), n.Node, c.pantries, id)
	return state.Value, err
}

// requireSound checks that "p" takes commands, and is the fold of its log, here and from a snapshot.
func (c *careless) requireSound() {
	c.T.Helper()
	for range 5 {
		c.node.Must(c.Bump.To("p", rig.Step{By: 1}))
	}
	history, err := c.node.History(c.T.Context(), c.Kind.Ref("p"), 0, 1000)
	require.NoError(c.T, err)
	var want pantry
	for _, commit := range history.Commits {
		steps, err := c.Added.In(commit)
		require.NoError(c.T, err)
		want.stock(steps[0])
	}
	for _, n := range []*rig.Node{c.node, c.Start(nil)} {
		got, err := c.read(n, "p")
		require.NoError(c.T, err)
		require.Equal(c.T, want, got)
	}
}

func TestHandlerThatDoesNotReturnIsNamedAndLeftBehind(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"decide", "apply"} {
		withCareless(t, where, func(t *testing.T, c *careless) {
			var calls atomic.Int64
			release := make(chan struct{})
			block := func(p *pantry) { calls.Add(1); <-release; p.Jars["late"]++ }
			if where == "decide" {
				c.decide = func(p pantry) error { block(&p); return nil }
			} else {
				c.apply = block
			}
			stuck := rig.Go(func() (int, error) { return 0, c.send("p", faulty) })
			synctest.Wait()

			require.NoError(t, c.send("neighbour", rig.Step{By: 1}), "it is served within its wait")
			_, err := stuck()
			require.ErrorIs(t, err, domain.ErrFailed)
			assert.Len(t, c.Logs("did not return", "bank.counter/(0)/p", "command=add"), 1)
			require.ErrorContains(t, c.send("p", faulty), "has not returned")
			assert.EqualValues(t, 1, calls.Load(), "a retry starts no second one")
			c.requireSound()

			close(release)
			synctest.Wait()
			assert.Len(t, c.Log("p"), 7, "what it decides late is dropped")
			require.NoError(t, c.send("p", rig.Step{By: 1}))
			c.requireSound()
		})
	}
	withCareless(t, "at the end of a catch-up", func(t *testing.T, c *careless) {
		c.decide = func(pantry) error { <-t.Context().Done(); return nil }
		read := make(chan struct{})
		c.node.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Tails" {
				<-read
			}
			return call()
		})
		c.Start(nil).Must(c.Add.To("a rival's", rig.Step{By: 1}))
		require.NoError(t, c.send("past the rival's", rig.Step{By: 1}))
		rig.Go(func() (int, error) { return 0, c.send("p", faulty) })
		synctest.Wait()
		behind := rig.Go(func() (int, error) { return 0, c.send("neighbour", rig.Step{By: 1}) })
		synctest.Wait()
		close(read)
		_, err := behind()
		require.NoError(t, err)
	})
	withCareless(t, "stop", func(t *testing.T, c *careless) {
		c.decide = func(pantry) error { <-t.Context().Done(); return nil }
		stuck := rig.Go(func() (int, error) { return 0, c.send("p", faulty) })
		synctest.Wait()
		require.NoError(t, c.node.Stop(context.Background()))
		_, err := stuck()
		require.ErrorIs(t, err, domain.ErrFailed)
	})
	withCareless(t, "slow is not stuck", func(t *testing.T, c *careless) {
		c.decide = func(pantry) error { time.Sleep(4 * time.Second); return nil }
		for i := range int64(3) {
			require.NoError(t, c.send("p", rig.Step{By: i, Fault: "yes"}))
		}
	})
}

func TestHandlerThatEndsItsGoroutineFailsOnlyItsCommand(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"decide", "apply"} {
		withCareless(t, where, func(t *testing.T, c *careless) {
			if c.apply = func(p *pantry) { p.Total++; runtime.Goexit() }; where == "decide" {
				c.decide = func(pantry) error { runtime.Goexit(); return nil }
			}
			start := time.Now()
			for range 10 {
				require.ErrorIs(t, c.send("p", faulty), domain.ErrFailed)
				synctest.Wait()
			}
			assert.Len(t, c.Logs("ended its goroutine", "bank.counter/(0)/p", "command=add"), 10)
			c.requireSound()
			assert.Zero(t, time.Since(start))
		})
	}
}

func TestApplyThatFailsOnlyInALoadHoldsNoLoader(t *testing.T) {
	t.Parallel()
	for logged, mistake := range map[string]func(release <-chan struct{}){
		"did not return":      func(release <-chan struct{}) { <-release },
		"ended its goroutine": func(<-chan struct{}) { runtime.Goexit() },
	} {
		withCareless(t, logged, func(t *testing.T, c *careless) {
			var broken atomic.Bool
			release := make(chan struct{})
			c.apply = func(*pantry) {
				if broken.Load() {
					mistake(release)
				}
			}
			const aggregates = 6 // more than there are loaders
			for i := range aggregates {
				require.NoError(t, c.send(fmt.Sprint(i), faulty))
			}
			broken.Store(true)
			cold := c.Start(nil)
			for i := range 2 * aggregates {
				_, err := c.read(cold, fmt.Sprint(i/2))
				require.ErrorIs(t, err, domain.ErrFailed)
			}
			assert.NotEmpty(t, c.Logs(logged, "bank.counter/(0)/5", "added", "version 1"))
			_, err := c.read(cold, "p")
			require.NoError(t, err)

			broken.Store(false)
			close(release)
			synctest.Wait()
			_, err = c.read(cold, "0")
			require.NoError(t, err)
		})
	}
	withCareless(t, "long is not stuck", func(t *testing.T, c *careless) {
		c.apply = func(*pantry) {
			select {
			case <-time.After(2 * time.Second): // for each of the state's two copies
			case <-t.Context().Done():
			}
		}
		require.NoError(t, c.send("p", faulty))
		require.NoError(t, c.send("p", rig.Step{By: 1, Fault: "yes"}))
		_, err := c.read(c.Start(nil), "p")
		require.NoError(t, err)
	})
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
	for _, where := range []string{"decide", "apply"} {
		withCareless(t, where, func(t *testing.T, c *careless) {
			kept := make(chan map[string]int64, 1)
			if where == "decide" {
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

func TestDecideThatWaitsForItsOwnPartitionIsLeftBehind(t *testing.T) {
	t.Parallel()
	withCareless(t, "a read", func(t *testing.T, c *careless) {
		c.decide = func(pantry) error { _, err := c.read(c.node, "p"); return err }
		require.ErrorIs(t, c.send("p", faulty), domain.ErrFailed)
		assert.Len(t, c.Logs("did not return", "bank.counter/(0)/p", "command=add"), 1)
		c.requireSound()
	})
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
