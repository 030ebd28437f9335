package storetest_test

import (
	"testing"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
	"github.com/troupe/troupe/store/storetest"
)

func ExampleRun() {
	// In your package, this is func TestConformance.
	_ = func(t *testing.T) {
		storetest.Run(t, func(t *testing.T, partitions int) storetest.Subject {
			dir := t.TempDir()
			open := func() store.Store {
				s, err := pebble.Open(dir, pebble.Options{Partitions: partitions})
				if err != nil {
					t.Fatal(err)
				}
				return s
			}
			return storetest.Subject{Store: open(), Reopen: open}
		})
	}
}
