package docs_test

import (
	"fmt"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

func Example_import() {
	node, stop := start(troupe.Config{})
	defer stop()
	ledger := []struct {
		Account string
		Booked  time.Time
		Pence   int64
	}{
		{"ann", time.Date(2019, time.March, 1, 9, 30, 0, 0, time.UTC), 100},
		{"ann", time.Date(2020, time.May, 4, 12, 0, 0, 0, time.UTC), 250},
	}

	history := func(yield func(domain.Entry, error) bool) {
		for _, row := range ledger {
			if !yield(credited.Entry(row.Account, row.Booked, Amount{row.Pence}), nil) {
				return
			}
		}
	}
	imported, err := node.Import(ctx, history)

	ann := must(troupe.State(ctx, node, accounts, "ann"))
	fmt.Printf("%+v %v %d since %s\n", imported, err, ann.Value.Balance, ann.FirstTime.Format(time.DateOnly))
	fmt.Printf("%+v\n", must(node.Import(ctx, history)))
	// Output:
	// {Stored:2 Duplicates:0} <nil> 350 since 2019-03-01
	// {Stored:0 Duplicates:2}
}
