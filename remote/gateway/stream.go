package gateway

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

const (
	keepAliveInterval = 15 * time.Second
	keepAlive         = ": keep-alive\n\n"

	// A client has stallTimeout to take each streamChunk, so a slow one lasts and a stalled one does not.
	stallTimeout, streamChunk = 30 * time.Second, 64 << 10
	// lastWriteTimeout is what a write in progress gets once its stream has ended.
	lastWriteTimeout = 100 * time.Millisecond

	// maxStreamAge ends an endless stream, so that its client reconnects and its credentials are checked again.
	maxStreamAge = 10 * time.Minute
)

// eventStream is an answer of server-sent events. It sends keep-alives, and cuts off a client that
// stops reading. Its methods are for the request's goroutine, which must close it before it returns.
// While idle it holds no goroutine and no buffer.
type eventStream struct {
	end      context.CancelFunc
	unwatch  func() bool
	cutShort chan struct{} // closed once the end of the context has moved the write deadline

	// turn guards the next two, since keep-alives write too. It is held while the client is waited
	// for, and so is no mutex: under testing/synctest, waiting for one stops the clock.
	turn      chan struct{}
	w         http.ResponseWriter
	keepAlive *time.Timer // nil once closed

	deadline struct {
		sync.Mutex
		control *http.ResponseController
		isFinal bool
	}
}

// openEndlessStream is [exchange.openStream] for a stream that its client resumes. Its context also
// ends when the node stops, and at the latest after maxStreamAge.
func (x *exchange) openEndlessStream() (context.Context, *eventStream) {
	// The jitter keeps clients that came together from coming back together.
	ctx, end := context.WithTimeout(x.r.Context(), maxStreamAge-rand.N(maxStreamAge/2)) //nolint:gosec // no secret
	unwatch := context.AfterFunc(cmp.Or(x.Stopping, context.Background()), end)
	return ctx, x.openStream(ctx, func() { unwatch(); end() })
}

// openStream sends the headers, after which no problem can be the answer. The stream lasts as long
// as ctx, and ends that by calling end when the client is gone or has stalled.
func (x *exchange) openStream(ctx context.Context, end context.CancelFunc) *eventStream {
	header := x.w.Header()
	header.Set("Content-Type", wire.TypeEventStream)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no") // or nginx holds events back

	s := &eventStream{end: end, w: x.w, turn: make(chan struct{}, 1), cutShort: make(chan struct{})}
	s.deadline.control = http.NewResponseController(x.w)
	s.unwatch = context.AfterFunc(ctx, func() {
		s.setDeadline(lastWriteTimeout, true)
		close(s.cutShort)
	})
	defer s.takeTurn()()
	s.keepAlive = time.AfterFunc(keepAliveInterval, s.sendKeepAlive)
	if !s.write([]byte(keepAlive)) || x.r.Method == http.MethodHead {
		end()
	}
	return s
}

// send sends one event at once, and reports whether the client has taken it. See [wire.AppendEvent] for the arguments.
func (s *eventStream) send(id, name string, data []byte) bool {
	return s.sendEncoded(wire.AppendEvent(nil, id, name, data))
}

// sendEncoded sends any number of events that [wire.AppendEvent] has encoded.
func (s *eventStream) sendEncoded(events []byte) bool {
	defer s.takeTurn()()
	sent := s.write(events)
	if !sent {
		s.end()
	}
	return sent
}

// fail sends the problem that ends a stream, as an event named "problem".
func (s *eventStream) fail(err *domain.Error) { s.send("", wire.EventProblem, wire.EncodeProblem(err)) }

func (s *eventStream) sendKeepAlive() {
	defer s.takeTurn()()
	switch {
	case s.keepAlive == nil:
	case s.write([]byte(keepAlive)):
		s.keepAlive.Reset(keepAliveInterval)
	default:
		s.end()
	}
}

func (s *eventStream) takeTurn() (release func()) {
	s.turn <- struct{}{}
	return func() { <-s.turn }
}

// write needs the turn. The deadline that it leaves behind is renewed by the next keep-alive.
func (s *eventStream) write(data []byte) bool {
	for chunk := range slices.Chunk(data, streamChunk) {
		s.setDeadline(stallTimeout, false)
		if _, err := s.w.Write(chunk); err != nil {
			return false
		}
	}
	err := http.NewResponseController(s.w).Flush()
	return err == nil || errors.Is(err, http.ErrNotSupported)
}

func (s *eventStream) setDeadline(timeout time.Duration, final bool) {
	s.deadline.Lock()
	defer s.deadline.Unlock()
	if !s.deadline.isFinal {
		s.deadline.isFinal = final
		_ = s.deadline.control.SetWriteDeadline(time.Now().Add(timeout)) // middleware may hide the connection
	}
}

// close returns once nothing touches the response any more.
func (s *eventStream) close() {
	if !s.unwatch() {
		<-s.cutShort
	}
	defer s.takeTurn()()
	s.keepAlive.Stop()
	s.keepAlive = nil
	s.end()
}
