package gateway

import (
	"bytes"
	"net/http"
	"net/url"

	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/remote/internal/outbox"
	"github.com/troupe/troupe/remote/wire"
)

// keepAnswerBelow is the size of a buffer beyond which it is not used again.
const keepAnswerBelow = 4 << 10

// lineExchange is the request that one line of a batch stands for, and its [http.ResponseWriter].
type lineExchange struct {
	request http.Request
	header  http.Header
	body    lineBody
	answer  wire.LineAnswer
}

func (x *lineExchange) Header() http.Header    { return x.answer.Header }
func (x *lineExchange) WriteHeader(status int) { x.answer.Status = status }

func (x *lineExchange) Write(p []byte) (int, error) {
	x.answer.Body = append(x.answer.Body, p...)
	return len(p), nil
}

// lineBody is a body that is in memory already.
type lineBody struct {
	bytes.Reader
	whole []byte
}

func (*lineBody) Close() error { return nil }

type sharedHeader struct {
	name   string
	values []string
}

// sharedHeaders returns what each line takes from its batch.
func sharedHeaders(batch http.Header) []sharedHeader {
	shared := []sharedHeader{{"Content-Type", []string{wire.TypeJSON}}}
	for name, values := range batch {
		if name != "Content-Type" && name != "Content-Length" && name != "Accept" {
			shared = append(shared, sharedHeader{name, values})
		}
	}
	return shared
}

// serveLine puts the answer to a line into the outbox. As net/http would, it leaves one whose handler panics with none.
func (b *Batches) serveLine(batch *http.Request, shared []sharedHeader, number int, line *wire.Line, answers *outbox.Outbox) {
	x, pooled := b.spare.Get().(*lineExchange)
	if !pooled {
		x = &lineExchange{header: http.Header{}, answer: wire.LineAnswer{Header: http.Header{}}}
	}
	x.answer.Line = number
	if !x.prepare(batch, shared, line) {
		wire.WriteStatus(x, http.StatusBadRequest, "the path is not validly escaped")
	} else if err := panics.Catch(func() error { b.command.ServeHTTP(x, &x.request); return nil }); err != nil {
		b.faults.Do(func() { b.gateway.config.Logger.Error("a command of a batch panicked", "error", panics.Explain(err)) })
		return
	}
	answers.Put(func(waiting []byte) []byte { return wire.AppendLineAnswer(waiting, x.answer) })

	mayBeKept := !b.internal && b.gateway.config.Authenticate != nil // a call that hangs still has the request
	if !mayBeKept && cap(x.answer.Body) < keepAnswerBelow {
		clear(x.header)
		clear(x.answer.Header)
		x.request, x.body, x.answer.Body = http.Request{}, lineBody{}, x.answer.Body[:0]
		b.spare.Put(x)
	}
}

func (x *lineExchange) prepare(batch *http.Request, shared []sharedHeader, line *wire.Line) bool {
	for _, h := range shared {
		x.header[h.name] = h.values
	}
	for i := range line.Headers {
		if h := &line.Headers[i]; h.Name != wire.HeaderScope || x.header[h.Name] == nil { // a proxy may have set the scope
			x.header[h.Name] = h.Value[:]
		}
	}
	x.body.whole = line.Body
	x.body.Reset(line.Body)
	target, err := url.ParseRequestURI(line.Path)
	r := &x.request
	*r = *batch
	r.URL, r.RequestURI, r.Header = target, line.Path, x.header
	r.Body, r.ContentLength, r.TransferEncoding = &x.body, int64(len(line.Body)), nil
	return err == nil
}

// growStack gives a new goroutine the stack that a command needs, while there is nothing to copy. Growing it on the way took a tenth of the time.
//
//go:noinline
func growStack() byte {
	var room [6 << 10]byte
	return room[stackProbe]
}

// stackProbe keeps the compiler from dropping the array.
var stackProbe int
