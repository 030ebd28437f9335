package troupe

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/caller"
	"github.com/troupe/troupe/store/memory"
)

func TestTelemetryThatIsOffWrapsNothingAndAllocatesNothing(t *testing.T) {
	start := func(telemetry Telemetry) instruments {
		n, err := Start(t.Context(), Config{Store: memory.New(), Telemetry: telemetry})
		require.NoError(t, err)
		require.NoError(t, n.Stop(t.Context()))
		return n.instruments
	}
	// allocations are those of a request, a command and a forward, in parts that do nothing.
	allocations := func(i instruments) (counts [3]float64) {
		handler := i.handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		route := i.route(func(context.Context, *message.Command) message.Outcome { return message.Outcome{} })
		accept := i.accept(func(*message.Command, func(*message.Outcome)) error { return nil })
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/bank/account/ann/open", nil)
		cmd := &message.Command{Name: "open", Origin: &domain.Origin{}}
		for index, pass := range []func(){
			func() { handler.ServeHTTP(nil, request) },
			func() { route(t.Context(), cmd) },
			func() { _ = accept(cmd, nil) },
		} {
			counts[index] = testing.AllocsPerRun(1000, pass)
		}
		return counts
	}

	off, logs, calls := start(Telemetry{}), memory.New(), new(caller.Caller)
	assert.Zero(t, allocations(off))
	assert.Same(t, logs, off.store(logs))
	assert.Same(t, calls, off.caller(calls))
	assert.Nil(t, off.watch())
	assert.Nil(t, off.metrics())

	assert.NotContains(t, allocations(start(Telemetry{TracerProvider: sdktrace.NewTracerProvider()})), 0.0)
}
