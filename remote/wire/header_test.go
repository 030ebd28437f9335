package wire_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

const traceParent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

func TestWaitTimeoutIsReadInBothFormsAndWrittenInTheShortOne(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]string{
		"1ms": "1ms", "1500ms": "1500ms", "2000ms": "2s", "10s": "10s", "1m": "60s", "61s": "60s", "999999999m": "60s",
		"PT10S": "10s", "pt0.25s": "250ms", "PT1M30S": "60s", "P1D": "60s", "P99999999999Y": "60s",
	} {
		timeout, err := wire.ParseWaitTimeout(value, time.Minute)
		require.NoError(t, err, value)
		assert.Equal(t, want, wire.FormatWaitTimeout(timeout), value)
	}
	assert.Equal(t, "1ms", wire.FormatWaitTimeout(-time.Second))
}

func TestWaitIsReadAsAChainOfHops(t *testing.T) {
	t.Parallel()
	hops, err := wire.ParseWait("Accepted(a) > committed>snapshot( a ) > handled(Order.onPlaced) > HANDLED( b / audit )")
	require.NoError(t, err)
	assert.Equal(t, []domain.Hop{
		{Stage: domain.StageAccepted, Context: "a"},
		domain.Committed(""), domain.Handled("a", "wow.snapshot"),
		domain.Handled("", "Order.onPlaced"), domain.Handled("b", "audit"),
	}, hops)
}

func TestInvalidTraceIsDropped(t *testing.T) {
	t.Parallel()
	for _, parents := range [][]string{
		nil,
		{traceParent, traceParent},
		{strings.ToUpper(traceParent)},
		{"ff" + traceParent[2:]},
		{"00-00000000000000000000000000000000-b7ad6b7169203331-01"},
		{"00-0af7651916cd43dd8448eb211c80319c-0000000000000000-01"},
	} {
		assert.Zero(t, wire.ReadTrace(http.Header{"Traceparent": parents, "Baggage": {"a=1"}}), parents)
	}
	assert.Equal(t, domain.Trace{Parent: traceParent},
		wire.ReadTrace(http.Header{"Traceparent": {traceParent}, "Tracestate": {"\xff"}, "Baggage": {strings.Repeat("a", 1025)}}))
}

const fullCall = `{"format":1,"commandId":"c2","tenantId":"t","ownerId":"ann","spaceId":null,"novelty":{},
	"causation":{"correlationId":"c1","causationId":"a.b/t/x@1"},"operator":{"id":"op","tenantId":"t","actedElsewhere":true},
	"wait":{"waitId":"w","origin":{"node":"n","address":"sales.test:9090","service":"sales"},
		"remaining":[{"stage":"later","context":"b","subscription":null}],"deadline":5},
	"facts":{"app_id":"shop","ip":"here"},"actingTenant":"t"}`

func decodeCall(text, service string) (wire.Call, error) {
	return wire.DecodeCall(base64.RawURLEncoding.EncodeToString([]byte(text)), service)
}

func TestCallIsReadWithTheWaitOfItsOwnServiceOnly(t *testing.T) {
	t.Parallel()
	want := wire.Call{CommandID: "c2", Tenant: "t", Origin: domain.Origin{
		Owner: "ann", Operator: &domain.Operator{ID: "op", Tenant: "t", ActedElsewhere: true},
		CorrelationID: "c1", CausationID: "a.b/t/x@1", Facts: map[string]string{"app_id": "shop"},
		Wait: &domain.Wait{ID: "w", Node: "n", Address: "sales.test:9090", Service: "sales", Deadline: 5, Remaining: []domain.Hop{{Stage: "later", Context: "b"}}},
	}}
	call, err := decodeCall(fullCall, "sales")
	require.NoError(t, err)
	assert.Equal(t, want, call)

	want.Origin.Wait = nil
	for text, service := range map[string]string{fullCall: "billing", strings.Replace(fullCall, ":9090", "/path?", 1): "sales"} {
		call, err = decodeCall(text, service)
		require.NoError(t, err)
		assert.Equal(t, want, call)
	}
}
