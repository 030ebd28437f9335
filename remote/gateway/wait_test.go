package gateway_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func waiting(chain string) header { return header{"Wow-Wait": chain, "Wow-Wait-Timeout": "30s"} }

func TestOneRequestWaitsAcrossTwoServices(t *testing.T) {
	t.Parallel()
	s := startShop(t, 3, time.Hour)
	s.stock("mug")
	for i, node := range s.sales.Nodes {
		reply := public(t, node).post("/sales/counter/o/add", `{"by":1,"text":"mug"}`, waiting(wholeChain))
		log := s.warehouse.Log("mug")
		require.Len(t, log, i+2, "the answer came before the second commit")
		reply.Is(200, members{
			"hop.stage": "committed", "hop.context": "warehouse", "ref.id": "mug", "function.name": "bump", "version": i + 2,
			"commandId": log[i+1].CommandID, "correlationId": s.sales.Log("o")[i].CommandID, "chainEnded": false,
		})
	}
	// Only the warehouse knows of this hop, so its signal has to find the way back.
	public(t, s.entry("o")).post("/sales/counter/o/add", `{"by":1,"text":"mug"}`, waiting(wholeChain+" > handled(warehouse/audit)")).
		Is(200, members{"hop.context": "warehouse", "hop.subscription": "audit", "ref.id": "mug", "version": 5})
}

func TestForwardedCommandKeepsItsTraceAndItsWait(t *testing.T) {
	t.Parallel()
	s := startShop(t, 3, time.Hour)
	entry := public(t, s.entry("o"))
	entry.post("/sales/counter/o/add", `{"text":"ignore","tag":"traced"}`, waiting("handled(sales/relay)").With("Traceparent", traceParent)).
		Is(200, members{"hop.stage": "handled", "hop.subscription": "relay", "function.kind": "saga", "ref.id": "o", "version": 1})
	assert.Equal(t, []string{s.sales.Order("o", s.sales.Nodes...)[0].Name}, s.sales.Deciders("traced"))
	origin, err := message.DecodeOrigin(s.sales.Log("o")[0].Origin)
	require.NoError(t, err)
	assert.Equal(t, traceParent, origin.Trace.Parent)

	hops := func(n int) header { return waiting("committed" + strings.Repeat(" > handled(relay)", n-1)) }
	entry.post("/sales/counter/o/add", `{"text":"ignore","tag":"long"}`, hops(17)).IsProblem(400, badWait, "none")
	assert.Empty(t, s.sales.Deciders("long"))
	assert.Len(t, s.sales.Log("o"), 1)
	entry.post("/sales/counter/o/add", `{"text":"ignore"}`, hops(16)).Is(200, members{"chainEnded": true})
}

func TestWaitOverHTTPEndsWhereItsChainDoes(t *testing.T) {
	t.Parallel()
	s := startShop(t, 1, time.Hour)
	s.stock("mug")
	p := public(t, s.sales.Nodes[0])
	p.post("/sales/counter/a/add", `{"by":9,"text":"mug"}`, waiting(wholeChain).With("If-Match", `"0"`)).
		IsProblem(422, "warehouse.counter.negative", "none").Is(422, members{"total": 5, "result.ref.id": "mug"})
	p.post("/sales/counter/b/add", `{"text":"park"}`, waiting(wholeChain)).
		IsProblem(500, "wow.subscription.parked", "none").Is(500, members{"result.status": "failed", "result.hop.subscription": "relay"})
	p.post("/sales/counter/c/add", `{"text":"ignore"}`, waiting(wholeChain)).Is(200, members{
		"hop.stage": "handled", "chainEnded": true, "pending": []any{map[string]any{"stage": "committed", "context": "warehouse", "subscription": nil}},
	})
	p.post("/sales/counter/d/add", `{"text":"stall"}`, waiting(wholeChain).With("Wow-Wait-Timeout", "100ms").With("Wow-Request-Id", "r")).
		IsProblem(504, "wow.wait.timeout", "same-request").Is(504, members{"result.requestId": "r"})
}

// eachSender runs a test with the Go API of a node that does not own the counter, and with a client of that node.
func eachSender(t *testing.T, s shop, test func(t *testing.T, id string, send func(domain.Request) (domain.Result, error))) {
	t.Helper()
	for _, via := range []string{"node", "client"} {
		t.Run(via, func(t *testing.T) {
			t.Parallel()
			id := strings.ReplaceAll(t.Name(), "/", "-")
			send := s.entry(id).Send
			if via == "client" {
				c, err := client.New(client.Config{URLs: []string{public(t, s.entry(id)).url}})
				require.NoError(t, err)
				defer c.Close()
				send = c.Send
			}
			ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
			defer cancel()
			test(t, id, func(request domain.Request) (domain.Result, error) { return send(ctx, request) })
		})
	}
}

func TestWaitFromGoEndsWhereItsChainDoes(t *testing.T) {
	t.Parallel()
	testEndings(t, startShop(t, 3, time.Hour), 1)
}

func TestRepeatsWaitEndsAsTheFirstDid(t *testing.T) {
	t.Parallel()
	testEndings(t, startShop(t, 3, 50*time.Millisecond), 2)
}

