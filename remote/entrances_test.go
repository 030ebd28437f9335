// Package remote_test checks what holds for all ways into a node, and between nodes, alike.
package remote_test

import (
	"encoding/base64"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson/jsontest"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/caller"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/internal/webtest"
	"github.com/troupe/troupe/remote/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newClient(t *testing.T, url string) *client.Client {
	t.Helper()
	c, err := client.New(client.Config{URLs: []string{url}})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestBadBodyIsRefusedWithItsCauseAndStoresNothing(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 2, nil)
	for _, n := range s.Nodes { // one owns the aggregate, and the other forwards
		public, internal := "http://"+n.Addresses().Public, "http://"+n.Addresses().Internal
		c := newClient(t, public)
		for _, bad := range jsontest.Spoil(`{"by":1}`, "by") {
			for url, header := range map[string]webtest.Header{public: nil, internal: webtest.Call("call", "")} {
				reply := webtest.Do(t, http.MethodPost, url+"/bank/counter/c/add", bad.Text, header.With("Wow-Request-Id", "r"))
				assert.Contains(t, reply.IsProblem(400, "wow.command.malformed", "none").At("detail"), bad.Cause, bad.Name)
			}
			request := s.Add.To("c", rig.Step{}).WithJSON([]byte(bad.Text)).WithRequestID("r")
			_, byCall := n.Send(t.Context(), request)
			_, byClient := c.Send(t.Context(), request)
			_, named := n.Send(t.Context(), s.Credit.To("c", rig.Named{}).WithJSON([]byte(bad.Text)))
			for _, err := range []error{byCall, byClient, named} {
				require.ErrorIs(t, err, domain.ErrMalformed, bad.Name)
				require.ErrorContains(t, err, bad.Cause, bad.Name)
			}
		}
		type measure struct{ By float64 }
		_, err := n.Send(t.Context(), domain.NewCommand[measure](s.Kind, "add").To("c", measure{math.NaN()}))
		require.ErrorIs(t, err, domain.ErrMalformed)
		require.ErrorContains(t, err, "NaN")
	}
	assert.Zero(t, s.Stored(s.Store))
}

func TestCommandThatWouldBeChangedIsRefusedAndStoresNothing(t *testing.T) {
	t.Parallel()
	kind := domain.Kind{Context: "near", Name: "alarm"}
	raise := domain.NewCommand[values](kind, "raise", domain.MayCreate)
	alarms := domain.NewAggregate(kind, domain.Handle(raise, func(_ int, c values) (domain.Events, error) {
		return nil, domain.ErrRefused.Withf("%s", c.Bytes)
	}))
	s := rig.New(t).Service("near", 2, func(config *troupe.Config) { config.Aggregates = append(config.Aggregates, near.aggregate, alarms) })
	for _, n := range s.Nodes {
		for body, cause := range map[string]string{
			`{"double":[null]}`: "cannot be null", `{"double":[9007199254740993]}`: "would round",
		} {
			reply := webtest.Do(t, http.MethodPost, "http://"+n.Addresses().Public+"/near/keeper/k/keep", body, nil)
			assert.Contains(t, reply.IsProblem(400, "wow.command.malformed", "none").At("detail"), cause)
		}
		_, err := n.Send(t.Context(), s.Credit.To("c", rig.Named{}).WithJSON([]byte(`{"name":7}`)))
		require.ErrorContains(t, err, "is no string")
		_, err = n.Send(t.Context(), raise.To("a", values{Bytes: []byte{0}}).WithRequestID("r"))
		require.ErrorIs(t, err, domain.ErrFailed, "no other service could read that rejection")
	}
	assert.Zero(t, s.Stored(s.Store))
}

func TestBadSignalOrCallIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, rig.Alone)
	post := func(path, body, call string) webtest.Reply {
		header := webtest.Header{"Wow-Service": "sales", "Wow-Call": base64.RawURLEncoding.EncodeToString([]byte(call))}
		return webtest.Do(t, http.MethodPost, s.InternalURLs()[0]+path, body, header)
	}
	signal := `{"format":1,"waitId":"w","result":` + webtest.Result("succeeded", "committed", "null") + "}"
	const call = `{"format":1,"commandId":"c","tenantId":"t","causation":{"correlationId":"c","depth":1}}`
	for _, bad := range jsontest.Spoil(signal, "version") {
		if bad.Name == "array" {
			bad.Cause = "wrong type" // it is a batch, of what is no signal
		}
		assert.Contains(t, post(wire.PathSignals, bad.Text, call).Is(400, nil).At("detail"), bad.Cause, bad.Name)
	}
	for _, bad := range jsontest.Spoil(call, "depth") {
		assert.Contains(t, post("/bank/counter/c/add", `{"by":1}`, bad.Text).Is(400, nil).At("detail"), bad.Cause, bad.Name)
	}
	assert.Zero(t, s.Stored(s.Store))

	post(wire.PathSignals, signal, call).Is(204, nil)
	post("/bank/counter/c/add", `{"by":1}`, call).Is(200, nil)
}

func TestBadAnswerDecidesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	warehouse := rig.NewCounter("warehouse")
	rejection := `{"status":422,"code":"a.b.c","result":` + webtest.Result("rejected", "committed", `{"code":"a.b.c"}`) + "}"
	for status, good := range map[int]string{200: webtest.Result("succeeded", "committed", "null"), 422: rejection} {
		for _, bad := range jsontest.Spoil(good, map[int]string{200: "version", 422: "status"}[status]) {
			resolver, err := discovery.Static(map[string][]string{"warehouse": {webtest.Serve(t, webtest.Answer(status, bad.Text)).URL}})
			require.NoError(t, err)
			c := caller.New(caller.Config{Service: "sales", Resolver: resolver, Timeout: rig.Patience, ConnectTimeout: rig.Patience})
			failure := c.Call(t.Context(), warehouse.Add.Contract(), &message.Command{Ref: warehouse.Kind.Ref("w"), ID: "c", RequestID: "r"}).Err
			c.Close()
			require.NotNil(t, failure, bad.Name)
			assert.False(t, failure.Decided(), bad.Name)
			if status == 200 || strings.HasPrefix(bad.Text, "{") { // any other is taken for a proxy's page
				assert.Contains(t, failure.Message, bad.Cause, bad.Name)
			}
		}
	}
}

func TestClientTakesNoBadAnswerForAnOutcomeOrAState(t *testing.T) {
	t.Parallel()
	warehouse := rig.NewCounter("warehouse")
	result := webtest.Result("succeeded", "committed", "null")
	for _, bad := range jsontest.Spoil(strings.Replace(result, `"version":8`, `"version":7`, 1), "version") {
		service := webtest.Serve(t, webtest.Answer(200, bad.Text), webtest.Answer(200, result))
		got, err := newClient(t, service.URL).Send(t.Context(), warehouse.Add.To("w", rig.Step{}))
		require.NoError(t, err, bad.Name)
		assert.EqualValues(t, 8, got.Version, "%s: the repeat's answer counts", bad.Name)
	}
	for _, bad := range jsontest.Spoil(`{"version":1,"state":{"total":1}}`, "total") {
		_, err := client.State[rig.Count](t.Context(), newClient(t, webtest.Serve(t, webtest.Answer(200, bad.Text)).URL), warehouse.Kind.Ref("w"))
		switch bad.Cause {
		case `\u0000`, "nested deeper": // a state is whatever its service made
			require.NoError(t, err, bad.Name)
		case "not a JSON object":
			require.Error(t, err, bad.Name)
		default:
			require.ErrorContains(t, err, bad.Cause, bad.Name)
		}
	}
}

func TestBadManifestIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for _, bad := range jsontest.Spoil(`{"format":1}`, "format") {
		url := strings.Replace(webtest.Serve(t, webtest.Answer(200, bad.Text)).URL, "//", "//ann:secret@", 1)
		_, err := discovery.FetchManifest(t.Context(), nil, url, "sales")
		require.ErrorContains(t, err, bad.Cause, bad.Name)
	}
	_, err := discovery.FetchManifest(t.Context(), nil, strings.Replace(webtest.Refusing(t), "//", "//ann:secret@", 1), "sales")
	require.ErrorIs(t, err, domain.ErrPeerUnavailable)
	assert.NotContains(t, err.Error(), "secret")
}

func TestRefusalThatQuotesANULCanBeRead(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, rig.Alone)
	reply := webtest.Do(t, http.MethodPost, "http://"+s.Nodes[0].Addresses().Public+"/bank/counter/a%00/add", "{}", nil)
	require.ErrorIs(t, wire.ReadAnswer(reply.Status, reply.Header, []byte(reply.Body)).Err, domain.ErrMalformed)
	assert.True(t, strings.HasSuffix(reply.Body, "}\n"), "it ends its line")
}
