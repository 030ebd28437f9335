package troupe

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/internal/ops/operations"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/wire"
)

// minToken is the minimum length of the token for a port that is not on loopback, where anyone can try to guess it.
const minToken = 16

// Admin configures the admin port, where operators can inspect and control the service across all tenants.
type Admin struct {
	// Address is where the port listens. If it is empty, there is no admin port.
	Address string
	// Token, if set, is the bearer token that each request needs. It must have at least 16 characters unless the
	// port is on loopback.
	Token string
	// Authenticate may be set instead of Token. Only a Privileged principal is admitted, and its Operator is logged
	// with each of its actions.
	Authenticate auth.Authenticate
	// Open allows anyone who reaches the port to use it. Without Open, Token or Authenticate, the port must be on
	// loopback.
	Open bool
	// TLS, if set, makes the port serve HTTPS only.
	TLS *tls.Config
	// Console, if set, is served at "/", next to the API under "/api/". Its requests are not authenticated, so it
	// must serve only static files.
	Console http.Handler
}

// adminPort holds the admin port and the client with which it queries other nodes. It is zero if there is no admin
// port.
type adminPort struct {
	port  *gateway.Port
	peers *http.Client
}

func (s *settings) prepareAdmin() {
	a := &s.Admin
	beyond := exposed(s.address("Admin.Address", a.Address))
	switch token := strings.TrimSpace(a.Token); { // a token read from a file ends in a newline
	case a.Token == "":
	case a.Authenticate != nil:
		s.fault("Admin.Token", "cannot be set beside Admin.Authenticate")
	case token == "" || !httpguts.ValidHeaderFieldValue(token):
		s.fault("Admin.Token", "is blank, or holds a character that no header can")
	default:
		if a.Authenticate = admin.Token(token); beyond && len(token) < minToken {
			s.fault("Admin.Token", "needs at least %d characters beyond loopback", minToken)
		}
	}
	if beyond && a.Authenticate == nil && !a.Open {
		s.fault("Admin.Address", "%s is beyond loopback; set Admin.Token or Admin.Authenticate, or state that it is Admin.Open", a.Address)
	}
	if a.TLS != nil && !hasCertificate(a.TLS) {
		s.fault("Admin.TLS", "has no certificate")
	}
}

// serveAdmin runs last, when all other parts are up.
func (n *Node) serveAdmin(ctx context.Context) error {
	s := n.settings
	if s.Admin.Address == "" {
		return nil
	}
	port, err := gateway.Listen(ctx, s.address("Admin.Address", s.Admin.Address), s.Admin.TLS)
	if err != nil {
		return fmt.Errorf("the admin port: %w", err)
	}
	scheme, peers := s.peerClient()
	n.admin = adminPort{port, peers}
	parts := operations.Config{
		Service: s.Service, Catalog: s.catalog, Store: n.store, Host: n.host, Subscriptions: n.subscriptions, Scrubber: n.scrubber, View: n.members,
		Projections: s.Projections, Logger: s.Logger, Peers: peers, PeerURL: func(member string) string { return scheme + "://" + member },
	}
	if n.cluster != nil {
		parts.Lost = n.cluster.Lost
	}
	for _, aggregate := range s.Aggregates {
		parts.Kinds = append(parts.Kinds, aggregate.Kind())
	}
	port.Serve(admin.NewHandler(admin.Config{
		Operations: operations.New(parts), Access: admin.Access{Authenticate: s.Admin.Authenticate, Open: s.Admin.Open},
		Metrics: n.instruments.metrics(), Console: s.Admin.Console, Logger: s.Logger,
	}), wire.Liveness(userSilence), s.Logger)
	return nil
}

// peerAdmin returns the handler for other nodes' admin queries, which come under /wow/admin/ on the internal port.
func (n *Node) peerAdmin() http.Handler { return operations.PeerHandler(n.host) }

// close uses only a part of the cleanup timeout. Otherwise a running backup would leave no time to close the other
// ports.
func (a *adminPort) close(ctx context.Context) {
	if a.port != nil {
		ctx, cancel := context.WithTimeout(ctx, cleanupTimeout/4)
		defer cancel()
		a.port.Close(ctx)
		a.peers.CloseIdleConnections()
	}
}
