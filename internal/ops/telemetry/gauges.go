package telemetry

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/troupe/troupe/internal/subscription"
)

// surveyTimeout keeps a store that hangs from holding up all other metrics.
const surveyTimeout = 2 * time.Second

// Levels is what a node's gauges show.
type Levels struct {
	Members, InFlight int
	Lags              []subscription.Lag
}

// Gauge registers gauges that call read whenever the provider collects, until they are unregistered. The function
// returns false while the node is not running.
func Gauge(provider metric.MeterProvider, read func(context.Context) (Levels, bool)) (metric.Registration, error) {
	meter := provider.Meter(scope)
	var faults [5]error
	var members, inFlight, parked, records metric.Int64ObservableGauge
	var age metric.Float64ObservableGauge
	members, faults[0] = meter.Int64ObservableGauge("troupe.members",
		metric.WithDescription("The nodes that this one takes for alive, itself included."))
	inFlight, faults[1] = meter.Int64ObservableGauge("troupe.in_flight",
		metric.WithDescription("The commands and reads that this node has admitted and not finished."))
	parked, faults[2] = meter.Int64ObservableGauge("troupe.subscription.parked",
		metric.WithDescription("The aggregates that a subscription has parked, in the whole cluster."))
	records, faults[3] = meter.Int64ObservableGauge("troupe.subscription.lag.records",
		metric.WithDescription("The records that a subscription's saved progress has not passed, in the whole cluster."))
	age, faults[4] = meter.Float64ObservableGauge("troupe.subscription.lag", metric.WithUnit("s"),
		metric.WithDescription("The age of the oldest record that a subscription's saved progress has not passed."))
	if err := errors.Join(faults[:]...); err != nil {
		return nil, err
	}

	return meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
		defer cancel()
		levels, running := read(ctx)
		if !running {
			return nil
		}
		o.ObserveInt64(members, int64(levels.Members))
		o.ObserveInt64(inFlight, int64(levels.InFlight))
		for _, lag := range levels.Lags {
			subscription, behind := metric.WithAttributes(keySubscription.String(lag.Name.String())), time.Duration(0)
			if !lag.Oldest.IsZero() {
				behind = max(time.Since(lag.Oldest), 0) // another node's clock may be ahead
			}
			o.ObserveInt64(parked, int64(lag.Parked), subscription)
			o.ObserveInt64(records, int64(lag.Records), subscription)
			o.ObserveFloat64(age, behind.Seconds(), subscription)
		}
		return nil
	}, members, inFlight, parked, records, age)
}
