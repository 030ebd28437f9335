package telemetry_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

// readings keeps what all nodes of a test measure.
type readings struct {
	*rig.Rig
	reader   *sdk.ManualReader
	provider *sdk.MeterProvider
}

func newReadings(t *testing.T) *readings {
	reader := sdk.NewManualReader()
	return &readings{rig.New(t), reader, sdk.NewMeterProvider(sdk.WithReader(reader))}
}

func (r *readings) configure(config *troupe.Config) { config.Telemetry.MeterProvider = r.provider }

// of returns a metric's values or counts, by the values of their labels in the order of the keys.
func (r *readings) of(name string) map[string]int64 {
	var all metricdata.ResourceMetrics
	require.NoError(r.T, r.reader.Collect(r.T.Context(), &all))
	series := map[string]int64{}
	add := func(labels attribute.Set, value int64) {
		var values []string
		for _, label := range labels.ToSlice() {
			values = append(values, fmt.Sprint(label.Value.AsInterface()))
		}
		series[strings.TrimSpace(strings.Join(values, " "))] = value
	}
	for _, scope := range all.ScopeMetrics {
		for _, metric := range scope.Metrics {
			if metric.Name == name {
				eachPoint(metric.Data, add)
			}
		}
	}
	return series
}

func eachPoint(data metricdata.Aggregation, add func(attribute.Set, int64)) {
	var points []metricdata.DataPoint[int64]
	switch data := data.(type) {
	case metricdata.Sum[int64]:
		points = data.DataPoints
	case metricdata.Gauge[int64]:
		points = data.DataPoints
	case metricdata.Histogram[float64]:
		for _, point := range data.DataPoints {
			add(point.Attributes, int64(point.Count))
		}
	}
	for _, point := range points {
		add(point.Attributes, point.Value)
	}
}

func TestEachCommandCountsOnceInItsCluster(t *testing.T) {
	t.Parallel()
	r := newReadings(t)
	bank := r.Service("bank", 2, r.configure)
	for _, node := range bank.Nodes { // one of the two forwards
		node.Must(bank.Add.To("c", rig.Step{By: 1}))
		node.Must(bank.Add.To("c", rig.Step{By: 1}).WithRequestID("once"))
		_, err := node.Send(t.Context(), bank.Open.To("c", rig.Step{}))
		require.ErrorIs(t, err, domain.ErrExists)
		_, err = node.Send(t.Context(), bank.Bump.To("c", rig.Step{Fault: rig.PlainError}))
		require.ErrorIs(t, err, domain.ErrFailed)
		node.Total("c")
	}
	assert.Equal(t, map[string]int64{
		"bank.counter  add succeeded": 3, "bank.counter  add duplicate": 1,
		"bank.counter wow.aggregate.exists open rejected": 2, "bank.counter wow.command.failed bump failed": 2,
	}, r.of("troupe.commands"))
	assert.Equal(t, map[string]int64{"bank.counter add": 4, "bank.counter open": 2, "bank.counter bump": 2}, r.of("troupe.command.duration"))
	assert.Equal(t, map[string]int64{"bank.counter succeeded": 2}, r.of("troupe.read.duration"))
	assert.Equal(t, map[string]int64{"succeeded": 3}, r.of("troupe.flush.duration"))
	assert.Equal(t, map[string]int64{"": 3}, r.of("troupe.flush.records"))
}

func TestNoClientCanAddASeries(t *testing.T) {
	t.Parallel()
	r, c := newReadings(t), rig.NewCounter("bank")
	echo := domain.NewCommand[rig.Step](c.Kind, "echo", domain.MayCreate, domain.Rejects(c.ErrNegative))
	node := r.Service("bank", 1, func(config *troupe.Config) {
		r.configure(config)
		config.Aggregates = []domain.Definition{domain.NewAggregate(c.Kind,
			domain.Handle(echo, func(_ int, step rig.Step) (domain.Events, error) { return nil, domain.NewRejection(c.Kind, step.Text) }))}
	}).Nodes[0]
	for _, word := range []string{"negative", "one", "two"} {
		for _, path := range []string{"/bank/counter/" + word + "/echo", "/bank/counter/c/" + word, "/" + word} {
			ask(t, http.MethodPost, node.Addresses().Public, path, `{"text":"`+word+`"}`, nil)
		}
		ask(t, word, node.Addresses().Public, "/bank/counter/"+word+"/state", "", nil)
		ask(t, http.MethodGet, node.Addresses().Public, "/readyz", "", nil)
		stranger := domain.NewCommand[rig.Step](domain.Kind{Context: word, Name: word}, word)
		_, err := node.Send(t.Context(), stranger.To(word, rig.Step{}).ForTenant(word))
		require.ErrorIs(t, err, domain.ErrUnhandled)
	}
	node.Leave() // a request is measured after its answer
	assert.Equal(t, map[string]int64{
		"bank.counter bank.counter.negative echo rejected": 1, "bank.counter other echo rejected": 2,
		"other wow.command.unhandled other rejected": 3,
	}, r.of("troupe.commands"))
	assert.Equal(t, map[string]int64{
		"422 /bank/counter/{id}/echo": 3, "404 other": 6, "405 /{context}/{aggregate}/{id}/state": 3,
	}, r.of("troupe.request.duration"))
}

func TestTheFeedIsMeasuredAndTracedLikeAnyRoute(t *testing.T) {
	t.Parallel()
	r, s, c := newReadings(t), newSpans(t), rig.NewCounter("bank")
	node := r.Service("bank", 1, func(config *troupe.Config) {
		r.configure(config)
		s.configure(config)
		config.Aggregates = []domain.Definition{r.Aggregate(c, "bank-0").Publishes(c.Added)}
	}).Nodes[0]
	ask(t, http.MethodGet, node.Addresses().Public, "/wow/feed", "", nil)
	node.Leave() // a request is measured after its answer
	assert.Equal(t, map[string]int64{"200 /wow/feed": 1}, r.of("troupe.request.duration"))
	assert.Equal(t, []string{"GET /wow/feed"}, s.paths())
}

func TestSagasAttemptsAndCallsAreMeasured(t *testing.T) {
	t.Parallel()
	r := newReadings(t)
	var tried atomic.Bool
	sales, _ := startShop(r.Rig, 1, r.configure, func(context.Context, rig.Step) error {
		if !tried.Swap(true) {
			return errors.New("not yet")
		}
		return nil
	})
	sales.Nodes[0].Must(sales.Add.To("c", rig.Step{By: 1}).WaitFor(domain.Handled("", "mirror")))
	sales.Nodes[0].Leave()
	assert.Equal(t, map[string]int64{"failed sales/mirror": 1, "succeeded sales/mirror": 1}, r.of("troupe.attempt.duration"))
	assert.Equal(t, map[string]int64{"depot.counter  add succeeded": 1}, r.of("troupe.calls"))
	assert.Equal(t, map[string]int64{"depot.counter add": 1}, r.of("troupe.call.duration"))
}
