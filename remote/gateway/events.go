package gateway

import (
	"context"
	"strconv"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// stream answers a command with server-sent events, one for each hop. Until the
// command is accepted, a refusal is an ordinary problem.
func (x *exchange) stream(ctx context.Context, cmd *message.Command, hops []domain.Hop) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	events := &hopEvents{open: func() *eventStream { return x.openStream(ctx, end) }}
	last := x.Waits.Follow(ctx, cmd, hops, events)
	if events.stream == nil {
		x.answer(cmd, last)
		return
	}
	defer events.stream.close()
	events.Reached(last)
	events.stream.send("", "end", []byte(`{"reason":"complete","resumable":false}`))
}

// hopEvents implements [wait.Listener].
type hopEvents struct {
	open   func() *eventStream
	stream *eventStream // nil until the command is accepted
	nextID int
}

func (h *hopEvents) Accepted() { h.stream = h.open() }

func (h *hopEvents) Reached(outcome message.Outcome) {
	// A stage from another service's signal is text that could end the line.
	stage := outcome.Hop.Stage
	if stage != domain.StageAccepted && stage != domain.StageHandled {
		stage = domain.StageCommitted
	}
	h.stream.send(strconv.Itoa(h.nextID), string(stage), wire.EncodeResult(&outcome))
	h.nextID++
}
