package troupe

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/netip"

	"github.com/troupe/troupe/remote/channel"
	"github.com/troupe/troupe/remote/gateway"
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
		Service: s.Service, Cluster: n.store.Info().ID, Accept: n.instruments.accept(n.host.Accept), Logger: s.Logger,
	})
	config := gateway.Config{
		Catalog: s.catalog, Waits: n.waits, Route: n.route, Replay: n.host.Replay, Views: n.sagas, Ready: n.ready.Load, Logger: s.Logger,
		Authenticate: s.Authenticate, Permits: s.Permits, PublishManifest: s.PublishManifest, Channel: n.channels, Admin: n.peerAdmin(),
	}
	if err := s.describe(&config); err != nil {
		return err
	}
	ports := gateway.New(config)
	serve := func(port *gateway.Port, handler http.Handler, trustsLoopback bool) {
		if handler = n.instruments.handler(handler); trustsLoopback {
			handler = gateway.LocalOnly(handler)
		}
		if port != nil {
			port.Serve(handler, channel.Liveness(s.Timeouts.Connect), s.Logger)
		}
	}
	serve(n.internal, ports.Internal(), !s.TrustedNetwork)
	serve(n.public, ports.Public(), s.Authenticate == nil && !s.Open)
	return nil
}
