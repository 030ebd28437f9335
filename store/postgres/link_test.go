package postgres_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/async"
)

// link relays connections to a database, and can lose the clients' ends of them.
type link struct {
	url     string
	clients sync.Map // of *client
}

// client is a connection to the link.
type client struct {
	net.Conn
	silenced atomic.Bool
	// vanishing silences it just before its next COMMIT.
	vanishing atomic.Bool
}

func (c *client) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		if err == nil && c.silenced.Load() {
			continue
		}
		if end := bytes.Index(p[:n], []byte("COMMIT\x00")); end >= 0 && c.vanishing.Load() {
			c.silenced.Store(true)
			n = end
		}
		return n, err
	}
}

// cancelRequest starts the message with which pgx asks to cancel what it has given up on.
var cancelRequest = []byte{0x04, 0xd2, 0x16, 0x2e}

func newLink(t *testing.T, database string) *link {
	target, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l, tasks, server := new(link), async.NewTasks(), target.Host
	target.Host = listener.Addr().String()
	l.url = target.String()
	tasks.Go(func(context.Context) {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			client := &client{Conn: conn}
			l.clients.Store(client, nil)
			tasks.Go(func(ctx context.Context) { relay(ctx, tasks, client, server) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		l.cutClients()
		<-tasks.Stop()
	})
	return l
}

// relay drops a request to cancel, as a broken network would.
func relay(ctx context.Context, tasks *async.Tasks, client net.Conn, address string) {
	defer client.Close()
	start := make([]byte, 8)
	if _, err := io.ReadFull(client, start); err != nil || bytes.HasSuffix(start, cancelRequest) {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	tasks.Go(func(context.Context) { _, _ = io.Copy(client, server) })
	_, _ = io.Copy(server, io.MultiReader(bytes.NewReader(start), client))
}

// silenceClients drops all that the present connections send. New ones work.
func (l *link) silenceClients() {
	for c := range l.clients.Range {
		c.(*client).silenced.Store(true)
	}
}

// loseLastBytes silences each of the present connections when it has sent all of a call but its end.
func (l *link) loseLastBytes() {
	for c := range l.clients.Range {
		c.(*client).vanishing.Store(true)
	}
}

func (l *link) cutClients() {
	l.clients.Range(func(client, _ any) bool {
		_ = client.(net.Conn).Close()
		return true
	})
}
