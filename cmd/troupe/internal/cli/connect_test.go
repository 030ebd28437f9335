package cli_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
)

// before puts a proxy, not yet started, before a node. Pass hands a request on.
func before(t *testing.T, node *rig.Node, serve func(w http.ResponseWriter, r *http.Request, pass http.Handler)) *httptest.Server {
	t.Helper()
	pass := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: node.Addresses().Public})
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, pass) }))
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(proxy.Close)
	return proxy
}

func TestSendRepeatsALineWhoseAnswerWasLost(t *testing.T) {
	node := oneNode(t)
	var requests atomic.Int64
	proxy := before(t, node, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if requests.Add(1) == 1 {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		pass.ServeHTTP(w, r)
	})
	proxy.Start()
	require.Equal(t, "duplicate, committed", outcomes(results(t, proxy.URL, 0, []string{add("ann", "a", 5), add("ann", "b", -5)})))
	require.Zero(t, node.Total("ann"))
}

func TestSendDoesNotWaitForOtherAggregates(t *testing.T) {
	second := make(chan struct{})
	proxy := before(t, oneNode(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.Contains(r.URL.Path, "/bob/") {
			close(second)
		}
		select {
		case <-second:
			pass.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	})
	proxy.Start()
	require.Equal(t, "committed, committed", outcomes(results(t, proxy.URL, 0, []string{add("ann", "a", 1), add("bob", "a", 1)})))
}

func TestSendPassesBodiesAndCredentialsOverTLS(t *testing.T) {
	const body = `{ "z": 12345678901234567890123, "a": [0.10, 1E400, -0], "t": "\u00e9\/<é>" }`
	var received sync.Map
	proxy := before(t, oneNode(t), func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		data, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		received.Store(r.Header.Get("Authorization")+"|"+r.Header.Get("X-Team"), string(data))
		w.WriteHeader(http.StatusUnauthorized)
	})
	proxy.StartTLS()
	line := `{"aggregate":"bank/counter","id":"ann","command":"add","requestId":"a","body":` + body + "}"
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600))

	refused := sendText(t.Context(), proxy.URL, line, "--ca", ca, "--token", "secret", "-H", "X-Team: a, b").ended(t, 1)
	require.Contains(t, refused.notes, "wants other credentials")
	require.NotContains(t, refused.out+refused.notes, "secret")
	got, _ := received.Load("Bearer secret|a, b")
	require.Equal(t, body, got)

	sendText(t.Context(), proxy.URL, line, "--timeout", "200ms").ended(t, 1)
	_, trusted := received.Load("|")
	require.False(t, trusted)
}

func TestSendStopsWhenNothingIsDecided(t *testing.T) {
	proxy := before(t, oneNode(t), func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	proxy.Start()
	endless, feed := io.Pipe()
	defer endless.Close()
	go func() {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(feed, add("ann", "a", 1)+"\n")
		}
	}()
	stopped := runWith(rig.New(t).Within(rig.Patience), endless, "send", "-", "--url", proxy.URL, "--timeout", "100ms").ended(t, 1)
	require.Contains(t, stopped.notes, "the service has decided nothing for 100ms")
	require.Contains(t, stopped.out, "failed     1 ")
}

func TestSendSumsUpWhenItIsInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	proxy := before(t, oneNode(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Path == "/bank/counter/ann/bump" {
			interrupt()
			panic(http.ErrAbortHandler)
		}
		pass.ServeHTTP(w, r)
	})
	proxy.Start()
	silent, feed := io.Pipe()
	defer feed.Close()
	lines := add("ann", "a", 1) + "\n" + strings.Replace(add("ann", "b", 1), `"add"`, `"bump"`, 1) + "\n"
	stopped := runWith(ctx, io.MultiReader(strings.NewReader(lines), silent), "send", "-", "--url", proxy.URL).ended(t, 1)
	require.Contains(t, stopped.out, "line 2: failed: bank/counter ann: wow.command.unknown")
	require.Contains(t, stopped.out, "committed  1 ")
	require.Contains(t, stopped.notes, "stopped early")
}
