package gateway

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

const (
	keepAliveInterval = 15 * time.Second
	keepAlive         = ": keep-alive\n\n"
)

// stream answers a command with server-sent events, one for each hop. Until the
// command is accepted, a refusal is an ordinary problem.
func (x *exchange) stream(ctx context.Context, cmd *message.Command, hops []domain.Hop) {
	events := &eventStream{w: x.w, tasks: async.NewTasks()}
	last := x.Waits.Follow(ctx, cmd, hops, events)
	<-events.tasks.Stop()
	if !events.started {
		x.answer(cmd, last)
		return
	}
	events.Reached(last)
	events.send("event: end\ndata: {\"reason\":\"complete\",\"resumable\":false}\n\n")
}

// eventStream implements [wait.Listener].
type eventStream struct {
	tasks   *async.Tasks
	started bool
	nextID  int

	mu sync.Mutex // the keep-alives write too
	w  http.ResponseWriter
}

func (s *eventStream) Accepted() {
	s.started = true
	s.w.Header().Set("Content-Type", wire.TypeEventStream)
	s.w.Header().Set("Cache-Control", "no-store")
	s.send(keepAlive)
	s.tasks.Every(keepAliveInterval, func(context.Context) { s.send(keepAlive) })
}

func (s *eventStream) Reached(outcome message.Outcome) {
	// A stage from another service's signal is text that could end the line.
	stage := outcome.Hop.Stage
	if stage != domain.StageAccepted && stage != domain.StageHandled {
		stage = domain.StageCommitted
	}
	s.send(fmt.Sprintf("id: %d\nevent: %s\ndata: %s\n\n", s.nextID, stage, wire.EncodeResult(&outcome)))
	s.nextID++
}

// send ignores errors: a client that is gone, or reads nothing until the request's
// write deadline, ends its context.
func (s *eventStream) send(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.w.Write([]byte(text))
	_ = http.NewResponseController(s.w).Flush()
}
