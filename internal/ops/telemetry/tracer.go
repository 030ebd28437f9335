package telemetry

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store"
)

// Tracer is the [Layer] that makes spans.
type Tracer struct {
	tracer  trace.Tracer
	catalog *aggregate.Catalog
}

// NewTracer returns a tracer for a node that runs the catalog's aggregates.
func NewTracer(provider trace.TracerProvider, catalog *aggregate.Catalog) *Tracer {
	return &Tracer{provider.Tracer(scope), catalog}
}

// Handler continues a client's trace, or that of the middleware in front of it.
func (t *Tracer) Handler(next http.Handler) http.Handler {
	return watchRequests(next, func(w *response, r *http.Request) {
		ctx, span := t.tracer.Start(join(r.Context(), wire.ReadTrace(r.Header)), "HTTP", trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		traced := r.WithContext(ctx)
		next.ServeHTTP(w, traced)
		if r.Pattern = traced.Pattern; !span.IsRecording() {
			return
		}
		scheme := "http"
		if r.TLS != nil {
			scheme = "https"
		}
		span.SetAttributes(keyStatus.Int(w.status), attribute.String("url.scheme", scheme), attribute.String("url.path", r.URL.EscapedPath()))
		if r.Method == http.MethodGet || r.Method == http.MethodPost { // any other method is arbitrary text from the client
			span.SetName(strings.TrimSpace(r.Method + " " + r.Pattern))
			span.SetAttributes(attribute.String("http.request.method", r.Method), keyRoute.String(r.Pattern))
		}
		if w.status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
	})
}

// Route traces a command or a read from where it enters the service.
func (t *Tracer) Route(next Route) Route {
	return func(ctx context.Context, cmd *message.Command) message.Outcome {
		verb := "send "
		if cmd.IsRead() {
			verb = "read "
		}
		ctx, span := t.tracer.Start(join(ctx, carried(cmd)), verb+t.subject(cmd))
		carry(cmd, toStore(ctx, cmd))
		outcome := next(ctx, cmd)
		endCommand(span, cmd, outcome)
		return outcome
	}
}

// Accept traces a forward on the node that it went to.
func (t *Tracer) Accept(next Accept) Accept {
	return func(cmd *message.Command, reply func(*message.Outcome)) error {
		if carried(cmd).Parent == "" {
			return next(cmd, reply)
		}
		ctx, span := t.tracer.Start(join(context.Background(), carried(cmd)), "forward "+t.subject(cmd), trace.WithSpanKind(trace.SpanKindServer))
		carry(cmd, toStore(ctx, cmd))
		err := next(cmd, func(outcome *message.Outcome) {
			endCommand(span, cmd, *outcome)
			reply(outcome)
		})
		if err != nil {
			endWork(span, err)
		}
		return err
	}
}

func (t *Tracer) subject(cmd *message.Command) string {
	if cmd.IsRead() {
		return aggregateOf(t.catalog, cmd)
	}
	return contractOf(t.catalog, cmd).String()
}

// Store adds a span for each flush to the trace of every command in it.
func (t *Tracer) Store(next store.Store) store.Store {
	return watchedStore{next, func(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
		start := time.Now()
		results, err := next.Append(ctx, appends)
		end := time.Now()
		for i := range appends {
			fault := err
			if fault == nil {
				fault = results[i].Err
			}
			t.commits(&appends[i], start, end, fault)
		}
		return results, err
	}}
}

func (t *Tracer) commits(a *store.Append, start, end time.Time, fault error) {
	for i := range a.Records {
		if stored := a.Records[i].Origin; bytes.Contains(stored, []byte(`"traceparent"`)) {
			origin, _ := message.DecodeOrigin(stored) // this node has just encoded it
			_, span := t.tracer.Start(join(context.Background(), origin.Trace), "commit",
				trace.WithTimestamp(start), trace.WithAttributes(attribute.Int("troupe.partition", a.Partition)))
			endWork(span, fault, trace.WithTimestamp(end))
		}
	}
}

// Caller traces a saga's call to another service, which continues the trace.
func (t *Tracer) Caller(next subscription.Caller) subscription.Caller {
	return watchedCaller{next, func(ctx context.Context, contract *domain.Contract, cmd *message.Command) message.Outcome {
		ctx, span := t.tracer.Start(join(ctx, carried(cmd)), "call "+contract.String(), trace.WithSpanKind(trace.SpanKindClient))
		carry(cmd, toSend(ctx, cmd))
		outcome := next.Call(ctx, contract, cmd)
		endCommand(span, cmd, outcome)
		return outcome
	}}
}

// Begin continues a commit's trace in a saga. A timer starts one of its own.
func (t *Tracer) Begin(ctx context.Context, attempt subscription.Attempt) (context.Context, func(error)) {
	var span trace.Span
	consumer, subscription := trace.WithSpanKind(trace.SpanKindConsumer), attempt.Context+"/"+attempt.Name
	switch {
	case attempt.Timer:
		setting := trace.LinkFromContext(join(context.Background(), attempt.Trace)) // an empty one is dropped
		ctx, span = t.tracer.Start(ctx, "timer "+attempt.Commit.Ref.Kind.String(), consumer, trace.WithNewRoot(), trace.WithLinks(setting))
	case attempt.Trace.Parent == "":
		return unsampled(ctx), func(error) {}
	default:
		ctx, span = t.tracer.Start(join(ctx, attempt.Trace), "saga "+subscription, consumer)
	}
	if span.IsRecording() {
		span.SetAttributes(keySubscription.String(subscription))
		setAggregate(span, attempt.Commit.Ref, attempt.Commit.Version)
	}
	return ctx, func(err error) { endWork(span, err) }
}

// endCommand ends a command's span. A rejection is not marked as an error, since the service worked correctly.
func endCommand(span trace.Span, cmd *message.Command, outcome message.Outcome) {
	defer span.End()
	if !span.IsRecording() {
		return
	}
	setAggregate(span, cmd.Ref, outcome.Version)
	span.SetAttributes(keyOutcome.String(outcomeOf(outcome.Duplicate, outcome.Err)))
	if !cmd.IsRead() {
		span.SetAttributes(keyCommand.String(text(cmd.Name)),
			attribute.String("troupe.command.id", text(cmd.ID)), attribute.String("troupe.request.id", text(cmd.RequestID)))
	}
	if err := outcome.Err; err != nil {
		span.SetAttributes(keyCode.String(text(err.Code)))
		if !err.Rejected {
			span.SetStatus(codes.Error, text(err.Message))
		}
	}
}

func endWork(span trace.Span, err error, options ...trace.SpanEndOption) {
	span.SetAttributes(keyOutcome.String(outcomeOfWork(err)))
	if outcomeOfWork(err) == failed {
		span.SetStatus(codes.Error, text(err.Error()))
	}
	span.End(options...)
}

func setAggregate(span trace.Span, ref domain.Ref, version int64) {
	span.SetAttributes(keyAggregate.String(text(ref.Kind.String())), attribute.String("troupe.aggregate.id", text(ref.ID)),
		attribute.String("troupe.tenant", text(ref.Tenant)), attribute.Int64("troupe.version", version))
}

// text makes untrusted text safe to export. OTLP fails a whole batch if one string is not UTF-8.
func text(s string) string {
	const limit = 1024
	return strings.ToValidUTF8(s[:min(len(s), limit)], "\uFFFD")
}
