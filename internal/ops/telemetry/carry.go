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

// Within a process a trace lives in a context. It reaches other nodes, the log
// and other services in the origin of a command. This file takes it to and fro.

var w3c = propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})

// join returns a context in the given trace, unless ctx has a span already.
func join(ctx context.Context, t domain.Trace) context.Context {
	if t.Parent == "" || trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	return w3c.Extract(ctx, propagation.MapCarrier{"traceparent": t.Parent, "tracestate": t.State, "baggage": t.Baggage})
}

// unsampled returns a context in a trace that was not sampled. It stands in for
// one that was not stored, so that what follows from it starts no trace midway.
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

// toSend returns the trace of ctx. Baggage that came with the command goes on,
// unless ctx has its own.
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

// toStore is [toSend] for what is kept for ever: nothing, if nothing can come of it.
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
