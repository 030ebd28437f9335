package interop_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/examples/shop/sales"
	"github.com/troupe/troupe/examples/shop/warehouse"
	"github.com/troupe/troupe/saga"
)

// goWith runs the go command, which sees each source as a package under testdata.
func goWith(t *testing.T, sources map[string]string, verb string, args ...string) string {
	t.Helper()
	dir, replaced := t.TempDir(), map[string]string{}
	for name, source := range sources {
		file := filepath.Join(dir, name+".go")
		require.NoError(t, os.WriteFile(file, []byte(source), 0o600))
		replaced[filepath.Join("testdata", name, "client.go")] = file
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replaced})
	require.NoError(t, err)
	file := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(file, overlay, 0o600))
	output, err := exec.CommandContext(t.Context(), "go", append([]string{verb, "-overlay", file}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestGeneratedClientsDriveTheShop(t *testing.T) {
	stock := start(t, troupe.Config{Aggregates: []domain.Definition{warehouse.Stocks}})
	orders := start(t, troupe.Config{
		Aggregates: []domain.Definition{sales.Orders}, Sagas: []*saga.Saga{sales.Fulfil}, Projections: []saga.AnyProjection{sales.Sold},
		Peers: map[string][]string{"warehouse": {"http://" + stock.Addresses().Internal}},
	})
	clients := map[string]string{"warehouse": stock.client(t, "warehouse"), "sales": orders.client(t, "sales")}

	assert.Equal(t, `received: version 1, duplicate false
received: version 1, duplicate true
refused: 422 warehouse.stock.bad-quantity, rejected
refused: 409 wow.command.request-id-reused, rejected
refused: 412 wow.aggregate.version-mismatch, rejected
refused: 400 wow.wait.invalid
accepted: cup
placed: handled by project sold
order: confirmed, 2 of mug
order: cancelled, 9 of mug
refused: 422 sales.order.bad-lines, rejected
stock: 3 available, 2 reserved
unchanged: 304
stock at version 1: 5 available
refused: 404 wow.aggregate.not-found
sold: 2 of mug, on a page of 1
no row: 404 about:blank
events: 200 text/event-stream, ended true
`, goWith(t, clients, "run", "./testdata/shopper", stock.url, orders.url))

	assert.Subset(t, append(stock.checked(), orders.checked()...), []int{200, 202, 304, 400, 404, 409, 412, 422})
}
