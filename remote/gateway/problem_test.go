package gateway_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/gateway"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func TestAggregatesRefusalIsAProblemAroundItsResult(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	s.Nodes[0].Must(s.Add.To("c", rig.Step{By: 1}))
	for _, node := range s.Nodes {
		p := public(t, node)
		p.post(addPath, `{"by":-2}`, nil).IsProblem(422, "bank.counter.negative", "none").Is(422, members{
			"title": "Negative", "detail": "only 1 left", "total": 1, "version": 1, "result.status": "rejected", "result.version": 1,
			"result.error.code": "bank.counter.negative", "result.error.extensions.total": 1, "result.error.violations": []any{},
		})
		p.post("/bank/counter/c/open", one, nil).IsProblem(409, "wow.aggregate.exists", "none").Is(409, members{"result.status": "rejected"})
		p.post("/bank/counter/d/bump", one, nil).IsProblem(404, "wow.aggregate.not-found", "none").Is(404, members{"result.status": "rejected"})
		for _, fault := range []string{rig.PanicInDecide, rig.PanicInApply, rig.PlainError} {
			p.post(addPath, `{"by":1,"fault":"`+fault+`"}`, header{"Wow-Request-Id": "r"}).
				IsProblem(500, "wow.command.failed", "none").Is(500, members{"result.status": "failed"})
		}
	}
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestFullNodeAnswersBusy(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) { config.Limits.Commands = 1 })
	b.Hold("slow")
	b.public.post(addPath, `{"by":1,"tag":"slow"}`, header{"Wow-Wait": "accepted", "Wow-Wait-Timeout": "1m"}).Is(202, nil)
	b.AwaitDecision("slow")
	for _, accept := range []string{"application/json", "text/event-stream"} {
		b.public.post(addPath, one, header{"Accept": accept}).IsProblem(429, "wow.command.busy", "same-request").Is(429, members{"result.status": "failed"})
	}
	b.public.get(statePath, nil).IsProblem(429, "wow.query.busy", "new-request")
	assert.Zero(t, b.Stored(b.Store))
}

func TestCommandThatOutlastsItsWaitTimesOutAtAccepted(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	b.Hold("slow")
	for p, h := range map[port]header{b.public: nil, b.internal: webtest.Call("c1", "")} {
		p.post(addPath, `{"by":1,"tag":"slow"}`, h.With("Wow-Wait-Timeout", "20ms")).IsProblem(504, "wow.wait.timeout", "same-request").
			Is(504, members{"result.status": "failed", "result.hop.stage": "accepted"})
	}
}

func TestStoresTroubleIsShownWithoutItsWords(t *testing.T) {
	t.Parallel()
	for method, code := range map[string]string{"Load": "wow.storage.unavailable", "Append": "wow.command.unknown"} {
		b := startBank(t, nil)
		b.Nodes[0].Store.Intercept(func(_ context.Context, called string, call func() error) error {
			if called == method {
				return errors.New("postgres://secret@127.0.0.1")
			}
			return call()
		})
		b.public.post(addPath, one, nil).IsProblem(503, code, "same-request").Is(503, members{"result.status": "failed"})
	}
}

func TestNodeThatIsNotReadyAnswersClosing(t *testing.T) {
	t.Parallel()
	catalog, err := aggregate.NewCatalog([]domain.Definition{rig.New(t).Aggregate(rig.NewCounter("bank"), "")})
	require.NoError(t, err)
	server := httptest.NewServer(gateway.New(gateway.Config{Catalog: catalog, Ready: func() bool { return false }}).Public())
	defer server.Close()
	p := port{t, server.URL}
	for _, reply := range []webtest.Reply{p.post(addPath, one, nil), p.get(statePath, nil), p.get("/readyz", nil)} {
		reply.IsProblem(503, "wow.node.closing", "same-request")
	}
	p.get("/healthz", nil).Is(200, nil)
}
