package telemetry_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

const (
	clientTrace, clientSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	clientParent            = "00-" + clientTrace + "-" + clientSpan
)

// spans keeps what all nodes of a test trace.
type spans struct {
	*tracetest.SpanRecorder
	rig      *rig.Rig
	provider trace.TracerProvider
}

func newSpans(t *testing.T) *spans {
	s := &spans{SpanRecorder: tracetest.NewSpanRecorder(), rig: rig.New(t)}
	s.provider = sdk.NewTracerProvider(sdk.WithSpanProcessor(s), sdk.WithSampler(sdk.ParentBased(sdk.AlwaysSample())))
	return s
}

func (s *spans) OnEnd(span sdk.ReadOnlySpan) {
	s.SpanRecorder.OnEnd(span)
	s.rig.Change(nil)
}

func (s *spans) configure(config *troupe.Config) { config.Telemetry.TracerProvider = s.provider }

// await returns the first span of a name to end.
func (s *spans) await(name string) sdk.ReadOnlySpan {
	s.rig.T.Helper()
	find := func() int {
		return slices.IndexFunc(s.Ended(), func(span sdk.ReadOnlySpan) bool { return span.Name() == name })
	}
	s.rig.Await("the span "+name, func() bool { return find() >= 0 })
	return s.Ended()[find()]
}

