package caller_test

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http2"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// net/http repeats a request that fails on a reused connection if it takes it for
// idempotent: by its method, or by a header that a user's transport may add.
func TestCallOnAReusedConnectionIsNotRepeated(t *testing.T) {
	t.Parallel()
	eachClient(t, func(t *testing.T, client *http.Client) {
		request := addOne
		if client == nil {
			request.Contract = &domain.Contract{Kind: warehouse.Kind, Name: "add", Routes: []domain.Route{{Method: "GET", Path: "/{id}"}}}
		} else {
			inner := client.Transport
			client = &http.Client{Transport: roundTrip(func(r *http.Request) (*http.Response, error) {
				r.Header.Set("Idempotency-Key", "k")
				return inner.RoundTrip(r)
			})}
		}
		// A connection that is slow to finish writing is not reused, so it takes a few rounds to be sure.
		var answers []http.HandlerFunc
		for range 5 {
			answers = append(answers, webtest.Committed(), webtest.HangUp)
		}
		target := webtest.Serve(t, answers...)
		c, reused := newCaller(t, client, target.URL), false
		for round := range 5 {
			require.Nil(t, send(t.Context(), c, request).Err)
			requireCode(t, "wow.command.unknown", send(t.Context(), c, request).Err)
			seen := target.Seen()
			require.Len(t, seen, 2*round+2)
			reused = reused || seen[2*round].RemoteAddr == seen[2*round+1].RemoteAddr
		}
		assert.True(t, reused)
	})
}

func TestCallOverHTTP2IsNotRepeatedAfterAReset(t *testing.T) {
	t.Parallel()
	// net/http takes both of these for an invitation to send the request again.
	for _, code := range []http2.ErrCode{http2.ErrCodeProtocol, http2.ErrCodeRefusedStream} {
		var streams atomic.Int32
		server := httptest.NewUnstartedServer(nil)
		server.EnableHTTP2 = true
		server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
			"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { resetStreams(conn, code, &streams) },
		}
		server.StartTLS()
		t.Cleanup(server.Close)
		requireCode(t, "wow.command.unknown", send(t.Context(), newCaller(t, server.Client(), server.URL), addOne).Err)
		assert.EqualValues(t, 1, streams.Load(), code)
		server.CloseClientConnections()
	}
}

// resetStreams speaks enough HTTP/2 to read each request and reset its stream. A second one ends the connection.
func resetStreams(conn net.Conn, code http2.ErrCode, streams *atomic.Int32) {
	framer := http2.NewFramer(conn, conn)
	_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
	_ = framer.WriteSettings()
	for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
		if data, ok := frame.(*http2.DataFrame); ok && data.StreamEnded() {
			if streams.Add(1) > 1 {
				return
			}
			_ = framer.WriteRSTStream(data.StreamID, code)
		}
	}
}
