package telemetry

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/store"
)

var (
	secondBuckets = []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60}
	recordBuckets = []float64{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096}
)

// Meter is the [Layer] that counts and times.
type Meter struct {
	catalog                                     *aggregate.Catalog
	commands, calls                             tally
	requests, reads, attempts, flushes, flushed metric.Float64Histogram
}

// NewMeter returns a meter for a node that runs the catalog's aggregates.
func NewMeter(provider metric.MeterProvider, catalog *aggregate.Catalog) (*Meter, error) {
	meter := provider.Meter(scope)
	var faults error
	histogram := func(name, unit, description string, buckets []float64) metric.Float64Histogram {
		h, err := meter.Float64Histogram(name, metric.WithUnit(unit), metric.WithDescription(description), metric.WithExplicitBucketBoundaries(buckets...))
		faults = errors.Join(faults, err)
		return h
	}
	duration := func(name, of string) metric.Float64Histogram {
		return histogram("troupe."+name+".duration", "s", "The time of "+of+".", secondBuckets)
	}
	counter := func(name, description string) metric.Int64Counter {
		c, err := meter.Int64Counter(name, metric.WithDescription(description))
		faults = errors.Join(faults, err)
		return c
	}
	m := &Meter{
		catalog: catalog,
		commands: tally{
			count: counter("troupe.commands", "Commands that entered the service at this node."),
			time:  duration("command", "a command, from this node's router to its outcome"),
		},
		calls: tally{
			count: counter("troupe.calls", "Calls of sagas to other services."),
			time:  duration("call", "a saga's call to another service"),
		},
		requests: duration("request", "an HTTP request, with its wait"),
		reads:    duration("read", "a read of an aggregate's latest state"),
		attempts: duration("attempt", "an attempt of a saga or a timer"),
		flushes:  duration("flush", "one synced write to the logs"),
		flushed:  histogram("troupe.flush.records", "{record}", "The records in one synced write.", recordBuckets),
	}
	return m, faults
}

// Handler times requests, also those that never become a command.
func (m *Meter) Handler(next http.Handler) http.Handler {
	return watchRequests(next, func(w *response, r *http.Request) {
		start := time.Now()
		next.ServeHTTP(w, r)
		record(r.Context(), m.requests, start, keyRoute.String(cmp.Or(r.Pattern, other)), keyStatus.Int(w.status))
	})
}

// Route measures commands and reads.
func (m *Meter) Route(next Route) Route {
	return func(ctx context.Context, cmd *message.Command) message.Outcome {
		start := time.Now()
		outcome := next(ctx, cmd)
		if cmd.IsRead() {
			record(ctx, m.reads, start, keyAggregate.String(aggregateOf(m.catalog, cmd)), keyOutcome.String(outcomeOf(false, outcome.Err)))
		} else {
			m.commands.add(ctx, start, contractOf(m.catalog, cmd), outcome.Duplicate, outcome.Err)
		}
		return outcome
	}
}

// Accept measures nothing. A forward is counted on the node that sent it, so that the sum over a cluster counts
// each command once.
func (*Meter) Accept(next Accept) Accept { return next }

// Store measures flushes.
func (m *Meter) Store(next store.Store) store.Store {
	return watchedStore{next, func(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
		start := time.Now()
		results, err := next.Append(ctx, appends)
		records, fault := 0, err
		for i := range appends {
			records += len(appends[i].Records)
		}
		for _, result := range results {
			fault = cmp.Or(fault, result.Err)
		}
		if records > 0 { // otherwise it only checked what reads saw
			record(ctx, m.flushes, start, keyOutcome.String(outcomeOfWork(fault)))
			m.flushed.Record(ctx, float64(records))
		}
		return results, err
	}}
}

// Caller measures calls to other services.
func (m *Meter) Caller(next subscription.Caller) subscription.Caller {
	return watchedCaller{next, func(ctx context.Context, contract *domain.Contract, cmd *message.Command) message.Outcome {
		start := time.Now()
		outcome := next.Call(ctx, contract, cmd)
		m.calls.add(ctx, start, contract, outcome.Duplicate, outcome.Err)
		return outcome
	}}
}

// Begin times an attempt.
func (m *Meter) Begin(ctx context.Context, attempt subscription.Attempt) (context.Context, func(error)) {
	start := time.Now()
	return ctx, func(err error) {
		record(ctx, m.attempts, start, keySubscription.String(attempt.Context+"/"+attempt.Name), keyOutcome.String(outcomeOfWork(err)))
	}
}

func record(ctx context.Context, h metric.Float64Histogram, start time.Time, labels ...attribute.KeyValue) {
	h.Record(ctx, time.Since(start).Seconds(), metric.WithAttributeSet(attribute.NewSet(labels...)))
}

// tally counts commands by outcome, and times them regardless of it.
type tally struct {
	count metric.Int64Counter
	time  metric.Float64Histogram
	// labels caches the *seriesLabels of each series, since they are expensive to build.
	labels sync.Map
}

type series struct {
	kind                domain.Kind
	name, outcome, code string
}

type seriesLabels struct {
	count []metric.AddOption
	time  []metric.RecordOption
}

func (t *tally) add(ctx context.Context, start time.Time, contract *domain.Contract, isDuplicate bool, err *domain.Error) {
	s := series{contract.Kind, contract.Name, outcomeOf(isDuplicate, err), declaredCode(contract, err)}
	known, ok := t.labels.Load(s)
	if !ok {
		command := commandLabels(contract)
		known = &seriesLabels{
			count: []metric.AddOption{metric.WithAttributes(append(command, keyOutcome.String(s.outcome), keyCode.String(s.code))...)},
			time:  []metric.RecordOption{metric.WithAttributes(command...)},
		}
		t.labels.Store(s, known)
	}
	labels := known.(*seriesLabels)
	t.count.Add(ctx, 1, labels.count...)
	t.time.Record(ctx, time.Since(start).Seconds(), labels.time...)
}
