package partition_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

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

func TestDecideThatWaitsForItsOwnPartitionIsLeftBehind(t *testing.T) {
	t.Parallel()
	withCareless(t, "a read", func(t *testing.T, c *careless) {
		c.decide = func(pantry) error { _, err := c.read(c.node, "p"); return err }
		require.ErrorIs(t, c.send("p", faulty), domain.ErrFailed)
		assert.Len(t, c.Logs("did not return", "bank.counter/(0)/p", "command=add"), 1)
		c.requireSound()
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

// sticky blocks in its own encoding or decoding while that is asked for.
type sticky struct{ Text string }

// stuckOn is a channel to wait on, for each text that a test has made sticky.
var stuckOn sync.Map

func stick(text string) {
	if release, found := stuckOn.Load(text); found {
		<-release.(chan struct{})
	}
}

func (s sticky) MarshalText() ([]byte, error) {
	stick("encode " + s.Text)
	return []byte(s.Text), nil
}

func (s *sticky) UnmarshalText(text []byte) error {
	s.Text = string(text)
	stick("decode " + s.Text)
	return nil
}

func TestEveryEncoderAndDecoderThatBlocksIsLeftBehindAndNamed(t *testing.T) {
	t.Parallel()
	type labelled struct{ Label sticky }
	kind := domain.Kind{Context: "bank", Name: "jar"}
	label, relabel := domain.NewCommand[rig.Step](kind, "label", domain.MayCreate), domain.NewCommand[labelled](kind, "relabel")
	labelledAs := domain.NewEvent[rig.Step](kind, "labelled")
	jars := domain.NewAggregate(kind,
		domain.Handle(label, func(_ labelled, step rig.Step) (domain.Events, error) { return labelledAs.Of(step), nil }),
		domain.Handle(relabel, func(labelled, labelled) (domain.Events, error) { return nil, nil }),
		domain.Apply(labelledAs, func(jar *labelled, step rig.Step) { jar.Label.Text = step.Text }))
	read := func(n *rig.Node, id, _ string) error {
		_, err := troupe.State(context.Background(), n.Node, jars, id)
		return err
	}
	send := func(hops ...domain.Hop) func(n *rig.Node, id, text string) error {
		return func(n *rig.Node, id, text string) error {
			_, err := n.Send(context.Background(), relabel.To(id, labelled{}).WithJSON(fmt.Appendf(nil, `{"Label":%q}`, text)).WaitFor(hops...))
			return err
		}
	}
	for name, c := range map[string]struct {
		blocks string
		cold   bool
		use    func(n *rig.Node, id, text string) error
	}{
		"a snapshot in a load":    {"decode", true, read},
		"a state in a read":       {"encode", false, read},
		"a body":                  {"decode", false, send()},
		"a body that is accepted": {"decode", false, send(domain.Accepted())},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := rig.New(t).Service("bank", 1, func(c *troupe.Config) {
				rig.Portless(c)
				c.Aggregates, c.SnapshotInterval = []domain.Definition{jars}, 1
			})
			n := s.Nodes[0]
			const stuck = 8 // more than there are readers
			for i := range stuck {
				n.Must(label.To(fmt.Sprint(i), rig.Step{Text: name}))
			}
			n.Must(label.To("sound", rig.Step{Text: "sound"}))
			if c.cold {
				n = s.Start(nil)
			}
			release := make(chan struct{})
			stuckOn.Store(c.blocks+" "+name, release)
			defer stuckOn.Delete(c.blocks + " " + name)
			var failures []func() (int, error)
			for i := range stuck {
				failures = append(failures, rig.Go(func() (int, error) { return 0, c.use(n, fmt.Sprint(i), name) }))
				synctest.Wait() // so that "0" is the first in its partition, which it shares with another
			}

			began := time.Now()
			require.NoError(t, read(n, "sound", ""), name)
			assert.Zero(t, time.Since(began), name)
			for _, failure := range failures {
				_, err := failure()
				require.Error(t, err, name)
			}
			assert.NotEmpty(t, s.Logs("did not return", "bank.jar/(0)/0"), name)
			close(release)
			synctest.Wait()
			require.NoError(t, c.use(n, "0", name), name)
		})
	}
}
