package channel

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/troupe/troupe/remote/wire"
)

const headerCluster = "Troupe-Cluster"

// connection is one HTTP/2 connection with its one stream. It is in no pool, so
// net/http never repeats a request on it. It is also the request's body, which net/http reads.
type connection struct {
	lifetime context.Context //nolint:containedctx // the stream's
	// abort stops all sending and ends the reads. It does not block.
	abort   context.CancelFunc
	http    *http.ClientConn
	replies io.ReadCloser

	// writes has the lines to send, one write at a time. Read calls written when net/http has taken all of one.
	writes  chan []byte
	unread  []byte
	written func()
	// bodyClosed is closed when net/http wants no more of the request's body.
	bodyClosed chan struct{}
	closeBody  func()
}

func newConnection(ctx context.Context, written func()) *connection {
	conn := &connection{writes: make(chan []byte, 1), written: written, bodyClosed: make(chan struct{})}
	conn.closeBody = sync.OnceFunc(func() { close(conn.bodyClosed) })
	conn.lifetime, conn.abort = context.WithCancel(ctx)
	return conn
}

// open returns once the peer has accepted the stream. The connect timeout bounds that, but not the stream itself.
func (conn *connection) open(c *Channel) (err error) {
	timeout := time.AfterFunc(c.config.ConnectTimeout, conn.abort)
	if conn.http, err = c.transport.NewClientConn(conn.lifetime, c.scheme, c.address); err == nil {
		// While a write waits for the peer, net/http does not watch the request's context. Only closing the socket ends the reads then.
		context.AfterFunc(conn.lifetime, func() { _ = conn.http.Close() })
		err = conn.handshake(c)
	}
	if !timeout.Stop() {
		return fmt.Errorf("the peer did not accept the stream within %s", c.config.ConnectTimeout)
	}
	return err
}

func (conn *connection) handshake(c *Channel) error {
	request, err := http.NewRequestWithContext(conn.lifetime, http.MethodPost, c.scheme+"://"+c.address+wire.PathChannel, conn)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", wire.TypeLines)
	request.Header.Set(wire.HeaderService, c.config.Service)
	request.Header.Set(headerCluster, c.config.Cluster)
	response, err := conn.http.RoundTrip(request) //nolint:bodyclose // release closes it
	if err != nil {
		return err
	}
	if conn.replies = response.Body; response.StatusCode == http.StatusOK {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // if this fails, the status alone makes the error
	return wire.ReadProblem(response.StatusCode, response.Header, body).Err
}

// Read implements [io.Reader].
func (conn *connection) Read(p []byte) (int, error) {
	if len(conn.unread) == 0 {
		select {
		case conn.unread = <-conn.writes:
		case <-conn.bodyClosed:
			return 0, io.ErrClosedPipe
		case <-conn.lifetime.Done():
			return 0, conn.lifetime.Err()
		}
	}
	n := copy(p, conn.unread)
	if conn.unread = conn.unread[n:]; len(conn.unread) == 0 {
		conn.written()
	}
	return n, nil
}

// Close implements [io.Closer], for the request's body.
func (conn *connection) Close() error {
	conn.closeBody()
	return nil
}

// release frees the socket. The response's body is closed last, since that would wait for a frozen peer.
func (conn *connection) release() {
	if conn.abort(); conn.http != nil {
		_ = conn.http.Close()
	}
	if conn.replies != nil {
		_ = conn.replies.Close()
	}
}
