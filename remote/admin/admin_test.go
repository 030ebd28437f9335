package admin_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func clientOf(t *testing.T, handler http.Handler) *admin.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := admin.NewClient(server.URL+"/", admin.Options{})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// failingDisk fails a backup after some bytes.
type failingDisk struct {
	admin.Operations
	after int
}

func (d failingDisk) Backup(_ context.Context, to io.Writer) error {
	_, _ = to.Write(make([]byte, d.after))
	return errors.New("read /secret/path: input/output error")
}

func TestBackupThatFailsNeverLooksWhole(t *testing.T) {
	for after, want := range map[int]string{100: domain.ErrStorageUnavailable.Error(), 1 << 20: "broke off"} {
		c := clientOf(t, admin.NewHandler(admin.Config{Operations: failingDisk{after: after}, Logger: slog.New(slog.DiscardHandler)}))
		_, err := c.Backup(t.Context(), io.Discard)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestClientSaysSoIfAnotherServerAnswers(t *testing.T) {
	c := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Sign in</h1>") }))
	_, err := c.Service(t.Context())
	require.ErrorContains(t, err, "not that of an admin port")
	_, err = c.Backup(t.Context(), io.Discard)
	require.ErrorContains(t, err, "not that of an admin port")
}

func TestQuantileInterpolatesWithinABucket(t *testing.T) {
	h := admin.Histogram{Bounds: []float64{1, 2, 4, 8}, Counts: []uint64{0, 50, 0, 50}}
	for q, want := range map[float64]float64{0: 1, 0.25: 1.5, 0.5: 2, 0.75: 6, 1: 8} {
		require.InDelta(t, want, h.Quantile(q), 1e-9, q)
	}
	require.Zero(t, admin.Histogram{}.Quantile(0.5))
}
