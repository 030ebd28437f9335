package telemetry

import (
	"context"
	"crypto/rand"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// Within a process, a trace is carried in a context. It reaches other nodes, the log and other services in a
// command's origin. This file converts between the two.

var w3c = propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})

// join returns a context in the given trace, unless ctx has a span already.
func join(ctx context.Context, t domain.Trace) context.Context {
	if t.Parent == "" || trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	return w3c.Extract(ctx, propagation.MapCarrier{"traceparent": t.Parent, "tracestate": t.State, "baggage": t.Baggage})
}

// unsampled returns a context in a new trace that is not sampled. It replaces an unsampled trace that was not
// stored, so that later work does not start a trace in the middle of a chain.
func unsampled(ctx context.Context) context.Context {
	var config trace.SpanContextConfig
	_, _ = rand.Read(config.TraceID[:]) // it never fails
	_, _ = rand.Read(config.SpanID[:])
	return trace.ContextWithRemoteSpanContext(ctx, trace.NewSpanContext(config))
}

func carried(cmd *message.Command) domain.Trace {
	if cmd.Origin == nil {
		return domain.Trace{}
	}
	return cmd.Origin.Trace
}

// toSend returns the trace of ctx. It passes on the command's baggage, unless ctx has its own.
func toSend(ctx context.Context, cmd *message.Command) domain.Trace {
	carrier := propagation.MapCarrier{"baggage": carried(cmd).Baggage}
	w3c.Inject(ctx, carrier)
	for name, value := range carrier {
		if len(value) > wire.MaxTraceHeader {
			delete(carrier, name)
		}
	}
	return domain.Trace{Parent: carrier["traceparent"], State: carrier["tracestate"], Baggage: carrier["baggage"]}
}

// toStore is like [toSend], for a trace that will be stored for ever. It returns none if the trace is not sampled
// and has no baggage.
func toStore(ctx context.Context, cmd *message.Command) domain.Trace {
	if !trace.SpanContextFromContext(ctx).IsSampled() && carried(cmd).Baggage == "" && baggage.FromContext(ctx).Len() == 0 {
		return domain.Trace{}
	}
	return toSend(ctx, cmd)
}

// carry gives a command a trace. It copies the origin, which others may share.
func carry(cmd *message.Command, t domain.Trace) {
	if t == carried(cmd) {
		return
	}
	var origin domain.Origin
	if cmd.Origin != nil {
		origin = *cmd.Origin
	}
	origin.Trace, cmd.Origin = t, &origin
}
