package troupe

import (
	"context"
	"net/http"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/troupe/troupe/internal/telemetry"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// Telemetry says where a node's traces and metrics go. The zero value has none, and
// costs nothing. OpenTelemetry's global providers count only if they are set here.
type Telemetry struct {
	// Prometheus serves the node's metrics at /metrics on the admin port.
	Prometheus bool
	// TracerProvider and MeterProvider, if set, get the node's spans and metrics.
	// The node does not shut them down.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// instruments wraps the parts of a node that telemetry watches.
type instruments struct{ prometheus *telemetry.Prometheus }

type (
	routeFunc  = func(context.Context, *partition.Command) partition.Outcome
	acceptFunc = func(*partition.Command, func(partition.Outcome)) error
)

func (n *Node) instrument(context.Context) (err error) {
	if s := n.settings; s.Telemetry.Prometheus {
		n.instruments.prometheus, err = telemetry.NewPrometheus(s.Service, s.Logger)
	}
	return err
}

// metrics returns the Prometheus endpoint, or nil if it is off.
func (i instruments) metrics() http.Handler {
	if i.prometheus == nil {
		return nil
	}
	return i.prometheus
}

func (instruments) store(s store.Store) store.Store     { return s }
func (instruments) route(next routeFunc) routeFunc      { return next }
func (instruments) accept(next acceptFunc) acceptFunc   { return next }
func (instruments) caller(next saga.Caller) saga.Caller { return next }
func (instruments) handler(h http.Handler) http.Handler { return h }
func (instruments) watch() saga.Watch                   { return nil }
func (instruments) close()                              {}
