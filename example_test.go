package troupe_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store/memory"
)

func Example() {
	type Votes struct{ Count int }
	var (
		poll  = domain.Kind{Context: "town", Name: "poll"}
		vote  = domain.NewCommand[struct{}](poll, "vote", domain.MayCreate)
		voted = domain.NewEvent[struct{}](poll, "voted")
		polls = domain.NewAggregate(poll,
			domain.Handle(vote, func(_ Votes, c struct{}) (domain.Events, error) { return voted.Of(c), nil }),
			domain.Apply(voted, func(v *Votes, _ struct{}) { v.Count++ }),
		)
	)

	ctx := context.Background()
	node, err := troupe.Start(ctx, troupe.Config{Aggregates: []domain.Definition{polls}, Store: memory.New()})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = node.Stop(ctx) }()

	// A request id is decided once, so each voter counts once.
	for _, voter := range []string{"ann", "bob", "ann"} {
		result, err := node.Send(ctx, vote.To("new-bridge", struct{}{}).WithRequestID(voter))
		fmt.Println(voter, result.Duplicate, err)
	}
	state, err := troupe.State(ctx, node, polls, "new-bridge")
	fmt.Println(state.Value.Count, err)
	// Output:
	// ann false <nil>
	// bob false <nil>
	// ann true <nil>
	// 2 <nil>
}
