package troupe

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/netip"
	"time"

	"github.com/troupe/troupe/remote/channel"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// userSilence is how long an end user's HTTP/2 connection may be unresponsive before it is dropped.
	userSilence = time.Minute
	// userFrame is HTTP/2's default frame size. With net/http's default, each connection could keep a buffer of 1 MiB.
	userFrame = 16 << 10
)

func (n *Node) listen(ctx context.Context) (err error) {
	open := func(name string, address netip.AddrPort, secure *tls.Config) (port *gateway.Port) {
		if address.IsValid() && err == nil {
			if port, err = gateway.Listen(ctx, address, secure); err != nil {
				err = fmt.Errorf("the %s port: %w", name, err)
			}
		}
		return port
	}
	s := n.settings
	n.public, n.internal = open("public", s.public, s.TLS), open("internal", s.internal, s.InternalTLS)
	return err
}

func (n *Node) serve(context.Context) error {
	s := n.settings
	n.channels = channel.NewServer(channel.ServerConfig{
		Service: n.storedService(), Cluster: n.store.Info().ID, Accept: n.instruments.accept(n.host.Accept), Logger: s.Logger,
	})
	ports := gateway.New(gateway.Config{
		Catalog: s.catalog, Waits: n.waits, Route: n.route, Replay: n.host.Replay, Views: n.subscriptions, Nudged: n.subscriptions.Nudged,
		Watches: n.watches, Feeds: n.feeds, Ready: n.ready.Load, Stopping: n.stopping, Logger: s.Logger,
		Authenticate: s.Authenticate, Permits: s.Permits, PublishManifest: s.PublishManifest, Channel: n.channels, Admin: n.peerAdmin(),
		Documents: s.documents(),
	})
	common := func(handler http.Handler) http.Handler {
		return gateway.ReadyWithStore(n.instruments.handler(handler), n.host.StoreReachable)
	}
	guard := gateway.NoForgery
	if s.anonymous() {
		guard = gateway.LoopbackOnly
	}
	public := common(ports.Public())
	mounted, batches := public, ports.PublicBatches(n.instruments.handler)
	switch { // a batch hides its commands' paths from whatever stands before the port
	case s.PublicBatches:
		public, mounted = batches.Offer(public), batches.Offer(mounted)
	case s.anonymous():
		public = batches.OfferDirect(public)
	}

	internal := ports.InternalBatches(n.instruments.handler).Offer(common(ports.Internal()))
	if s.InternalTLS == nil && !s.internalExposed() {
		internal = gateway.LocalOnly(internal)
	} else {
		internal = gateway.NoForgery(internal)
	}

	n.handler = gateway.Mounted(guard(mounted))
	if n.public != nil {
		http2 := wire.Liveness(userSilence)
		http2.MaxReadFrameSize = userFrame
		n.public.Serve(guard(public), http2, s.Logger)
	}
	if n.internal != nil {
		n.internal.Serve(internal, wire.Liveness(max(s.Timeouts.Connect, s.Timeouts.Silence)), s.Logger)
	}
	return nil
}
