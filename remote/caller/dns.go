package caller

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe/troupe/remote/internal/attempt"
)

const (
	// An answer is used for dnsRefresh, or for dnsRetry once it has proved wrong.
	dnsRefresh = 5 * time.Second
	dnsRetry   = 250 * time.Millisecond
)

// Lookup returns the addresses of a host, as [net.Resolver.LookupHost] does.
type Lookup func(ctx context.Context, host string) ([]string, error)

// DNS returns a resolver that takes each address of a URL's host for one
// instance of its context, as with a headless service in Kubernetes. A nil
// lookup uses the system's resolver. While lookups fail, the last answer stands.
func DNS(urls map[string]string, lookup Lookup) (EndpointResolver, error) {
	if lookup == nil {
		lookup = net.DefaultResolver.LookupHost
	}
	resolver := dns{}
	var faults []error
	for context, text := range urls {
		base, err := attempt.BaseURL(text)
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
	if urls, fresh, err := name.cached(); fresh {
		return urls, err
	}
	select {
	case name.looking <- struct{}{}:
		defer func() { <-name.looking }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if _, fresh, _ := name.cached(); !fresh {
		name.remember(name.lookup(ctx, name.url.Hostname()))
	}
	urls, _, err := name.cached()
	return urls, err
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
