package channel_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/channel"
	"github.com/troupe/troupe/remote/wire"
)

// port serves HTTP/2 as a node's internal port does, and counts its connections.
type port struct {
	address        string
	server         *http.Server
	opened, closed atomic.Int32
	conns          sync.Map
}

func (f *fixture) serve(listener net.Listener, handler http.Handler) *port {
	p := &port{address: listener.Addr().String()}
	p.server = &http.Server{
		Handler: handler, Protocols: new(http.Protocols), HTTP2: wire.Liveness(f.config.ConnectTimeout),
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				p.conns.Store(conn, nil)
				p.opened.Add(1)
			case http.StateClosed:
				p.closed.Add(1)
			default:
			}
			f.Change(nil)
		},
	}
	p.server.Protocols.SetUnencryptedHTTP2(true)
	go p.server.Serve(listener) //nolint:errcheck // it ends with the server
	f.T.Cleanup(func() { _ = p.server.Close() })
	return p
}

// cut breaks the open connections, and goes on listening.
func (p *port) cut() {
	for conn := range p.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

func (f *fixture) awaitNoSocket(p *port) {
	f.T.Helper()
	f.Await("the peer's sockets to close", func() bool { return p.closed.Load() == p.opened.Load() })
}

// peer is a real [channel.Server] whose commands the test decides.
type peer struct {
	*port
	*channel.Server
	f        *fixture
	arrivals chan arrival
}

type arrival struct {
	*message.Command
	reply func(*message.Outcome)
}

func (a arrival) answer(version int64) {
	a.reply(&message.Outcome{Result: domain.Result{Version: version}})
}

func (f *fixture) peer() *peer { return f.peerOn(f.listen(anyPort)) }

func (f *fixture) peerOn(listener net.Listener) *peer {
	p := &peer{f: f, arrivals: make(chan arrival, 1024)}
	p.Server = channel.NewServer(channel.ServerConfig{
		Service: service, Cluster: storeID, Logger: f.Logger("peer"),
		Accept: func(cmd *message.Command, reply func(*message.Outcome)) error {
			p.arrivals <- arrival{cmd, reply}
			return nil
		},
	})
	p.port = f.serve(listener, p.Server)
	return p
}

func (p *peer) next() arrival {
	p.f.T.Helper()
	return rig.Receive(p.f.T, p.arrivals, "a forward")
}

func (p *peer) expect(id string) arrival {
	p.f.T.Helper()
	a := p.next()
	require.Equal(p.f.T, id, a.ID)
	return a
}

// rawStream is one end of a channel's stream, at which the test reads and writes the lines.
type rawStream struct {
	f     *fixture
	lines *bufio.Reader
	out   io.Writer
	flush func() error
	end   func()
}

func (s *rawStream) write(format string, args ...any) {
	s.f.T.Helper()
	_, err := fmt.Fprintf(s.out, format+"\n", args...)
	require.NoError(s.f.T, err)
	require.NoError(s.f.T, s.flush())
}

// line is what tests look at in a forward or a reply.
type line struct {
	ID                uint64
	CommandID, Status string
}

func (s *rawStream) read() (l line) {
	s.f.T.Helper()
	text, err := s.lines.ReadBytes('\n')
	require.NoError(s.f.T, err)
	require.NoError(s.f.T, json.Unmarshal(text, &l))
	return l
}

// fakePeer accepts streams and hands them to the test. It answers pings whatever the test does.
type fakePeer struct {
	*port
	f       *fixture
	streams chan *rawStream
}

func (f *fixture) fakePeer() *fakePeer {
	p := &fakePeer{f: f, streams: make(chan *rawStream, 16)}
	p.port = f.serve(f.listen(anyPort), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Not the request's context, so that w stays usable for as long as the test may write.
		ctx, end := context.WithCancel(f.T.Context())
		flush := http.NewResponseController(w).Flush
		_ = flush()
		p.streams <- &rawStream{f, bufio.NewReader(r.Body), w, flush, end}
		<-ctx.Done()
	}))
	return p
}

// accept returns the far end of the next stream.
func (p *fakePeer) accept() *rawStream {
	p.f.T.Helper()
	return rig.Receive(p.f.T, p.streams, "a stream")
}

// fakeSender opens a stream to a peer. It answers pings whatever the test does.
func (f *fixture) fakeSender(address string) *rawStream {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	if f.pipes != nil {
		transport.DialContext = f.pipes.dial
	}
	conn, err := transport.NewClientConn(f.T.Context(), "http", address)
	require.NoError(f.T, err)
	body, out := io.Pipe()
	end := func() { _, _ = out.Close(), conn.Close() }
	f.T.Cleanup(end)
	request, err := http.NewRequestWithContext(f.T.Context(), http.MethodPost, "http://"+address+wire.PathChannel, body)
	require.NoError(f.T, err)
	request.Header = http.Header{wire.HeaderService: {service}, "Troupe-Cluster": {storeID}}
	response, err := conn.RoundTrip(request) //nolint:bodyclose // closed with the connection
	require.NoError(f.T, err)
	require.Equal(f.T, http.StatusOK, response.StatusCode)
	return &rawStream{f, bufio.NewReader(response.Body), out, func() error { return nil }, end}
}
