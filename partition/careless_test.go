package partition_test

import (
	"fmt"
	"math/big"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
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
