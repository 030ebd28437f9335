// Package gateway serves a node's commands and states over HTTP: to end users
// on the public port, and to other services on the internal one.
//
// Whatever it refuses is answered with a problem, and stores nothing.
package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

// Config is what a [Gateway] is made from.
type Config struct {
	Catalog *partition.Catalog
	Waits   *wait.Waits
	Route   func(context.Context, *partition.Command) partition.Outcome
	Replay  func(context.Context, *partition.Command, partition.Moment) partition.Outcome
	Views   Views
	// Ready reports whether the node takes commands.
	Ready  func() bool
	Logger *slog.Logger

	// Authenticate may be nil: then all requests are anonymous, in the default tenant.
	Authenticate Authenticate
	Permits      Permits
	// Documents describe the service, by their paths. They are served on the
	// internal port, and on the public one if PublishManifest is set.
	Documents       map[string]func() ([]byte, error)
	PublishManifest bool
	// Channel serves the channels of this service's other nodes.
	Channel http.Handler
	// Admin serves what those nodes ask on behalf of an operator.
	Admin http.Handler
}

// Gateway serves both ports.
type Gateway struct {
	config Config
	panics rate.Sometimes // of Authenticate, in the log
}

// New returns a gateway.
func New(config Config) *Gateway {
	return &Gateway{config, rate.Sometimes{Interval: faultInterval}}
}

// exchange is one request and its answer.
type exchange struct {
	*Config
	w        http.ResponseWriter
	r        *http.Request
	internal bool
	panics   *rate.Sometimes // on the public port

	// Who asks, as the port has found out.
	service   string // of a call
	commandID string // of a call
	tenant    string
	origin    *domain.Origin
}

// Public returns the handler of the public port.
func (g *Gateway) Public() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := exchange{Config: &g.config, w: w, r: r, panics: &g.panics}
		if x.withinLimits() && !x.serveHealth() && x.admit(x.identifyUser) {
			x.route()
		}
	})
}

// Internal returns the handler of the internal port. It checks no credential.
func (g *Gateway) Internal() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := exchange{Config: &g.config, w: w, r: r, internal: true}
		switch {
		case !x.withinLimits() || x.serveHealth():
		case r.URL.Path == wire.PathChannel:
			x.Channel.ServeHTTP(w, r)
		case strings.HasPrefix(r.URL.Path, wire.PathPeerAdmin):
			x.Admin.ServeHTTP(w, r)
		case r.URL.Path == wire.PathSignals:
			x.serveSignals()
		case x.admit(x.identifyService):
			x.route()
		}
	})
}

func (x *exchange) admit(identify func() *domain.Error) bool {
	refusal := identify()
	if refusal != nil {
		wire.WriteError(x.w, refusal)
	}
	return refusal == nil
}

func (x *exchange) serveHealth() bool {
	path := x.r.URL.Path
	switch {
	case path != wire.PathHealth && path != wire.PathReady:
		return false
	case !x.allow(http.MethodGet):
	case path == wire.PathReady && !x.Ready():
		wire.WriteError(x.w, errNotReady())
	default:
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, []byte(`{"status":"up"}`))
	}
	return true
}

// route serves /context/aggregate[/id]/command, /context/aggregate/id/state
// and /context/views/projection[/key].
// It reads the path itself, since an id may hold what a ServeMux would clean away.
// Like one, it leaves the route in the request's Pattern, for telemetry.
func (x *exchange) route() {
	if document := x.Documents[x.r.URL.Path]; document != nil && (x.internal || x.PublishManifest) {
		x.serveDocument(document)
		return
	}
	// RawPath is empty only if decoding the path changed no separator.
	path, escaped := x.r.URL.RawPath, true
	if path == "" {
		path, escaped = x.r.URL.Path, false
	}
	if rawPath, _, _ := strings.Cut(x.r.RequestURI, "?"); strings.Contains(rawPath, ";") {
		wire.WriteError(x.w, domain.ErrRequestMalformed.Withf(`the path may not contain ";"`))
		return
	}
	segments := strings.SplitN(strings.TrimPrefix(path, "/"), "/", 5)
	for i := 0; escaped && i < len(segments); i++ {
		segments[i], _ = url.PathUnescape(segments[i]) // net/http has refused a bad escape
	}
	if len(segments) >= 3 && segments[1] == "views" && x.Views.Publishes(segments[0], segments[2]) {
		x.serveView(segments[0], segments[2], segments[3:])
		return
	}
	if len(segments) < 3 || len(segments) > 4 || !x.Catalog.Serves(segments[0]) {
		x.notFound()
		return
	}
	ref := domain.Ref{Kind: domain.Kind{Context: segments[0], Name: segments[1]}, Tenant: x.tenant}
	byID, last := len(segments) == 4, segments[len(segments)-1]
	if byID {
		ref.ID = segments[2]
	}
	if byID && last == "state" {
		x.serveState(ref)
	} else {
		x.serveCommand(ref, byID, last)
	}
}

func (x *exchange) serveDocument(document func() ([]byte, error)) {
	if !x.allow(http.MethodGet) {
		return
	}
	if text, err := document(); err != nil {
		wire.WriteError(x.w, domain.ErrFailed.Withf("the document cannot be written: %v", err))
	} else {
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, text)
	}
}

func (x *exchange) notFound() { wire.WriteStatus(x.w, http.StatusNotFound, "there is no such route") }

// allow answers a request with another method than the route's.
func (x *exchange) allow(method string) bool {
	if x.r.Method == method || method == http.MethodGet && x.r.Method == http.MethodHead {
		return true
	}
	x.w.Header().Set("Allow", method)
	wire.WriteStatus(x.w, http.StatusMethodNotAllowed, "the route takes "+method)
	return false
}

func (x *exchange) serveSignals() {
	if !wire.IsServiceName(x.r.Header.Get(wire.HeaderService)) {
		wire.WriteError(x.w, domain.ErrUnauthenticated.Withf("signals need %s", wire.HeaderService))
		return
	}
	if !x.allow(http.MethodPost) {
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
		x.Waits.Receive(signal.WaitID, signal.Report)
	}
	x.w.WriteHeader(http.StatusNoContent)
}

func errNotReady() *domain.Error { return domain.ErrClosing.Withf("the node takes no commands now") }
