package gateway

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/remote/internal/outbox"
	"github.com/troupe/troupe/remote/wire"
)

// maxBatchHeaders bounds the headers of a batch, since each of its lines gets a copy of them.
const maxBatchHeaders = 64

// Batches takes many commands in one request. It makes a request of each line, which then goes the way of any other
// command: through telemetry, the limits, Authenticate or the permits, and the route. Only what stands in front of it,
// such as a proxy or middleware, sees the batch in place of its commands.
type Batches struct {
	gateway  *Gateway
	internal bool
	bulk     *async.Limit
	// open counts the lines of all batches until their answers are written. Its unit of size is a line.
	open    *async.Limit
	command http.Handler
	faults  rate.Sometimes
	// spare holds used values of [lineExchange].
	spare sync.Pool
}

// PublicBatches returns those of the public port. Watch wraps the handler of each command.
func (g *Gateway) PublicBatches(watch func(http.Handler) http.Handler) *Batches {
	return (&Batches{gateway: g, bulk: g.publicBulk}).init(watch)
}

// InternalBatches returns those of the internal port.
func (g *Gateway) InternalBatches(watch func(http.Handler) http.Handler) *Batches {
	return (&Batches{gateway: g, internal: true, bulk: g.internalBulk}).init(watch)
}

func (b *Batches) init(watch func(http.Handler) http.Handler) *Batches {
	b.open, b.command, b.faults = async.NewLimit(maxRequests, maxRequests), watch(http.HandlerFunc(b.serveCommand)), rate.Sometimes{Interval: faultInterval}
	return b
}

// Offer serves batches beside a port's handler, and tells the clients that ask.
func (b *Batches) Offer(port http.Handler) http.Handler {
	return b.offer(port, func(*http.Request) bool { return true })
}

// OfferDirect is [Batches.Offer], but only to requests that show no sign of a proxy.
func (b *Batches) OfferDirect(port http.Handler) http.Handler { return b.offer(port, isDirect) }

func (b *Batches) offer(port http.Handler, to func(*http.Request) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isBatch(r.URL) && to(r) {
			b.serveBatch(w, r)
			return
		}
		if r.Header[wire.HeaderBatch] != nil && to(r) {
			w.Header().Set(wire.HeaderBatch, wire.BatchFormat)
		}
		port.ServeHTTP(w, r)
	})
}

// isBatch accepts the path only without escapes, since a proxy that is to refuse it may know no other spelling.
func isBatch(u *url.URL) bool {
	return u.Path == wire.PathBatch && (u.RawPath == "" || u.RawPath == wire.PathBatch)
}

// forwardingPrefixes start the names of the headers that proxies add.
var forwardingPrefixes = []string{"Forwarded", "Via", "X-Forwarded", "X-Real-Ip", "X-Original-", "X-Envoy-", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip"}

func isDirect(r *http.Request) bool {
	for name := range r.Header {
		if slices.ContainsFunc(forwardingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return false
		}
	}
	return r.ProtoAtLeast(1, 1) // HTTP/1.0 is left only in proxies
}

func (b *Batches) begin(w http.ResponseWriter, r *http.Request) exchange {
	return exchange{Config: &b.gateway.config, w: w, r: r, internal: b.internal, bulk: b.bulk}
}

// serveCommand serves the request of one line. It has no route but those of commands.
func (b *Batches) serveCommand(w http.ResponseWriter, r *http.Request) {
	x := b.begin(w, r)
	defer x.release()
	if x.withinLimits() && x.passes(b.identify(&x)) && x.passes(x.checkPath()) {
		x.routeCommand(segments(r.URL))
	}
}

func (b *Batches) identify(x *exchange) *domain.Error {
	if b.internal {
		return x.identifyService()
	}
	return x.identifyUser(b.gateway.authenticator)
}

// serveBatch runs no line before it has read all. So any status but 200 means that none has run.
func (b *Batches) serveBatch(w http.ResponseWriter, r *http.Request) {
	x := b.begin(w, r)
	defer x.release()
	if !x.withinLimits() || !b.internal && !x.passes(b.identify(&x)) || !x.allow(http.MethodPost) {
		return
	}
	lines, ok := x.readBatch()
	if !ok {
		return
	}
	if !b.open.Acquire(len(lines)) {
		x.refuse(busy(r, "the port has too many commands in batches"))
		return
	}
	b.run(w, r, lines)
}

// unsharedHeaders name one command or one aggregate's version. If lines inherited them, one command could pass for a
// repeat of another. Wow-Call holds a command id, which is the default request id.
var unsharedHeaders = []string{wire.HeaderRequestID, wire.HeaderIdempotencyKey, wire.HeaderCall, "If-Match", "If-None-Match"}

func (x *exchange) readBatch() ([]wire.Line, bool) {
	switch mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); {
	case mediaType != wire.TypeLines:
		wire.WriteStatus(x.w, http.StatusUnsupportedMediaType, "a batch must be "+wire.TypeLines)
		return nil, false
	case len(x.r.Header) > maxBatchHeaders:
		wire.WriteStatus(x.w, http.StatusRequestHeaderFieldsTooLarge, fmt.Sprintf("a batch has at most %d headers", maxBatchHeaders))
		return nil, false
	case x.r.URL.RawQuery != "":
		return nil, x.passes(domain.ErrRequestMalformed.Withf("a batch takes no query string"))
	}
	for _, name := range unsharedHeaders {
		if x.r.Header[name] != nil {
			return nil, x.passes(domain.ErrRequestMalformed.Withf(`%s is for one command, so it goes in a line's "headers" and not on the batch`, name))
		}
	}
	body, ok := x.receive()
	if !ok {
		return nil, false
	}
	lines, err := wire.ReadBatch(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if err != nil {
		x.refuse(domain.ErrRequestMalformed.Withf("the batch is unreadable: %v", err))
	}
	return lines, err == nil
}

// run serves all lines at once, and writes each answer as it comes.
func (b *Batches) run(w http.ResponseWriter, r *http.Request, lines []wire.Line) {
	header := w.Header()
	header.Set("Content-Type", wire.TypeLines)
	header.Set("X-Accel-Buffering", "no") // or nginx would hold back the first answers for the last
	shared, answers := sharedHeaders(r.Header), outbox.New()
	var running atomic.Int64
	running.Store(int64(len(lines)))
	for i := range lines {
		go func() {
			growStack()
			if b.serveLine(r, shared, i+1, &lines[i], answers); running.Add(-1) == 0 {
				answers.End()
			}
		}()
	}
	control, unwritten := http.NewResponseController(w), len(lines)
	// Errors are ignored, so that this outlasts every line. A client that is gone ends their context.
	answers.Drain(func(written []byte) error {
		count := bytes.Count(written, []byte("\n"))
		_, _ = w.Write(written)
		if unwritten -= count; unwritten > 0 { // the last lines go out with the response's end
			_ = control.Flush()
		}
		b.open.Shrink(count)
		return nil
	})
	b.open.Release(unwritten)
}
