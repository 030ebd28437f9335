package discovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe/troupe/remote/internal/attempt"
)

const (
	// A DNS answer is cached for dnsRefresh, or only for dnsRetry after a failed lookup or connection.
	dnsRefresh = 5 * time.Second
	dnsRetry   = 250 * time.Millisecond
)

// Lookup returns the addresses of a host, as [net.Resolver.LookupHost] does.
type Lookup func(ctx context.Context, host string) ([]string, error)

// DNS returns a resolver that treats each address of a URL's host as one instance of its context, as with a headless
// service in Kubernetes. A nil lookup uses the system's resolver. While lookups fail or hang, the last answer is used.
//
// Calls go to the addresses, so for https the client must name the server in its TLS config.
func DNS(urls map[string]string, lookup Lookup) (EndpointResolver, error) {
	if lookup == nil {
		lookup = net.DefaultResolver.LookupHost
	}
	resolver := dns{}
	var faults []error
	for _, context := range slices.Sorted(maps.Keys(urls)) {
		base, err := attempt.BaseURL(urls[context])
		if err != nil {
			faults = append(faults, fmt.Errorf("the context %q: %w", context, err))
			continue
		}
		parsed, _ := url.Parse(base) // it was just checked
		resolver[context] = &dnsName{url: *parsed, lookup: lookup, looking: make(chan struct{}, 1)}
	}
	return resolver, errors.Join(faults...)
}

type dns map[string]*dnsName

type dnsName struct {
	url     url.URL
	lookup  Lookup
	looking chan struct{} // held during a lookup

	mu       sync.Mutex
	urls     []string
	err      error
	lookedUp time.Time
	doubted  bool
}

func (d dns) Reaches(context string) bool { return d[context] != nil }

func (d dns) Resolve(ctx context.Context, context string) ([]string, error) {
	name := d[context]
	if name == nil {
		return nil, nil
	}
	urls, fresh, err := name.cached()
	if fresh || urls != nil && len(name.looking) > 0 {
		return urls, err
	}
	select {
	case name.looking <- struct{}{}:
		defer func() { <-name.looking }()
		name.refresh(ctx)
	case <-ctx.Done():
	}
	if urls, fresh, err = name.cached(); urls == nil && !fresh {
		err = ctx.Err()
	}
	return urls, err
}

// refresh looks the name up, unless that was just done.
func (n *dnsName) refresh(ctx context.Context) {
	if _, fresh, _ := n.cached(); fresh {
		return
	}
	// Do not cache a failure that only comes from this caller's cancellation.
	if addresses, err := n.lookup(ctx, n.url.Hostname()); err == nil || !errors.Is(ctx.Err(), context.Canceled) {
		n.remember(addresses, err)
	}
}

func (d dns) Unreachable(context string) {
	if name := d[context]; name != nil {
		name.mu.Lock()
		defer name.mu.Unlock()
		name.doubted = true
	}
}

func (n *dnsName) cached() (urls []string, fresh bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	age := time.Since(n.lookedUp)
	return n.urls, age < dnsRetry || age < dnsRefresh && !n.doubted, n.err
}

func (n *dnsName) remember(addresses []string, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lookedUp, n.doubted, n.err = time.Now(), err != nil, nil
	if err != nil {
		if n.urls == nil {
			n.err = err
		}
		return
	}
	n.urls = nil
	for _, address := range slices.Sorted(slices.Values(addresses)) {
		instance := n.url
		instance.Host = strings.TrimSuffix(net.JoinHostPort(address, n.url.Port()), ":")
		n.urls = append(n.urls, instance.String())
	}
}
