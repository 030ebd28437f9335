package troupe

import (
	"context"
	"crypto/tls"
	"net/http"

	"github.com/troupe/troupe/remote/gateway"
)

// Admin describes the port for operators, who may read and steer all tenants.
type Admin struct {
	// Address is where it listens. If empty, there is no such port.
	Address string
	// Token, if set, is the bearer token that each request needs.
	Token string
	// Authenticate may be set instead. Only a principal that is Privileged is let
	// in, and its Operator is logged with what it does.
	Authenticate gateway.Authenticate
	// Open states that anyone who reaches the port may use it. Without this, Token
	// or Authenticate, the port must be on loopback.
	Open bool
	// TLS, if set, makes the port serve HTTPS only.
	TLS *tls.Config
	// Console, if set, is served at "/", beside the API under "/api/". It gets
	// requests without credentials too, so it must serve only static files.
	Console http.Handler
}

// adminPort is a node's side of the admin API.
type adminPort struct{ port *gateway.Port }

func (s *settings) settleAdmin() {}

// serveAdmin runs last, when all other parts are up.
func (n *Node) serveAdmin(context.Context) error { return nil }

// peerAdmin serves, under /wow/admin/ on the internal port, what other nodes ask of this one.
func (n *Node) peerAdmin() http.Handler { return http.NotFoundHandler() }

func (a *adminPort) close(context.Context) {}
