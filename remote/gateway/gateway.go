package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/feeds"
	"github.com/troupe/troupe/internal/live/reads"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/wire"
)

// Config configures a [Gateway].
type Config struct {
	Catalog *aggregate.Catalog
	Waits   *wait.Waits
	Route   func(context.Context, *message.Command) message.Outcome
	Replay  func(context.Context, *message.Command, message.Moment) message.Outcome
	Views   Views
	Watches *reads.Watches
	Feeds   *feeds.Feeds
	// Nudged is told when a peer says that the logs have grown. It must not block.
	Nudged func()
	// Ready reports whether the node takes commands.
	Ready  func() bool
	Logger *slog.Logger
	// Stopping ends when the node begins to stop, and endless streams end with it. It may be nil.
	Stopping context.Context //nolint:containedctx // the node's lifetime

	// Authenticate may be nil: then all requests are anonymous, in the default tenant.
	Authenticate auth.Authenticate
	Permits      auth.Permits
	// Documents describe the service, by their paths. They are served on the
	// internal port, and on the public one if PublishManifest is set.
	Documents       map[string]func() ([]byte, error)
	PublishManifest bool
	// Channel serves the channels of this service's other nodes.
	Channel http.Handler
	// Admin serves the queries that those nodes make on behalf of an operator.
	Admin http.Handler
}

// Gateway serves both ports.
type Gateway struct {
	config        Config
	authenticator *Authenticator
	// Each port has its own memory budget for large bodies, so that end users cannot starve sagas' calls.
	publicBulk, internalBulk *async.Limit
}

// New returns a gateway.
func New(config Config) *Gateway {
	return &Gateway{
		config: config, authenticator: NewAuthenticator(config.Authenticate, config.Logger),
		publicBulk: async.NewLimit(maxRequests, maxBulk), internalBulk: async.NewLimit(maxRequests, maxBulk),
	}
}

// exchange is one request and its answer. A method that returns false has already written the answer.
type exchange struct {
	*Config
	w        http.ResponseWriter
	r        *http.Request
	internal bool
	bulk     *async.Limit
	held     int // bytes reserved from bulk, for the body or the answer

	// These describe the sender, once the port has identified it.
	service   string // of a call
	commandID string // of a call
	tenant    string
	origin    *domain.Origin
}

// Public returns the handler of the public port.
func (g *Gateway) Public() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := exchange{Config: &g.config, w: w, r: r, bulk: g.publicBulk}
		defer x.release()
		switch {
		case !x.withinLimits():
		case isHealthCheck(r):
			x.serveHealth()
		case x.passes(x.identifyUser(g.authenticator)):
			x.route()
		}
	})
}

// Internal returns the handler of the internal port. It checks no credential.
func (g *Gateway) Internal() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := exchange{Config: &g.config, w: w, r: r, internal: true, bulk: g.internalBulk}
		defer x.release()
		switch {
		case !x.withinLimits():
		case isHealthCheck(r):
			x.serveHealth()
		case r.URL.Path == wire.PathChannel:
			x.serveChannel()
		case strings.HasPrefix(r.URL.Path, wire.PathPeerAdmin):
			x.Admin.ServeHTTP(w, r)
		case r.URL.Path == wire.PathSignals:
			x.serveSignals()
		case r.URL.Path == wire.PathChanges:
			x.serveChanges()
		case r.URL.Path == wire.PathNudge:
			x.serveNudge()
		case x.passes(x.identifyService()):
			x.route()
		}
	})
}

func (x *exchange) refuse(refusal *domain.Error) {
	// A 401 needs a challenge. Middleware in front of the node may have set one for another scheme.
	if header := x.w.Header(); refusal.Is(domain.ErrUnauthenticated) && header.Get("WWW-Authenticate") == "" {
		if header.Set("WWW-Authenticate", "Bearer"); x.internal {
			header.Set("WWW-Authenticate", wire.HeaderService)
		}
	}
	wire.WriteError(x.w, refusal)
}

// passes reports whether refusal is nil, and otherwise answers with it.
func (x *exchange) passes(refusal *domain.Error) bool {
	if refusal != nil {
		x.refuse(refusal)
	}
	return refusal == nil
}

func (x *exchange) checkReady() *domain.Error {
	if !x.Ready() {
		return domain.ErrClosing.Withf("the node takes no commands now")
	}
	return nil
}

func isHealthCheck(r *http.Request) bool {
	return r.URL.Path == wire.PathHealth || r.URL.Path == wire.PathReady
}

func (x *exchange) serveHealth() {
	if x.allow(http.MethodGet) && (x.r.URL.Path == wire.PathHealth || x.passes(x.checkReady())) {
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, []byte(`{"status":"up"}`))
	}
}

// serveChannel serves a peer's channel. That request never ends, so it has no timeouts, and pings detect a dead
// peer instead.
func (x *exchange) serveChannel() {
	if x.r.ProtoMajor == 2 {
		control := http.NewResponseController(x.w)
		_, _ = control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{}) // net/http's own writer supports both
	}
	x.Channel.ServeHTTP(x.w, x.r)
}

// allowSignal answers a request that is no POST from a service.
func (x *exchange) allowSignal() bool {
	if !wire.IsServiceName(x.r.Header.Get(wire.HeaderService)) {
		x.refuse(domain.ErrUnauthenticated.Withf("signals need %s", wire.HeaderService))
		return false
	}
	return x.allow(http.MethodPost)
}

func (x *exchange) serveNudge() {
	if x.allowSignal() {
		x.Nudged()
		x.w.WriteHeader(http.StatusNoContent)
	}
}

func (x *exchange) serveSignals() {
	if !x.allowSignal() {
		return
	}
	body, ok := x.readBody()
	if !ok {
		return
	}
	signals, err := wire.DecodeSignals(body)
	if err != nil {
		wire.WriteError(x.w, domain.ErrRequestMalformed.Withf("the signals are unreadable: %v", err))
		return
	}
	for _, signal := range signals {
		x.Waits.Receive(signal.WaitID, signal.Outcome)
	}
	x.w.WriteHeader(http.StatusNoContent)
}
