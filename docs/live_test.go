package docs_test

import (
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

func Example_watch() {
	node, stop := start(troupe.Config{Aggregates: []domain.Definition{wallets}})
	defer stop()
	show := func(balance int64) (enough bool) {
		fmt.Println(balance)
		_, err := node.Send(ctx, topUp.To("ann", Amount{5}))
		return err != nil || balance >= 10
	}

	for state, err := range troupe.WatchState(ctx, node, wallets, "ann") {
		if err != nil {
			log.Print(err) // the loop ends by itself unless the error may pass
			continue
		}
		var balance int64
		if state != nil { // the wallet exists
			balance = state.Value.Balance
		}
		if enough := show(balance); enough {
			break
		}
	}
	// Output:
	// 0
	// 5
	// 10
}
