package docs_test

import (
	"fmt"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

func Example_feed() {
	config := troupe.Config{Aggregates: []domain.Definition{accounts.Publishes(credited, sent)}}
	node, stop := start(config)
	defer stop()

	var cursor domain.FeedCursor // empty is the start
	consume := func() error {
		for event, err := range node.Feed(ctx, domain.Feed{After: cursor}) {
			if err != nil {
				return err
			}
			transfer, ok, err := sent.Match(event)
			if err != nil {
				return err
			}
			if ok {
				fmt.Println(event.Ref.ID, "sent", transfer.Pence, "to", transfer.To)
			}
			cursor = event.Cursor
		}
		return nil
	}
	must(node.Send(ctx, open.To("ann", Amount{500})))
	for _, to := range []string{"bob", "cat"} {
		must(node.Send(ctx, send.To("ann", Transfer{to, Amount{120}})))
		must(0, consume())
	}
	// Output:
	// ann sent 120 to bob
	// ann sent 120 to cat
}
