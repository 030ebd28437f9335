package troupe

import (
	"context"
	"fmt"
	"net/http"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/troupe/troupe/internal/ops/telemetry"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/store"
)

// Telemetry configures where a node's traces and metrics go. The zero value turns them off, and costs nothing.
// OpenTelemetry's global providers are used only if they are set here.
type Telemetry struct {
	// Prometheus serves the node's metrics at /metrics on the admin port.
	Prometheus bool
	// TracerProvider and MeterProvider, if set, get the node's spans and metrics.
	// The node does not shut them down.
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// instruments wraps the parts of a node in layers of telemetry. With no layers, each part is used unwrapped.
type instruments struct {
	layers     []telemetry.Layer // the innermost first
	gauges     []metric.Registration
	prometheus *telemetry.Prometheus
}

type routeFunc = telemetry.Route

func (n *Node) instrument(context.Context) (err error) {
	s, i := n.settings, &n.instruments
	if s.Telemetry.Prometheus {
		if i.prometheus, err = telemetry.NewPrometheus(s.Service, s.Logger); err == nil {
			err = n.measure(i.prometheus.Provider())
		}
	}
	if provider := s.Telemetry.MeterProvider; provider != nil && err == nil {
		err = n.measure(provider)
	}
	// The tracer is the outermost layer, so that a measurement can name its span as an exemplar.
	if provider := s.Telemetry.TracerProvider; provider != nil {
		i.layers = append(i.layers, telemetry.NewTracer(provider, s.catalog))
	}
	return err
}

func (n *Node) measure(provider metric.MeterProvider) error {
	meter, err := telemetry.NewMeter(provider, n.settings.catalog)
	if err != nil {
		return fmt.Errorf("the metrics: %w", err)
	}
	gauges, err := telemetry.Gauge(provider, n.levels)
	if err != nil {
		return fmt.Errorf("the gauges: %w", err)
	}
	i := &n.instruments
	i.layers, i.gauges = append(i.layers, meter), append(i.gauges, gauges)
	return nil
}

func (n *Node) levels(ctx context.Context) (_ telemetry.Levels, running bool) {
	if !n.ready.Load() {
		return telemetry.Levels{}, false
	}
	lags, _ := n.subscriptions.Lags(ctx) // the host logs a store failure, and the other gauges are still valid
	_, stats := n.host.Stats()
	return telemetry.Levels{Members: max(len(n.Members()), 1), InFlight: stats.InFlight, Lags: lags}, true
}

// metrics returns the Prometheus endpoint, or nil if it is off.
func (i instruments) metrics() http.Handler {
	if i.prometheus == nil {
		return nil
	}
	return i.prometheus
}

func wrap[T any](i instruments, part T, by func(telemetry.Layer, T) T) T {
	for _, layer := range i.layers {
		part = by(layer, part)
	}
	return part
}

func (i instruments) handler(h http.Handler) http.Handler { return wrap(i, h, telemetry.Layer.Handler) }

func (i instruments) route(r routeFunc) routeFunc { return wrap(i, r, telemetry.Layer.Route) }

func (i instruments) store(s store.Store) store.Store { return wrap(i, s, telemetry.Layer.Store) }

func (i instruments) caller(c subscription.Caller) subscription.Caller {
	return wrap(i, c, telemetry.Layer.Caller)
}

func (i instruments) accept(a telemetry.Accept) telemetry.Accept {
	return wrap(i, a, telemetry.Layer.Accept)
}

func (i instruments) watch() (watch subscription.Watch) {
	for _, layer := range i.layers {
		watch = append(watch, layer)
	}
	return watch
}

func (i instruments) close() {
	for _, gauges := range i.gauges {
		_ = gauges.Unregister() // at worst they stay registered, and report nothing
	}
	if i.prometheus != nil {
		i.prometheus.Close()
	}
}
