package troupe_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
)

// awaitReadiness returns once both ports answer /readyz with the status, and requires that they are healthy then.
func awaitReadiness(t *testing.T, n *rig.Node, status int) {
	t.Helper()
	for _, address := range []string{n.Addresses().Public, n.Addresses().Internal} {
		require.Eventually(t, func() bool { return statusOf(t, nil, "GET", "http://"+address+"/readyz", nil) == status }, rig.Patience, 5*time.Millisecond)
		assert.Equal(t, http.StatusOK, statusOf(t, nil, "GET", "http://"+address+"/healthz", nil))
	}
}

func TestNodeIsNotReadyWhileItsStoreIsDown(t *testing.T) {
	t.Parallel()
	n := rig.New(t).Service("bank", 1, nil).Nodes[0]
	awaitReadiness(t, n, http.StatusOK)

	n.Store.Intercept(func(context.Context, string, func() error) error { return errors.New("down") })
	awaitReadiness(t, n, http.StatusServiceUnavailable)
	_, answer, err := n.Post(t.Context(), "/bank/counter/c/add", `{"by":1}`, nil)
	require.NoError(t, err)
	assert.Contains(t, answer, "wow.storage.unavailable")

	n.Store.Intercept(nil)
	awaitReadiness(t, n, http.StatusOK)
}

func TestNodeIsNotReadyWhileItDrains(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, func(config *troupe.Config) { config.Timeouts.Drain = rig.Patience })
	finish := s.HoldInDecide(s.Nodes[0], "c", "running")
	stopped := stopInBackground(s.Nodes[0])
	awaitReadiness(t, s.Nodes[0], http.StatusServiceUnavailable)
	finish()
	require.NoError(t, rig.Receive(t, stopped, "the stop"))
}