// testEndings sends a request for each way in which a chain can end, as often as it is told to.
func testEndings(t *testing.T, s shop, times int) {
	t.Helper()
	handled, second := domain.Handled("sales", "relay"), domain.Committed("warehouse")
	for name, c := range map[string]struct {
		step    rig.Step
		err     error
		hop     domain.Hop
		version int64
		pending []domain.Hop
	}{
		"the second commit":    {step: rig.Step{By: 1}, hop: second, version: 2},
		"the first rejection":  {step: rig.Step{By: -1}, err: s.sales.ErrNegative, hop: domain.Committed("sales")},
		"the second rejection": {step: rig.Step{By: 9}, err: s.warehouse.ErrNegative, hop: second, version: 1},
		"a parked hop":         {step: rig.Step{Text: park}, err: domain.ErrParked, hop: handled, version: 1},
		"a saga with no call":  {step: rig.Step{Text: ignore}, hop: handled, version: 1, pending: []domain.Hop{second}},
		"a no-op":              {hop: domain.Committed("sales"), pending: []domain.Hop{domain.Handled("", "relay"), second}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachSender(t, s, func(t *testing.T, id string, send func(domain.Request) (domain.Result, error)) {
				step := c.step
				if step.By != 0 {
					step.Text = id
					s.stock(id)
				}
				for i := range times {
					result, err := send(s.order(id, step).WithRequestID("r"))
					require.ErrorIs(t, err, c.err)
					assert.Equal(t, c.hop, result.Hop)
					assert.Equal(t, c.version, result.Version)
					assert.Equal(t, c.pending, result.Pending)
					assert.Equal(t, i > 0, result.Duplicate)
				}
			})
		})
	}
}

func TestRepeatedRequestsWaitIsSettledFromStoredProgress(t *testing.T) {
	t.Parallel()
	s := startShop(t, 3, 50*time.Millisecond)
	eachSender(t, s, func(t *testing.T, id string, send func(domain.Request) (domain.Result, error)) {
		s.stock(id)
		request := s.order(id, rig.Step{By: 1, Text: id}).WithRequestID("taken")
		_, err := send(request.WaitFor())
		require.NoError(t, err)
		result, err := send(request.WaitFor(domain.Handled("", "relay")))
		require.NoError(t, err)
		assert.True(t, result.Duplicate)
		assert.Equal(t, domain.Handled("sales", "relay"), result.Hop)
		result, err = send(request)
		require.ErrorIs(t, err, domain.ErrChainUnknown, "nobody waited for the saga's calls when it made them")
		assert.True(t, result.Duplicate)
		assert.Equal(t, domain.Handled("sales", "relay"), result.Hop)
		assert.Len(t, s.warehouse.Log(id), 2)

		for range 2 {
			_, err = send(s.order(id, rig.Step{Text: park}).WithRequestID("parked"))
			require.ErrorIs(t, err, domain.ErrParked)
		}
	})
}

func TestTargetSignalsTheHopsOfACallersWait(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	posted := make(chan struct{}, 10)
	origin := webtest.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
		posted <- struct{}{}
	})
	call := func(id, service string) header {
		return webtest.Call(id, fmt.Sprintf(`,"wait":{"waitId":%q,"origin":{"node":"n","address":%q,"service":%q},
			"remaining":[{"stage":"committed","context":"bank"}],"deadline":%d}`,
			id, strings.TrimPrefix(origin.URL, "http://"), service, time.Now().Add(time.Minute).UnixMilli()))
	}
	b.internal.post(addPath, one, call("foreign", "billing")).Is(200, nil)
	b.internal.post(addPath, `{"fault":"plain-error"}`, call("to-be-retried", "sales")).Is(500, nil)
	b.internal.post(addPath, one, call("own", "sales")).Is(200, nil)

	rig.Receive(t, posted, "a signal") // they keep their order, so the first two were not signalled
	seen := origin.Seen()[0]
	assert.Equal(t, "/wow/internal/signals", seen.RequestURI)
	assert.Equal(t, "bank", seen.Header.Get("Wow-Service"))
	members{"format": 1, "waitId": "own", "result.hop.stage": "committed", "result.version": 2}.In(t, strings.Trim(seen.Text, "[]"))
}

func TestSignalsAreTakenFromAnyNamedService(t *testing.T) {
	t.Parallel()
	const path = "/wow/internal/signals"
	b := startBank(t, nil)
	named, signal := header{"Wow-Service": "sales"}, `{"format":1,"waitId":"nobody","novelty":1,"result":`+webtest.Result("succeeded", "later", "null")+`}`
	for _, body := range []string{signal, " [" + signal + "," + signal + "]", "[]"} {
		b.internal.post(path, body, named).Is(204, nil)
	}
	assertRefused(t, b.Service, b.internal, map[string]refusal{
		"no name":        {path: path, body: signal, status: 401, code: "wow.auth.unauthenticated", challenge: "Wow-Service"},
		"no JSON":        {path: path, body: "{", header: named, status: 400, code: badRequest},
		"no object":      {path: path, body: `["a"]`, header: named, status: 400, code: badRequest},
		"no result":      {path: path, body: `{"format":1,"waitId":"w"}`, header: named, status: 400, code: badRequest},
		"another format": {path: path, body: strings.Replace(signal, "1", "2", 1), header: named, status: 400, code: badRequest},
		"too many":       {path: path, body: padded(320<<10 + 1), header: named, status: 413},
		"by GET":         {method: "GET", path: path, header: named, status: 405},
	})
}
