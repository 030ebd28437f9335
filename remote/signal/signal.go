// Package signal posts news to other nodes, at best effort: the hops of waits to where their
// clients wait, and nudges to where a projection runs.
package signal

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"sync"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// These limit the signals queued for one node, and the number of nodes with a queue. A signal beyond the limits
	// is dropped, and its wait times out.
	maxQueued, maxQueuedBytes, maxNodes = 16384, 16 << 20, 1024

	// timeout is generous, because a post that times out loses its signals, while a slow one delays only those for
	// the same node.
	timeout = message.DefaultWait
)

// Sender posts signals. Those for one node are sent in order, and those that accumulate during one post go with the
// next. They do not use a channel's slots.
type Sender struct {
	service string
	scheme  string
	logger  *slog.Logger
	sender  *attempt.Sender
	tasks   *async.Tasks
	posting *async.Limit

	mu     sync.Mutex
	queues map[string]*queue // by address; each has a task that posts it
}

type queue struct {
	signals [][]byte
	bytes   int
	nudge   bool
}

// NewSender returns a sender that posts in the name of a service, over TLS if secure is set.
func NewSender(service string, secure *tls.Config, logger *slog.Logger) *Sender {
	return &Sender{
		service: service, scheme: attempt.Scheme(secure), logger: logger, sender: attempt.NewSender(nil, secure, timeout, 1),
		tasks: async.NewTasks(), posting: async.NewLimit(maxNodes, 0), queues: map[string]*queue{},
	}
}

// Send queues a signal for the internal port at address. It does not block.
func (s *Sender) Send(address, waitID string, outcome message.Outcome) {
	encoded := (&wire.Signal{WaitID: waitID, Outcome: outcome}).Encode()
	s.enqueue(address, func(q *queue) {
		if len(q.signals) < maxQueued && q.bytes < maxQueuedBytes {
			q.signals, q.bytes = append(q.signals, encoded), q.bytes+len(encoded)
		}
	})
}

// Nudge tells the node at address that the logs have grown. It does not block.
func (s *Sender) Nudge(address string) { s.enqueue(address, func(q *queue) { q.nudge = true }) }

func (s *Sender) enqueue(address string, add func(*queue)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queues[address]
	if q == nil {
		if !s.posting.Acquire(0) {
			return
		}
		q = &queue{}
		s.queues[address] = q
		s.tasks.Go(func(ctx context.Context) { s.drain(ctx, address) })
	}
	add(q)
}

func (s *Sender) drain(ctx context.Context, address string) {
	defer s.posting.Release(0)
	for signals, nudge := s.take(address); signals != nil || nudge; signals, nudge = s.take(address) {
		if signals != nil {
			s.post(ctx, address, wire.PathSignals, signals)
		}
		if nudge {
			s.post(ctx, address, wire.PathNudge, nil)
		}
	}
}

func (s *Sender) post(ctx context.Context, address, path string, body []byte) {
	header := http.Header{"Content-Type": {wire.TypeJSON}, wire.HeaderService: {s.service}}
	request := &attempt.Request{Method: http.MethodPost, Target: path, Header: header, Body: body}
	if answer, err := s.sender.Send(ctx, s.scheme+"://"+address, request, timeout); err != nil || answer.Status != http.StatusNoContent {
		s.logger.Debug("signals were not delivered", "address", address, "status", answer.Status)
	}
}

// take returns the next signals for address as a JSON array, and whether it is to be
// nudged. If there is neither, the queue is gone.
func (s *Sender) take(address string) (array []byte, nudge bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queues[address]
	if nudge, q.nudge = q.nudge, false; len(q.signals) == 0 {
		if !nudge {
			delete(s.queues, address)
		}
		return nil, nudge
	}
	for len(q.signals) > 0 && (array == nil || len(array)+len(q.signals[0]) < message.MaxBody) {
		array = append(append(array, ','), q.signals[0]...)
		q.signals, q.bytes = q.signals[1:], q.bytes-len(q.signals[0])
	}
	array[0] = '['
	return append(array, ']'), nudge
}

// Stop posts what is queued until ctx ends.
func (s *Sender) Stop(ctx context.Context) {
	_ = async.Await(ctx, s.posting.Close()) // signals are best effort
	<-s.tasks.Stop()
	s.sender.Close()
}
