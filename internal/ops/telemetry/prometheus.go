package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
)

// Prometheus serves the metrics of its own provider to scrapers. It also has its own registry, so that several
// nodes can share a process.
type Prometheus struct {
	http.Handler
	provider *sdk.MeterProvider
}

// NewPrometheus returns an endpoint that starts with the metrics of Go's runtime and the process.
func NewPrometheus(service string, logger *slog.Logger) (*Prometheus, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo())
	if err != nil {
		return nil, fmt.Errorf("the Prometheus endpoint: %w", err)
	}
	return &Prometheus{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorLog: slog.NewLogLogger(logger.Handler(), slog.LevelWarn)}),
		provider: sdk.NewMeterProvider(sdk.WithReader(reader), sdk.WithResource(resource.NewSchemaless(attribute.String("service.name", service)))),
	}, nil
}

// Provider makes the instruments that the endpoint shows.
func (p *Prometheus) Provider() metric.MeterProvider { return p.provider }

// Close drops the provider's metrics.
func (p *Prometheus) Close() {
	_ = p.provider.Shutdown(context.Background()) // a pull-based reader has nothing to flush
}
