package config_test

import (
	"context"
	"fmt"
	"log"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/config"
)

// The file sets the public address and one of the two limits.
func ExampleLoad() {
	inCode := troupe.Config{Limits: troupe.Limits{Commands: 1000, CacheBytes: 1 << 20}}
	settings, closeStore, err := config.Load(context.Background(), "testdata/troupe.toml", inCode)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.Public, settings.Limits.Commands, settings.Limits.CacheBytes>>20, closeStore())
	// Output: :8080 1000 256 <nil>
}
