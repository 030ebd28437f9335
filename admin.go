package troupe

import (
	"context"
	"net/http"

	"github.com/troupe/troupe/remote/gateway"
)

// Admin describes the port for operators.
type Admin struct{}

// adminPort is a node's side of the admin API.
type adminPort struct{ port *gateway.Port }

func (s *settings) settleAdmin() {}

// serveAdmin runs last, when all other parts are up.
func (n *Node) serveAdmin(context.Context) error { return nil }

// peerAdmin serves, under /wow/admin/ on the internal port, what other nodes ask of this one.
func (n *Node) peerAdmin() http.Handler { return http.NotFoundHandler() }

func (a *adminPort) close(context.Context) {}
