package store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// Three writers have decided on the same empty log. The second loses, because the
// first has touched its aggregate, and the third goes past the first.
func Example() {
	ctx, s := context.Background(), memory.New()
	defer s.Close()
	account := domain.Kind{Context: "bank", Name: "account"}

	for writer, id := range []string{"ann", "ann", "bob"} {
		results, err := s.Append(ctx, []store.Append{{
			Partition: 0, Base: store.Head{}, Token: uint64(writer + 1),
			Records: []store.Record{{
				Ref: account.Ref(id), Version: 1, Command: "open", RequestID: fmt.Sprint("request-", writer),
				Events: []store.Event{{Name: "opened", Data: []byte(`{"pence":100}`)}},
			}},
		}})
		if err != nil {
			log.Panic(err)
		}
		if result := results[0]; result.Err != nil {
			fmt.Println(id, "is refused:", result.Err)
		} else {
			fmt.Println(id, "is at position", result.Head.Position)
		}
	}

	for record, err := range store.Records(ctx, s, store.Query{Partition: 0, Ref: account.Ref("ann"), Limit: 100}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Printf("%s: %s %s\n", record.RequestID, record.Events[0].Name, record.Events[0].Data)
	}
	// Output:
	// ann is at position 1
	// ann is refused: store: conflict
	// bob is at position 2
	// request-0: opened {"pence":100}
}
