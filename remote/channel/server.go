package channel

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	core "github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/outbox"
	"github.com/troupe/troupe/remote/wire"
)

// ServerConfig configures a [Server].
type ServerConfig struct {
	// Service and Cluster must match what a peer sends. Cluster distinguishes deployments of one service, in case
	// an address is reused by another deployment.
	Service, Cluster string
	// Accept runs a forward, as [partition.Host.Accept] does.
	Accept func(cmd *message.Command, reply func(*message.Outcome)) error
	Logger *slog.Logger
}

// Server is the receiving end of the channels from all peers. It is the handler
// of [wire.PathChannel] on the internal port.
type Server struct {
	config  ServerConfig
	closing chan struct{}
	close   func()
}

// NewServer returns a server that takes streams.
func NewServer(config ServerConfig) *Server {
	s := &Server{config: config, closing: make(chan struct{})}
	s.close = sync.OnceFunc(func() { close(s.closing) })
	return s
}

// Close makes each stream answer the forwards that it has accepted, refuse the rest and end. It does not wait for
// that, but shutting down the HTTP server does.
func (s *Server) Close() { s.close() }

// ServeHTTP serves one peer's stream until either end closes it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refusal := s.check(r); refusal != nil {
		if refusal.Is(domain.ErrUnauthenticated) {
			w.Header().Set("WWW-Authenticate", wire.HeaderService)
		}
		wire.WriteError(w, refusal)
		return
	}
	if r.Method != http.MethodPost || r.ProtoMajor != 2 {
		wire.WriteStatus(w, http.StatusBadRequest, "the channel is a POST over HTTP/2")
		return
	}
	w.Header().Set("Content-Type", wire.TypeLines)
	out := http.NewResponseController(w)
	if out.Flush() != nil {
		return
	}
	s.config.Logger.Debug("a peer opened a channel", "from", r.RemoteAddr)

	ctx, abort := context.WithCancel(r.Context())
	st := &stream{config: &s.config, outbox: outbox.New(), unanswered: async.NewLimit(async.MaxLimitCount, 0), abort: abort}
	var halves sync.WaitGroup
	halves.Go(func() {
		defer abort()
		_ = core.ReadLines(r.Body, st.take) // however it ends, the peer has gone
	})
	halves.Go(func() {
		defer abort()
		st.outbox.Drain(func(lines []byte) error {
			if _, err := w.Write(lines); err != nil {
				return err
			}
			return out.Flush()
		})
	})
	select {
	case <-s.closing:
		st.sayGoodbye(ctx)
	case <-ctx.Done():
		_ = out.SetWriteDeadline(time.Now()) // a peer that does not read would block the write for ever
	}
	st.outbox.End()
	_ = r.Body.Close()
	halves.Wait()
}

func (s *Server) check(r *http.Request) *domain.Error {
	switch service := r.Header.Get(wire.HeaderService); {
	case !wire.IsServiceName(service):
		return domain.ErrUnauthenticated.Withf("the channel needs %s", wire.HeaderService)
	case service != s.config.Service:
		return domain.ErrForbidden.Withf("the channel is for the nodes of %q, not %q", s.config.Service, service)
	case r.Header.Get(headerCluster) != s.config.Cluster:
		return domain.ErrForbidden.Withf("the channel is for the nodes that share this node's store")
	}
	select {
	case <-s.closing:
		return message.Stopping()
	default:
		return nil
	}
}
