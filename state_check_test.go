package troupe_test

import (
	"context"
	"fmt"
	"sync"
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
			}
			synctest.Wait()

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
