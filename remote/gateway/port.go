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
	"sync/atomic"

	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/remote/wire"
)

// Port is a listener that serves HTTP/1.1 and HTTP/2, within limits on its
// connections, its requests and their time.
type Port struct {
	listener    net.Listener
	connections connections
	requests    *async.Limit

	server  *http.Server
	handler atomic.Pointer[http.Handler] // nil once closed
	cutOff  context.CancelFunc           // ends the contexts of all requests
	stopped chan struct{}
}

// Listen opens a port, which accepts only TLS if secure is set, and only plain text otherwise. Connections queue
// until [Port.Serve] is called.
func Listen(ctx context.Context, address netip.AddrPort, secure *tls.Config) (*Port, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	return newPort(listener, secure, connectionLimit(), maxRequests), nil
}

func newPort(listener net.Listener, secure *tls.Config, connectionLimit, requestLimit int) *Port {
	listener = netutil.LimitListener(listener, connectionLimit+spareConnections) // inside TLS, since net/http needs the *tls.Conn
	if secure != nil {
		secure = secure.Clone()
		for _, protocol := range []string{"h2", "http/1.1"} {
			if !slices.Contains(secure.NextProtos, protocol) {
				secure.NextProtos = append(slices.Clip(secure.NextProtos), protocol)
			}
		}
		listener = tls.NewListener(listener, secure)
	}
	return &Port{listener: listener, connections: connections{limit: connectionLimit}, requests: async.NewLimit(requestLimit, 0)}
}

// Address returns where the port listens.
func (p *Port) Address() netip.AddrPort {
	address := p.listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// Serve starts answering requests in the background.
func (p *Port) Serve(handler http.Handler, http2 *http.HTTP2Config, logger *slog.Logger) {
	p.handler.Store(&handler)
	base, cutOff := context.WithCancel(context.Background())
	p.cutOff, p.stopped = cutOff, make(chan struct{})
	p.server = &http.Server{
		Handler: http.HandlerFunc(p.serveHTTP), Protocols: new(http.Protocols), HTTP2: http2,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: 2 * maxHeaders, // above the gateway's limit, so that the gateway writes the error
		ErrorLog:       log.New(&errorLog{logger, rate.Sometimes{Interval: faultInterval}}, "", 0),
		BaseContext:    func(net.Listener) context.Context { return base },
		ConnContext:    p.connections.opened, ConnState: p.connections.changed,
	}
	p.server.Protocols.SetHTTP1(true)
	p.server.Protocols.SetHTTP2(true)
	p.server.Protocols.SetUnencryptedHTTP2(true)
	go func() {
		defer close(p.stopped)
		defer p.connections.closeUnused()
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
	surplus := isSurplus(r)
	if surplus {
		w.Header().Set("Connection", "close") // over HTTP/2, net/http makes that a GOAWAY
	}
	switch {
	case isHealthCheck(r): // failing the check could get a busy node restarted
		(*handler).ServeHTTP(w, r)
	case surplus:
		wire.WriteError(w, busy(r, "the port has too many connections"))
	case !p.requests.Acquire(0):
		wire.WriteError(w, busy(r, "the port has too many requests in progress"))
	default:
		defer p.requests.Release(0)
		(*handler).ServeHTTP(w, r)
	}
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
	p.cutOff() // net/http does not notice a closed connection while a request's body is unread
	<-p.stopped
	// When an HTTP/2 connection ends with a stream open, net/http restarts its idle timer. That keeps the server in
	// memory for minutes, so drop the server's references to the node.
	p.handler.Store(nil)
	p.server.ErrorLog.SetOutput(io.Discard)
}
