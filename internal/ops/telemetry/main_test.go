package telemetry_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// startShop starts two services. The saga "mirror" of sales runs during, and
// then adds each step to the depot's counter of the same id.
func startShop(r *rig.Rig, nodes int, configure func(*troupe.Config), during func(context.Context, rig.Step) error) (sales, depot *rig.Service) {
	depot = r.Service("depot", 1, configure)
	mirror := saga.New("sales", "mirror", saga.Calls(depot.Add),
		saga.On(rig.NewCounter("sales").Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
			run.Then(depot.Add.To(run.Source.ID, step))
			return during(ctx, step)
		}))
	return r.Service("sales", nodes, func(config *troupe.Config) {
		configure(config)
		config.Sagas, config.Peers = []*saga.Saga{mirror}, map[string][]string{"depot": depot.InternalURLs()}
	}), depot
}

func proceed(context.Context, rig.Step) error { return nil }

// ask sends a request to a port, and returns the answer's status and body.
func ask(t *testing.T, method, address, path, body string, header http.Header) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+address+path, strings.NewReader(body))
	require.NoError(t, err)
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(answer)
}
