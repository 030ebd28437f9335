package gateway_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/gateway"
)

// provoke sends a request three times, each to its end, and returns the port's log above the debug level.
func provoke(t *testing.T, secure *tls.Config, handler func(*rig.Rig) http.Handler) []string {
	t.Helper()
	r := rig.New(t)
	port, err := gateway.Listen(t.Context(), netip.MustParseAddrPort("127.0.0.1:0"), secure)
	require.NoError(t, err)
	port.Serve(handler(r), nil, r.Logger("port"))
	for range 3 {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", port.Address().String())
		require.NoError(t, err)
		_, err = io.Copy(conn, strings.NewReader("GET /a HTTP/1.0\r\n\r\n"))
		require.NoError(t, err)
		_, _ = io.Copy(io.Discard, conn) // it may be reset
		require.NoError(t, conn.Close())
	}
	port.Close(t.Context())
	return append(r.Logs("level=WARN"), r.Logs("level=ERROR")...)
}

func TestClientsCannotFillTheLog(t *testing.T) {
	require.Empty(t, provoke(t, &tls.Config{MinVersion: tls.VersionTLS13}, func(*rig.Rig) http.Handler { return http.NotFoundHandler() }))

	logged := provoke(t, nil, func(*rig.Rig) http.Handler {
		return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a bug") })
	})
	require.Len(t, logged, 1)
	require.Contains(t, logged[0], "panic serving")

	logged = provoke(t, nil, func(r *rig.Rig) http.Handler {
		faulty := func(*http.Request) (auth.Principal, error) { panic("a bug") }
		return gateway.New(gateway.Config{Authenticate: faulty, Logger: r.Logger("gateway")}).Public()
	})
	require.Len(t, logged, 1)
	require.Contains(t, logged[0], "Authenticate panicked")
}
