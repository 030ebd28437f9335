package docs_test

import (
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

func Example_replies() {
	type Number struct {
		Value int `json:"value"`
	}
	var (
		series = domain.Kind{Context: "billing", Name: "series"}
		issued = domain.NewEvent[Number](series, "issued")

		numbered = domain.NewReply[Number]()
		issue    = domain.NewCommand[struct{}](series, "issue", domain.MayCreate, domain.Replies(numbered))
	)
	node, stop := start(troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(series,
		domain.Handle(issue, func(last Number, _ struct{}) (domain.Events, error) {
			next := Number{last.Value + 1}
			return issued.Of(next).And(numbered.Of(next)), nil
		}),
		domain.Apply(issued, func(last *Number, e Number) { *last = e }),
	)}})
	defer stop()
	send := func() {
		result, err := node.Send(ctx, issue.To("2040", struct{}{}).WithRequestID("order-17"))
		if err != nil {
			log.Fatal(err)
		}
		number, err := numbered.In(result)
		fmt.Println(number.Value, result.Duplicate, err)
	}
	send()
	send()
	// Output:
	// 1 false <nil>
	// 1 true <nil>
}
