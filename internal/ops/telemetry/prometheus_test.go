package telemetry_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func withPrometheus(config *troupe.Config) {
	config.Admin.Address, config.Telemetry.Prometheus = ":0", true
}

func scrape(t *testing.T, node *rig.Node) string {
	t.Helper()
	status, page := ask(t, http.MethodGet, node.Addresses().Admin, "/metrics", "", nil)
	require.Equal(t, http.StatusOK, status, page)
	return page
}

func TestEndpointServesEachDocumentedMetricAndNoOther(t *testing.T) {
	t.Parallel()
	sales, _ := startShop(rig.New(t), 1, withPrometheus, proceed)
	node := sales.Nodes[0]
	status, answer := ask(t, http.MethodPost, node.Addresses().Public, "/sales/counter/c/add", `{"by":1}`, nil)
	require.Equal(t, http.StatusOK, status, answer)
	node.Total("c")

	manual, err := os.ReadFile("../../../docs/telemetry.md")
	require.NoError(t, err)
	names := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		return found
	}
	// Nothing but a scrape tells that the saga has been measured.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.ElementsMatch(c, names("(?m)^\\| `(troupe_\\w+)`", string(manual)), names(`# TYPE (troupe_\w+)`, scrape(t, node)))
	}, rig.Patience, 10*time.Millisecond)
	page := scrape(t, node)
	assert.Contains(t, page, `troupe_commands_total{troupe_aggregate="sales.counter",troupe_code="",troupe_command="add",troupe_outcome="succeeded"} 1`)
	assert.NotContains(t, page, `troupe_commands_total{troupe_aggregate="depot`, "another node of the process")
	assert.Contains(t, page, "go_goroutines")
}

func TestGaugesShowMembersLagAndParkedAggregates(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	sales, _ := startShop(r, 2, withPrometheus, func(_ context.Context, step rig.Step) error {
		if step.Fault != "" {
			return saga.Unrecoverable(errors.New(step.Fault))
		}
		<-t.Context().Done()
		return nil
	})
	node := sales.Nodes[0]
	_, err := node.Send(t.Context(), sales.Add.To("parked", rig.Step{By: 1, Fault: "no"}).WaitFor(domain.Handled("", "mirror")))
	require.ErrorIs(t, err, domain.ErrParked)
	node.Must(sales.Add.To("stuck", rig.Step{By: 1}))

	for _, node := range sales.Nodes {
		page := scrape(t, node)
		assert.Contains(t, page, "\ntroupe_members 2\n")
		assert.Contains(t, page, `troupe_subscription_parked{troupe_subscription="sales/mirror"} 1`)
		assert.Regexp(t, `troupe_subscription_lag_records{troupe_subscription="sales/mirror"} [12]\n`, page)
		assert.Regexp(t, `troupe_subscription_lag_seconds{troupe_subscription="sales/mirror"} \d+\.\d`, page)
	}
}

func TestStoreThatFailsLeavesOutOnlyItsOwnGauges(t *testing.T) {
	t.Parallel()
	logs := memory.New()
	sales, _ := startShop(rig.New(t), 1, func(config *troupe.Config) {
		if withPrometheus(config); config.Aggregates[0].Kind().Context == "sales" {
			config.Store = logs
		}
	}, proceed)
	require.NoError(t, logs.Close())
	page := scrape(t, sales.Nodes[0])
	assert.Contains(t, page, "\ntroupe_members 1\n")
	assert.NotContains(t, page, "troupe_subscription")
}

func TestStoppedNodeIsGaugedNoMore(t *testing.T) {
	t.Parallel()
	r := newReadings(t)
	node := r.Service("bank", 1, func(config *troupe.Config) {
		rig.Alone(config)
		r.configure(config)
	}).Nodes[0]
	assert.Equal(t, map[string]int64{"": 1}, r.of("troupe.members"))
	node.Leave()
	assert.Empty(t, r.of("troupe.members"))
}
