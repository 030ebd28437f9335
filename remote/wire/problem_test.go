package wire_test

import (
	"errors"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/remote/wire"
)

var (
	stock      = domain.Kind{Context: "warehouse", Name: "stock"}
	errSoldOut = domain.NewRejection(stock, "sold-out")
)

func reportOf(err *domain.Error) message.Outcome {
	return message.Outcome{Err: err, Result: domain.Result{
		Ref: stock.Ref("mug"), Command: "reserve", CommandID: "c2", RequestID: "r", CorrelationID: "c1",
		Version: 1<<53 + 1, Hop: domain.Committed("warehouse"),
	}}
}

func written(t *testing.T, outcome message.Outcome) webtest.Reply {
	t.Helper()
	recorder := httptest.NewRecorder()
	wire.WriteOutcome(recorder, &outcome)
	return webtest.Read(t, recorder.Result())
}

func TestEachCodeHasItsStatusAndRetry(t *testing.T) {
	t.Parallel()
	type codes map[string]domain.Code
	for _, c := range []struct {
		status        int
		retry, result string
		codes         codes
	}{
		{400, "none", "rejected", codes{
			"wow.request.malformed": domain.ErrRequestMalformed, "wow.command.malformed": domain.ErrMalformed, "wow.command.invalid": domain.ErrInvalid,
			"wow.command.unhandled": domain.ErrUnhandled, "wow.wait.invalid": domain.ErrWaitInvalid, "wow.query.invalid": domain.ErrQueryInvalid,
		}},
		{401, "none", "rejected", codes{"wow.auth.unauthenticated": domain.ErrUnauthenticated}},
		{403, "none", "rejected", codes{"wow.auth.forbidden": domain.ErrForbidden, "wow.call.command-forbidden": domain.ErrCommandForbidden}},
		{404, "none", "rejected", codes{"wow.aggregate.not-found": domain.ErrNotFound}},
		{409, "none", "rejected", codes{
			"wow.aggregate.exists": domain.ErrExists, "wow.command.request-id-reused": domain.ErrRequestIDReused,
			"wow.command.refused": domain.ErrRefused, "wow.aggregate.version-mismatch": domain.ErrVersionMismatch,
		}},
		{409, "same-request", "failed", codes{"wow.command.contended": domain.ErrContended}},
		{409, "new-request", "failed", codes{"wow.query.min-version-not-reached": domain.ErrMinVersionNotReached}},
		{410, "none", "rejected", codes{"warehouse.stock.sold-out": errSoldOut.WithStatus(410)}},
		{422, "none", "rejected", codes{"warehouse.stock.sold-out": errSoldOut}},
		{429, "new-request", "failed", codes{"wow.query.busy": domain.ErrQueryBusy}},
		{429, "same-request", "failed", codes{"wow.command.busy": domain.ErrBusy}},
		{500, "none", "failed", codes{
			"wow.command.failed": domain.ErrFailed, "wow.command.undeclared-event": domain.ErrUndeclaredEvent, "wow.subscription.parked": domain.ErrParked,
			"wow.wait.chain-unknown": domain.ErrChainUnknown,
		}},
		{503, "same-request", "failed", codes{
			"wow.command.unknown": domain.ErrUnknown, "wow.storage.unavailable": domain.ErrStorageUnavailable,
			"wow.node.closing": domain.ErrClosing, "wow.peer.unavailable": domain.ErrPeerUnavailable,
		}},
		{504, "same-request", "failed", codes{"wow.wait.timeout": domain.ErrWaitTimeout}},
	} {
		for name, code := range c.codes {
			err := code.Withf("no")
			reply := written(t, reportOf(err.WithCause(errors.New("a secret")))).IsProblem(c.status, name, c.retry).
				Is(c.status, webtest.Members{"detail": "no", "result.status": c.result, "result.error.code": name})
			assert.Equal(t, reportOf(err), wire.ReadAnswer(reply.Status, reply.Header, []byte(reply.Body)))
		}
	}
}

func TestDetailsJoinAProblemButReplaceNoStandardMember(t *testing.T) {
	t.Parallel()
	err := errSoldOut.Withf("only \x14 \"2\" left")
	err.Violations = []domain.Violation{{Path: "/quantity", Code: "max", Message: "too many"}}
	err.Details = []byte(`{"price":2.50,"status":"x","code":"x","result":"x","retry":"x","instance":"x","requestId":"x","traceId":"x","errors":"x"}`)
	reply := written(t, reportOf(err)).IsProblem(422, errSoldOut.Error(), "none").Is(422, webtest.Members{
		"title": "Sold out", "detail": err.Message, "price": 2.5, "instance": nil, "requestId": nil, "traceId": nil, "errors": nil,
		"violations":                     []any{map[string]any{"path": "/quantity", "code": "max", "message": "too many"}},
		"result.error.extensions.status": "x",
	})
	assert.Contains(t, reply.Body, `"price":2.50,"version":9007199254740993}`)
	assert.Equal(t, reportOf(err), wire.ReadAnswer(reply.Status, reply.Header, []byte(reply.Body)))
}

func TestSignalKeepsAllOfAReport(t *testing.T) {
	t.Parallel()
	handled := reportOf(nil)
	handled.Hop, handled.Duplicate = domain.Handled("warehouse", "audit"), true
	handled.Derived, handled.Pending = []string{"wow:1"}, []domain.Hop{domain.Committed("billing")}
	for _, outcome := range []message.Outcome{handled, reportOf(errSoldOut.WithStatus(410).Withf("gone"))} {
		signal := wire.Signal{WaitID: "w", Outcome: outcome}
		read, err := wire.DecodeSignals(signal.Encode())
		require.NoError(t, err)
		assert.Equal(t, []wire.Signal{signal}, read)
	}
}
