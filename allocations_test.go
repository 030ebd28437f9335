//go:build !race

package troupe_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store/memory"
	"github.com/troupe/troupe/store/postgres"
)

// The race detector makes pools drop what they hold, so these run without it.

type pence struct {
	Amount int64  `json:"amount"`
	Note   string `json:"note"`
}

var (
	purse  = domain.Kind{Context: "bank", Name: "purse"}
	fill   = domain.NewCommand[pence](purse, "fill", domain.MayCreate)
	filled = domain.NewEvent[pence](purse, "filled")
	purses = domain.NewAggregate(purse,
		domain.Handle(fill, func(_ pence, c pence) (domain.Events, error) { return filled.Of(c), nil }),
		domain.Apply(filled, func(p *pence, e pence) { p.Amount += e.Amount }),
	)
)

func startPurses(t *testing.T, config troupe.Config) *troupe.Node {
	config.Aggregates = []domain.Definition{purses}
	node, err := troupe.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, node.Stop(context.Background())) })
	return node
}

// allocationsOf returns those of the whole process for each of many commands from
// a crowd of callers, as a flush's are shared. The request id is one of them.
func allocationsOf(t *testing.T, send func(id, requestID string) error) float64 {
	const callers, each = 256, 20
	round := 0
	return testing.AllocsPerRun(3, func() {
		var crowd errgroup.Group
		round++
		for caller := range callers {
			crowd.Go(func() (err error) {
				id := strconv.Itoa(caller)
				for i := 0; i < each && err == nil; i++ {
					err = send(id, strconv.Itoa(1000*round+i))
				}
				return err
			})
		}
		require.NoError(t, crowd.Wait())
	}) / (callers * each)
}

func byCall(t *testing.T, node *troupe.Node) func(id, requestID string) error {
	return func(id, requestID string) error {
		_, err := node.Send(t.Context(), fill.To(id, pence{1, "thank you"}).WithRequestID(requestID))
		return err
	}
}

func TestAllocationsOfACommandOnPebble(t *testing.T) {
	assert.Less(t, allocationsOf(t, byCall(t, startPurses(t, troupe.Config{Dir: t.TempDir()}))), 10.0)
}

func TestAllocationsOfACommandOnPostgreSQL(t *testing.T) {
	logs, err := postgres.Open(t.Context(), pgtest.Database(t), postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, logs.Close()) })

	assert.Less(t, allocationsOf(t, byCall(t, startPurses(t, troupe.Config{Store: logs}))), 10.5)
}

func TestAllocationsOfAForwardedCommand(t *testing.T) {
	r := rig.New(t)
	config := troupe.Config{Store: memory.New(), Gossip: ":0", Logger: r.Logger("")}
	entry := startPurses(t, config)
	config.Seeds = []string{entry.Addresses().Gossip}
	startPurses(t, config)
	r.Await("the nodes to meet", func() bool { return len(entry.Members()) == 2 })

	assert.Less(t, allocationsOf(t, byCall(t, entry)), 15.5, "about half are forwarded")
}

func TestAllocationsOfACommandThroughTheGateway(t *testing.T) {
	through := func(handler http.Handler) float64 {
		return allocationsOf(t, func(id, requestID string) error {
			request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/bank/purse/"+id+"/fill", strings.NewReader(`{"amount":1,"note":"thank you"}`))
			request.Header = http.Header{"Content-Type": {"application/json"}, "Wow-Request-Id": {requestID}}
			answer := &httptest.ResponseRecorder{}
			if handler.ServeHTTP(answer, request); answer.Code != http.StatusOK {
				return assert.AnError
			}
			return nil
		})
	}
	bare := through(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusOK) }))

	assert.Less(t, through(startPurses(t, troupe.Config{Store: memory.New(), Open: true}).Handler())-bare, 22.0)
}
