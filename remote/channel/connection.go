package channel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/remote/wire"
)

const (
	headerCluster = "Troupe-Cluster"
	typeLines     = "application/jsonl"
)

// connection is one HTTP/2 connection with its one stream. It is in no pool, so
// net/http never repeats a request on it.
type connection struct {
	http    *http.ClientConn
	cancel  context.CancelFunc // ends the stream
	outbox  *outbox            // the request's body
	replies io.ReadCloser      // the response's
}

// dial returns once the peer has accepted the stream. Ctx and the connect
// timeout bound that, but not the stream itself.
func (c *Channel) dial(ctx context.Context) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.ConnectTimeout)
	defer cancel()
	client, err := c.transport.NewClientConn(ctx, c.scheme, c.address)
	if err != nil {
		return nil, err
	}
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	conn := &connection{http: client, cancel: end, outbox: newOutbox()}
	inTime := context.AfterFunc(ctx, conn.abort)
	err = c.handshake(lifetime, conn)
	if !inTime() {
		err = fmt.Errorf("the peer did not accept the stream: %w", ctx.Err())
	}
	if err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func (c *Channel) handshake(ctx context.Context, conn *connection) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.scheme+"://"+c.address+wire.PathChannel, conn.outbox)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", typeLines)
	request.Header.Set(wire.HeaderService, c.config.Service)
	request.Header.Set(headerCluster, c.config.Cluster)
	response, err := conn.http.RoundTrip(request)
	if err != nil {
		return err
	}
	conn.replies = response.Body
	if response.StatusCode == http.StatusOK {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // the status says enough without it
	refusal := wire.ReadProblem(response.StatusCode, response.Header, body).Err
	if !refusal.Retryable() {
		c.refusals.Do(func() {
			c.config.Logger.Warn("a peer refused the channel", "peer", c.address, "status", response.StatusCode, "error", refusal)
		})
	}
	return refusal
}

// read hands the link all replies until the stream ends. It never waits for
// anything else, so the stream's window stays open.
func (conn *connection) read(self *actor.Ref[link]) {
	defer conn.close()
	var goodbye, garbled bool
	err := readLines(conn.replies, func(lines []byte) {
		batch := make(replies, 0, bytes.Count(lines, []byte("\n")))
		for line := range bytes.Lines(lines) {
			r := decodeReply(line)
			if errors.Is(r.err, errPeerClosed) {
				goodbye = true
				continue
			}
			garbled = garbled || r.id == 0
			batch = append(batch, r)
		}
		self.Tell(batch)
	})
	// A goodbye makes all that had no reply unsent, unless one may have been garbled.
	if goodbye && !garbled {
		err = errPeerClosed
	}
	self.Do(func(l *link) { l.drop(conn, err) })
}

// abort stops all sending and ends the reads. It does not block.
func (conn *connection) abort() {
	_ = conn.outbox.Close() // it cannot fail
	conn.cancel()
}

// close frees the socket. The response's body is closed last, since that
// would wait for a frozen peer.
func (conn *connection) close() {
	conn.abort()
	_ = conn.http.Close()
	if conn.replies != nil {
		_ = conn.replies.Close()
	}
}
