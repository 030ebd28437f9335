package anystore_test

import (
	"context"
	"fmt"
	"os"

	"github.com/troupe/troupe/store/anystore"
)

func Example() {
	location, err := os.MkdirTemp("", "example") // or "postgres://shop@localhost/shop"
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(location)

	opened, err := anystore.Open(context.Background(), location, anystore.Options{})
	if err != nil {
		panic(err)
	}
	defer opened.Close() // after the node that has it as its Config.Store has stopped
	fmt.Println(opened.Info().Partitions)
	// Output: 64
}

func ExampleIsDatabase() {
	for _, location := range []string{"./data", "postgres://shop@localhost/shop", "postgres:/shop"} {
		isDatabase, err := anystore.IsDatabase(location)
		fmt.Println(isDatabase, err == nil)
	}
	// Output:
	// false true
	// true true
	// false false
}