// paths describes each span by the names from its root on, once all have ended.
func (s *spans) paths() (paths []string) {
	s.rig.Await("all spans to end", func() bool { return len(s.Ended()) == len(s.Started()) })
	byID := map[trace.SpanID]sdk.ReadOnlySpan{}
	for _, span := range s.Ended() {
		byID[span.SpanContext().SpanID()] = span
	}
	for _, span := range byID {
		path := span.Name()
		for parent := byID[span.Parent().SpanID()]; parent != nil; parent = byID[parent.Parent().SpanID()] {
			path = parent.Name() + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

func TestOneTraceFollowsARequestThroughAForwardAndASagaIntoAnotherService(t *testing.T) {
	t.Parallel()
	s := newSpans(t)
	sales, depot := startShop(s.rig, 2, s.configure, func(ctx context.Context, _ rig.Step) error {
		_, own := s.provider.Tracer("shop").Start(ctx, "for "+baggage.FromContext(ctx).Member("team").Value())
		own.End()
		return nil
	})
	id, order := sales.Roles()
	status, events := ask(t, http.MethodPost, order[1].Addresses().Public, "/sales/counter/"+id+"/add", `{"by":1}`, http.Header{
		"Traceparent": {clientParent + "-01"}, "Tracestate": {"shop=1"}, "Baggage": {"team=blue"},
		"Wow-Wait": {"handled(mirror) > committed(depot)"}, "Accept": {"text/event-stream"},
	})
	require.Equal(t, http.StatusOK, status, events)

	const (
		request = "POST /sales/counter/{id}/add"
		send    = request + " > send sales.counter.add"
		forward = send + " > forward sales.counter.add"
		mirror  = forward + " > saga sales/mirror"
		call    = mirror + " > call depot.counter.add"
		served  = call + " > POST /depot/counter/{id}/add"
		decided = served + " > send depot.counter.add"
	)
	assert.ElementsMatch(t, []string{
		request, send, forward, forward + " > commit", mirror, mirror + " > for blue", call, served, decided, decided + " > commit",
	}, s.paths())
	assert.Equal(t, clientSpan, s.await(request).Parent().SpanID().String())
	for _, span := range s.Ended() {
		assert.Equal(t, clientTrace, span.SpanContext().TraceID().String(), span.Name())
		assert.Equal(t, "shop=1", span.SpanContext().TraceState().String(), span.Name())
	}
	assert.Subset(t, s.await("send depot.counter.add").Attributes(), []attribute.KeyValue{
		attribute.String("troupe.aggregate.id", id), attribute.Int("troupe.version", 1), attribute.String("troupe.outcome", "succeeded"),
	})
	assert.Contains(t, string(depot.Log(id)[0].Origin), `"baggage":"team=blue"`)
}

func TestGoCallersSpanIsTheParentOfItsCommandsAndReads(t *testing.T) {
	t.Parallel()
	s := newSpans(t)
	bank := s.rig.Service("bank", 2, s.configure)
	id, order := bank.Roles()
	ctx, span := s.provider.Tracer("shop").Start(t.Context(), "job")
	_, err := order[0].Send(ctx, bank.Add.To(id, rig.Step{By: 1}))
	require.NoError(t, err)
	_, err = troupe.State(ctx, order[1].Node, order[1].Aggregate, id)
	require.NoError(t, err)
	span.End()
	assert.ElementsMatch(t, []string{
		"job", "job > send bank.counter.add", "job > send bank.counter.add > commit",
		"job > read bank.counter", "job > read bank.counter > forward bank.counter",
	}, s.paths())
}

func TestUnsampledRequestStoresNoTraceAndStartsNoneFurtherOn(t *testing.T) {
	t.Parallel()
	s := newSpans(t)
	sales, depot := startShop(s.rig, 2, s.configure, proceed)
	id, order := sales.Roles()
	for _, header := range []http.Header{{}, {"Baggage": {"team=blue"}}} {
		header.Set("Traceparent", clientParent+"-00")
		header.Set("Wow-Wait", "handled(mirror)")
		status, answer := ask(t, http.MethodPost, order[1].Addresses().Public, "/sales/counter/"+id+"/add", `{"by":1}`, header)
		require.Equal(t, http.StatusOK, status, answer)
	}
	assert.Empty(t, s.Started())
	for _, service := range []*rig.Service{sales, depot} {
		log := service.Log(id)
		assert.NotContains(t, string(log[0].Origin), "trace")
		assert.Contains(t, string(log[1].Origin), `"baggage":"team=blue"`, "baggage does not depend on sampling")
	}
}

func TestTimerLinksToTheTraceThatSetIt(t *testing.T) {
	t.Parallel()
	s, counter := newSpans(t), rig.NewCounter("bank")
	alarm := domain.NewTimer[rig.Step](counter.Kind, "alarm")
	bank := s.rig.Service("bank", 1, func(config *troupe.Config) {
		s.configure(config)
		config.Aggregates = []domain.Definition{domain.NewAggregate(counter.Kind,
			domain.Handle(counter.Add, func(_ int, step rig.Step) (domain.Events, error) { return alarm.Set(time.Millisecond, step), nil }),
			domain.OnTimer(alarm, func(_ int, step rig.Step) (domain.Events, error) { return counter.Added.Of(step), nil }),
			domain.Apply(counter.Added, func(*int, rig.Step) {}),
		)}
	})
	bank.Nodes[0].Must(counter.Add.To("c", rig.Step{}))

	setting, firing := s.await("send bank.counter.add").SpanContext(), s.await("timer bank.counter")
	assert.NotEqual(t, setting.TraceID(), firing.SpanContext().TraceID())
	require.Len(t, firing.Links(), 1)
	assert.Equal(t, setting.SpanID(), firing.Links()[0].SpanContext.SpanID())
	assert.Contains(t, s.paths(), "timer bank.counter > send bank.counter.wow.timer.alarm > commit")
}

func TestFailuresAreErrorsAndRejectionsAreNot(t *testing.T) {
	t.Parallel()
	s := newSpans(t)
	var tried atomic.Bool
	sales, _ := startShop(s.rig, 1, s.configure, func(context.Context, rig.Step) error {
		if !tried.Swap(true) {
			return errors.New("not \xffyet")
		}
		return nil
	})
	node := sales.Nodes[0]
	node.Must(sales.Add.To("c", rig.Step{By: 1}).WaitFor(domain.Handled("", "mirror")))
	_, err := node.Send(t.Context(), sales.Bump.To("c", rig.Step{By: -2}))
	require.ErrorIs(t, err, sales.ErrNegative)
	_, err = node.Send(t.Context(), sales.Open.To("d", rig.Step{Fault: rig.PlainError}))
	require.ErrorIs(t, err, domain.ErrFailed)
	status, _ := ask(t, http.MethodPost, node.Addresses().Public, "/sales/counter/%FF/bump", `{}`, nil)
	require.Equal(t, http.StatusBadRequest, status)

	assert.Equal(t, sdk.Status{Code: codes.Error, Description: "not \uFFFDyet"}, s.await("saga sales/mirror").Status())
	assert.Equal(t, codes.Error, s.await("send sales.counter.open").Status().Code)
	rejected := s.await("send sales.counter.bump")
	assert.Equal(t, codes.Unset, rejected.Status().Code)
	assert.Contains(t, rejected.Attributes(), attribute.String("troupe.code", "sales.counter.negative"))
	assert.Subset(t, s.await("POST /sales/counter/{id}/bump").Attributes(), []attribute.KeyValue{
		attribute.String("url.path", "/sales/counter/%FF/bump"), attribute.String("url.scheme", "http"),
	})
	for _, span := range s.Ended() {
		for _, label := range span.Attributes() {
			assert.True(t, utf8.ValidString(label.Value.AsString()), label.Key)
		}
	}
}
