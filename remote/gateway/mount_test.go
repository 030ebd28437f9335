package gateway_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func TestMiddlewareMayRewriteAPathThatHasEscapes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		node := stuckNode(t)
		listener := servePipes(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.URL.Path = strings.TrimPrefix(r.URL.Path, "/api") // and RawPath stays as it was
			node.ServeHTTP(w, r)
		}))
		path := "/api" + strings.Replace(addPath, "/add", "%40example.com/add", 1)

		answerOn(t, ask(t, listener, posting(path, "\r\n{}"))).Is(http.StatusGatewayTimeout, nil)
	})
}

func TestMountedHandlerKeepsItsTimesInAnyServer(t *testing.T) {
	t.Parallel()
	stalled, patient := posting(addPath, "\r\n{"), posting(addPath, "Wow-Wait-Timeout: 50s\r\n\r\n{}")
	for name, c := range map[string]struct {
		read, write time.Duration // the server's timeouts
		buffered    bool          // middleware reads the body first
		request     string
		status      int
		after       time.Duration
	}{
		"a body that stalls":            {request: stalled, status: 408, after: 30 * time.Second},
		"a stricter server":             {read: time.Second, request: stalled, status: 408, after: time.Second},
		"a wait beyond both timeouts":   {read: time.Second, write: time.Second, request: patient, status: 504, after: 50 * time.Second},
		"a wait after a body read once": {buffered: true, request: patient, status: 504, after: 50 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				listener, mounted := webtest.Listen(), gateway.Mounted(stuckNode(t))
				server := &http.Server{ReadTimeout: c.read, WriteTimeout: c.write, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if c.buffered {
						body, _ := io.ReadAll(r.Body)
						r.Body = io.NopCloser(bytes.NewReader(body))
					}
					mounted.ServeHTTP(w, r)
				})}
				go server.Serve(listener) //nolint:errcheck // it ends with the test
				defer server.Close()

				start := time.Now()
				answerOn(t, ask(t, listener, c.request)).Is(c.status, nil)
				assert.Equal(t, c.after, time.Since(start))
				time.Sleep(time.Second) // net/http lingers before it closes a connection with unread input
			})
		})
	}
}
