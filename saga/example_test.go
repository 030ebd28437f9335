package saga_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

type Member struct{ Points int }

type Joining struct{ Sponsor string }

type Reward struct{ Points int }

var (
	member   = domain.Kind{Context: "club", Name: "member"}
	join     = domain.NewCommand[Joining](member, "join", domain.Creates)
	reward   = domain.NewCommand[Reward](member, "reward", domain.Internal)
	joined   = domain.NewEvent[Joining](member, "joined")
	rewarded = domain.NewEvent[Reward](member, "rewarded")

	members = domain.NewAggregate(member,
		domain.Handle(join, func(_ Member, c Joining) (domain.Events, error) { return joined.Of(c), nil }),
		domain.Handle(reward, func(_ Member, c Reward) (domain.Events, error) { return rewarded.Of(c), nil }),
		domain.Apply(joined, func(*Member, Joining) {}),
		domain.Apply(rewarded, func(m *Member, e Reward) { m.Points += e.Points }),
	)
)

// runClub starts a node, and has three members join. It waits each time for a subscription.
func runClub(ctx context.Context, config troupe.Config, subscription string) *troupe.Node {
	config.Aggregates, config.Store = []domain.Definition{members}, memory.New()
	node, err := troupe.Start(ctx, config)
	for _, id := range []string{"ann", "bob", "cat"} {
		if err == nil {
			_, err = node.Send(ctx, join.To(id, Joining{Sponsor: "ann"}).WaitFor(domain.Handled("club", subscription)))
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	return node
}

func ExampleNew() {
	thanks := saga.New("club", "thanks",
		saga.Calls(reward),
		saga.On(joined, func(ctx context.Context, run *saga.Run, e Joining) (err error) {
			if e.Sponsor != run.Source.ID {
				_, err = run.Call(ctx, reward.To(e.Sponsor, Reward{Points: 10}))
			}
			return err
		}),
	)

	ctx := context.Background()
	node := runClub(ctx, troupe.Config{Sagas: []*saga.Saga{thanks}}, "thanks")
	defer func() { _ = node.Stop(ctx) }()
	ann, err := troupe.State(ctx, node, members, "ann")
	fmt.Println(ann.Value.Points, err)
	// Output: 20 <nil>
}

func ExampleNewProjection() {
	sponsored := saga.NewProjection("club", "sponsored",
		saga.Project(joined, func(rows *saga.Rows[[]string], e Joining) error {
			rows.Update(e.Sponsor, func(ids *[]string) { *ids = append(*ids, rows.Source.ID) })
			return nil
		}),
	)

	ctx := context.Background()
	node := runClub(ctx, troupe.Config{Projections: []saga.AnyProjection{sponsored}}, "sponsored")
	defer func() { _ = node.Stop(ctx) }()
	fmt.Println(troupe.View(node, sponsored).Get(ctx, "ann"))
	// Output: [ann bob cat] true <nil>
}
