// Package discovery finds the other services that sagas call, and the commands that they accept.
//
// If the fixed URLs of a config's Peers are not enough, give the node an [EndpointResolver]: [DNS], or one of your
// own. For a service that has no Go package of contracts, [FetchManifest] reads its manifest, from which
// domain.CommandIn makes typed commands.
package discovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/troupe/troupe/remote/internal/attempt"
)

// EndpointResolver finds the internal ports of other contexts. Its methods may
// be called concurrently.
type EndpointResolver interface {
	// Reaches reports whether the context is known at all. It must do no lookup, because a node calls it at start,
	// and must be able to start while its peers are down.
	Reaches(context string) bool
	// Resolve returns the base URLs of the context's instances. It runs for each call to the context, so it should
	// cache. The caller does not change the slice.
	Resolve(ctx context.Context, context string) ([]string, error)
	// Unreachable tells the resolver that none of those URLs accepted a connection, so that it can refresh them
	// early. It must not block.
	Unreachable(context string)
}

// Static returns a resolver with fixed base URLs for each context.
func Static(urls map[string][]string) (EndpointResolver, error) {
	resolver := static{}
	var faults []error
	for _, context := range slices.Sorted(maps.Keys(urls)) {
		resolver[context] = []string{}
		if len(urls[context]) == 0 {
			faults = append(faults, fmt.Errorf("the context %q has no URL", context))
		}
		for _, text := range urls[context] {
			base, err := attempt.BaseURL(text)
			if err != nil {
				faults = append(faults, fmt.Errorf("the context %q: %w", context, err))
			}
			resolver[context] = append(resolver[context], base)
		}
	}
	return resolver, errors.Join(faults...)
}

type static map[string][]string

func (s static) Reaches(context string) bool { return s[context] != nil }

func (s static) Resolve(_ context.Context, context string) ([]string, error) { return s[context], nil }

func (static) Unreachable(string) {}
