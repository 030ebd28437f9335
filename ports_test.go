package troupe

import (
	"context"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store/memory"
)

// The ports serve before the node joins, since peers connect as soon as they hear of it.
func TestNodeIsHealthyButNotReadyBeforeItJoins(t *testing.T) {
	t.Parallel()
	s, err := newSettings(Config{Service: "bank", Public: ":0", Gossip: ":0", Store: memory.New(), Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	n := newNode(s)
	defer func() { assert.NoError(t, n.Stop(t.Context())) }()
	for _, step := range []func(context.Context) error{n.instrument, n.listen, n.openStore, n.startActors, n.serve} {
		require.NoError(t, step(t.Context()))
	}
	for _, address := range []string{n.Addresses().Public, n.Addresses().Internal} {
		for path, status := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path, nil)
			require.NoError(t, err)
			response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
			require.NoError(t, err)
			assert.Equal(t, status, response.StatusCode, path)
			require.NoError(t, response.Body.Close())
		}
	}
}
