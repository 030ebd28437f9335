package pebble_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/store/pebble"
)

// A store is backed up while a node runs on it, and restored elsewhere.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	original, err := pebble.Open(filepath.Join(dir, "original"), pebble.Options{Partitions: 16})
	check(err)
	defer original.Close()
	node, err := troupe.Start(ctx, troupe.Config{Store: original})
	check(err)
	defer func() { check(node.Stop(ctx)) }()

	var archive bytes.Buffer
	check(original.Backup(ctx, &archive))
	check(pebble.Restore(&archive, filepath.Join(dir, "restored")))

	restored, err := pebble.Open(filepath.Join(dir, "restored"), pebble.Options{})
	check(err)
	defer restored.Close()
	fmt.Println(restored.Info().Partitions, restored.Info() == original.Info())
	// Output: 16 true
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
