package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

// These hold for every request, also one whose handler never reads the body:
// net/http reads what is left of that before it sends the answer.
const (
	// readTimeout is how long a client has to send its request.
	readTimeout = 30 * time.Second
	// writeTimeout gives it as long again to take the answer, after the longest wait.
	writeTimeout = 2*readTimeout + partition.MaxWait
)

// Port is a listener that serves HTTP/1.1 and HTTP/2.
type Port struct {
	listener net.Listener
	server   *http.Server
	handler  atomic.Pointer[http.Handler] // nil once closed
	stopped  chan struct{}
	// unused holds the connections that have sent nothing yet. Clients open such
	// spares, and Shutdown would wait five seconds for them.
	unused sync.Map
}

// Listen opens a port. It takes only TLS if secure is set, and otherwise none.
// Connections queue until [Port.Serve].
func Listen(ctx context.Context, address netip.AddrPort, secure *tls.Config) (*Port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	if secure != nil {
		secure = secure.Clone()
		for _, protocol := range []string{"h2", "http/1.1"} {
			if !slices.Contains(secure.NextProtos, protocol) {
				secure.NextProtos = append(slices.Clip(secure.NextProtos), protocol)
			}
		}
		listener = tls.NewListener(listener, secure)
	}
	return &Port{listener: listener}, nil
}

// Address returns where the port listens.
func (p *Port) Address() netip.AddrPort {
	address := p.listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// Serve starts answering requests in the background.
func (p *Port) Serve(handler http.Handler, http2 *http.HTTP2Config, logger *slog.Logger) {
	p.handler.Store(&handler)
	p.server = &http.Server{
		Handler: http.HandlerFunc(p.serveHTTP), Protocols: new(http.Protocols), HTTP2: http2,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 8 * maxHeaders, // well beyond the limit, so that the gateway gets to explain it
		ErrorLog:       log.New(&errorLog{logger, rate.Sometimes{Interval: faultInterval}}, "", 0),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateNew {
				p.unused.Store(conn, nil)
			} else {
				p.unused.Delete(conn)
			}
		},
	}
	p.server.Protocols.SetHTTP1(true)
	p.server.Protocols.SetHTTP2(true)
	p.server.Protocols.SetUnencryptedHTTP2(true)
	p.stopped = make(chan struct{})
	go func() {
		defer close(p.stopped)
		defer p.unused.Range(func(conn, _ any) bool {
			_ = conn.(net.Conn).Close()
			return true
		})
		if err := p.server.Serve(p.listener); !errors.Is(err, http.ErrServerClosed) {
			logger.Error("a port has stopped serving", "address", p.Address(), "error", err)
		}
	}()
}

func (p *Port) serveHTTP(w http.ResponseWriter, r *http.Request) {
	handler := p.handler.Load()
	if handler == nil {
		panic(http.ErrAbortHandler) // its connection was cut off already
	}
	// A peer's channel is one request that never ends. Pings watch over it instead of timeouts.
	if r.ProtoMajor == 2 && r.URL.Path == wire.PathChannel {
		control := http.NewResponseController(w)
		_, _ = control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{}) // net/http's own writer supports both
	}
	(*handler).ServeHTTP(w, r)
}

// Close lets requests in progress finish until ctx ends, then cuts them off.
func (p *Port) Close(ctx context.Context) {
	if p.server == nil {
		_ = p.listener.Close()
		return
	}
	if p.server.Shutdown(ctx) != nil {
		_ = p.server.Close()
	}
	<-p.stopped
	// When an HTTP/2 connection ends with a stream open, net/http sets its idle timer
	// anew. That keeps the server in memory for minutes, and must not keep the node.
	p.handler.Store(nil)
	p.server.ErrorLog.SetOutput(io.Discard)
}
