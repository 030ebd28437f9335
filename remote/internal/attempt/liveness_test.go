package attempt

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// mortal is a connection that sends nothing any more, with no error, once its era is over.
type mortal struct {
	net.Conn
	born int32
	era  *atomic.Int32
}

func (m mortal) Write(data []byte) (int, error) {
	if m.era.Load() != m.born {
		return len(data), nil
	}
	return m.Conn.Write(data)
}

func TestSilentlyDeadHTTP2ConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	const timeout = 400 * time.Millisecond
	s := NewSender(nil, server.Client().Transport.(*http.Transport).TLSClientConfig, timeout, 1)
	defer s.Close()
	var era atomic.Int32
	s.owned.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return mortal{conn, era.Load(), &era}, err
	}
	answers := func() bool {
		_, err := s.Send(t.Context(), server.URL, &Request{Method: http.MethodPost, Target: "/", Header: http.Header{}}, timeout)
		return err == nil
	}
	require.Eventually(t, answers, 30*time.Second, time.Millisecond)

	era.Add(1)

	require.False(t, answers())
	require.Eventually(t, answers, 30*time.Second, time.Millisecond)
}
