//go:build linux

package fleet

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/harness/chaos/proxy"
)

// Config is what a [Fleet] is launched from.
type Config struct {
	Nodes int
	// Database is the URL of a database that is reached by TCP, at one address.
	Database string
	// Dir takes a log for each node.
	Dir string
	// Network, if not nil, carries all that the nodes send.
	Network *proxy.Network
	// Soak runs [bank.Soaked] in place of [bank.Service], and has the nodes note where they allocate.
	Soak bool
}

// Host is a loopback address of this process's own. So no other program takes
// the ports of a node while it is down, and gets the traffic meant for it.
func Host() string {
	pid := os.Getpid() // at most 22 bits
	return netip.AddrFrom4([4]byte{127, byte(128 + pid>>16), byte(pid >> 8), byte(pid)}).String()
}

// Launch starts the nodes all at once, and waits until they have found each other.
func Launch(ctx context.Context, config Config) (*Fleet, error) {
	f := &Fleet{nodes: make([]node, config.Nodes)}
	err := f.plan(ctx, config)
	if err == nil {
		var starts errgroup.Group
		for i := range f.nodes {
			starts.Go(func() error { return f.Start(ctx, i) })
		}
		err = starts.Wait()
	}
	if err == nil {
		err = f.AwaitMembers(ctx)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// plan gives each node the addresses and the log that it keeps through all its lives.
func (f *Fleet) plan(ctx context.Context, config Config) (err error) {
	var seeds []string
	for i := range f.nodes {
		n := &f.nodes[i]
		n.spec.Database, n.spec.Soak = config.Database, config.Soak
		for _, address := range []*string{&n.spec.Public, &n.spec.Internal, &n.spec.Gossip} {
			stream, packets, err := proxy.Listen(ctx, Host())
			if err != nil {
				return err
			}
			// The port is held until all are chosen, the proxies' too.
			defer stream.Close()
			defer packets.Close()
			*address = stream.Addr().String()
		}
		if n.log, err = os.Create(filepath.Join(config.Dir, fmt.Sprintf("node-%d.log", i))); err != nil {
			return err
		}
	}
	for i := range f.nodes {
		s := &f.nodes[i].spec
		if config.Network != nil {
			if err := f.divert(config.Network, i); err != nil {
				return err
			}
		}
		seeds = append(seeds, cmp.Or(s.AdvertiseGossip, s.Gossip))
	}
	for i := range f.nodes {
		f.nodes[i].spec.Seeds = seeds
	}
	return nil
}

// divert puts proxies before a node's ports, and between it and the database.
func (f *Fleet) divert(network *proxy.Network, i int) (err error) {
	s := &f.nodes[i].spec
	if s.AdvertiseInternal, err = network.Stream(proxy.Channel, i, s.Internal, f.identify); err != nil {
		return err
	}
	if s.AdvertiseGossip, err = network.Gossip(i, s.Gossip, f.identify); err != nil {
		return err
	}
	database, err := url.Parse(s.Database)
	if err != nil {
		return err
	}
	itself := func(context.Context, netip.AddrPort, netip.AddrPort) (int, bool) { return i, true }
	database.Host, err = network.Stream(proxy.Database, proxy.Server, database.Host, itself)
	s.Database = database.String()
	return err
}
