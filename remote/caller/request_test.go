package caller_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// passTo hands a request on to a node's internal port, so that a stand-in can watch real calls.
func passTo(node *rig.Node) http.HandlerFunc {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: node.Addresses().Internal})
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	return proxy.ServeHTTP
}

// sentCall returns the JSON in a request's Wow-Call.
func sentCall(t *testing.T, seen webtest.Seen) string {
	t.Helper()
	text, err := base64.RawURLEncoding.DecodeString(seen.Header.Get("Wow-Call"))
	require.NoError(t, err)
	return string(text)
}

func TestCallGoesOnceOnItsRouteWithItsExpectedVersion(t *testing.T) {
	t.Parallel()
	const id = "x%y z"
	r := rig.New(t)
	target := r.Service("warehouse", 3, nil)
	for range 7 {
		target.Nodes[0].Must(target.Add.To(id, one))
	}
	order := target.Order(id, target.Nodes...)
	watcher := webtest.Serve(t, passTo(order[2]))
	s := startSales(r, 3, warehouse.Bump.To(id, rig.Step{By: 1, Tag: "call"}).Expecting(7), []string{watcher.URL + "/"})

	got := s.trigger()
	require.Nil(t, got.err)
	assert.Equal(t, target.Kind.Ref(id), got.Ref)
	assert.EqualValues(t, 8, got.Version)
	assert.Equal(t, []string{order[0].Name}, r.Deciders("call"))
	assert.Len(t, target.Log(id), 8)

	require.Len(t, watcher.Seen(), 1)
	seen := watcher.Seen()[0]
	assert.Equal(t, "POST /warehouse/counter/x%25y%20z/bump", seen.Method+" "+seen.RequestURI)
	assert.JSONEq(t, `{"by":1,"tag":"call"}`, seen.Text)
	for name, want := range map[string]string{
		"If-Match": `"7"`, "Content-Type": "application/json", "Accept": "application/json, application/problem+json",
		"Wow-Service": "sales", "Wow-Request-Id": got.CommandID, "Wow-Wait-Timeout": "10s", "Wow-Wait": "",
	} {
		assert.Equal(t, want, seen.Header.Get(name), name)
	}
}

func TestCallTakesTheRouteThatItsContractLists(t *testing.T) {
	t.Parallel()
	manifest, err := domain.ParseManifest([]byte(`{"format":1,"contexts":[{"name":"warehouse","aggregates":[{"name":"counter",
		"commands":[{"name":"SetPrice","creation":"none","routes":[{"method":"PUT","path":"/v2/prices/{id}"}]}]}]}]}`))
	require.NoError(t, err)
	setPrice, err := domain.CommandIn[map[string]json.RawMessage](manifest, warehouse.Kind, "SetPrice")
	require.NoError(t, err)

	for name, c := range map[string]struct {
		request    domain.Request
		line, body string
	}{
		"by id":                   {addOne, "POST /warehouse/counter/w/add", `{"by":1}`},
		"named in the body":       {warehouse.Credit.With(rig.Named{Name: "w", Step: one}), "POST /warehouse/counter/credit", `{"name":"w","by":1}`},
		"written into the body":   {warehouse.Credit.To("w", rig.Named{Step: one}), "POST /warehouse/counter/credit", `{"by":1,"name":"w"}`},
		"left to the target":      {warehouse.Open.With(one), "POST /warehouse/counter/open", `{"by":1}`},
		"a peer's, with decimals": {setPrice.To("w", map[string]json.RawMessage{"price": []byte("2.50")}), "PUT /v2/prices/w", `{"price":2.50}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := webtest.Serve(t, webtest.Committed())
			require.Nil(t, startSales(rig.New(t), 1, c.request, []string{target.URL}, rig.Portless).trigger().err)
			require.Len(t, target.Seen(), 1)
			seen := target.Seen()[0]
			assert.Equal(t, c.line, seen.Method+" "+seen.RequestURI)
			assert.Equal(t, c.body, seen.Text)
			assert.NotContains(t, seen.Header, "If-Match")
		})
	}
}

func TestCallThatCannotBeAddressedIsNotSent(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]domain.Request{
		"no id":                  warehouse.Bump.With(one),
		"an id with a slash":     warehouse.Bump.To("a/b", one),
		"a body with another id": warehouse.Credit.To("w", rig.Named{Name: "v"}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := webtest.Serve(t, webtest.Committed())
			s := startSales(rig.New(t), 1, request, []string{target.URL}, rig.Portless)
			failure := s.trigger().err
			requireCode(t, domain.ErrInvalid.Error(), failure)
			assert.True(t, failure.Decided(), "it is a rejection, which a saga can compensate for")
			assert.Empty(t, target.Seen())
		})
	}
}

func TestCallCarriesTheRootsScopeOperatorAndTrace(t *testing.T) {
	t.Parallel()
	trace := domain.Trace{Parent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", State: "a=1", Baggage: "b=2"}
	r := rig.New(t)
	target := r.Service("warehouse", 1, rig.Alone)
	watcher := webtest.Serve(t, passTo(target.Nodes[0]))
	s := startSales(r, 1, addOne, []string{watcher.URL}, rig.Alone, func(config *troupe.Config) {
		config.Service = "sales-service"
		config.Authenticate = func(*http.Request) (auth.Principal, error) {
			return auth.Principal{Tenant: "t1", Operator: "op", Owner: "ann", Space: "eu", Facts: map[string]string{"app_id": "shop", "ip": "here"}}, nil
		}
	})
	root := webtest.Do(t, "POST", "http://"+s.Nodes[0].Addresses().Public+"/sales/counter/s/add", `{"by":1}`,
		webtest.Header{"Traceparent": trace.Parent, "Tracestate": trace.State, "Baggage": trace.Baggage}).Is(200, nil).At("commandId").(string)
	got := s.next()
	require.Nil(t, got.err)

	assert.Equal(t, []string{"sales-service"}, watcher.Values("Wow-Service"))
	assert.JSONEq(t, `{"format":1,"commandId":"`+got.CommandID+`","tenantId":"t1","ownerId":"ann","spaceId":"eu",
		"causation":{"correlationId":"`+root+`","causationId":"sales.counter/t1/s@1","depth":1},
		"operator":{"id":"op","tenantId":"t1","actedElsewhere":false},"wait":null,"facts":{"app_id":"shop"},"actingTenant":"t1"}`, sentCall(t, watcher.Seen()[0]))

	records := r.Records(target.Store, domain.Ref{Kind: target.Kind, Tenant: "t1", ID: "w"})
	require.Len(t, records, 1)
	assert.Equal(t, got.CommandID, records[0].CommandID)
	assert.NotEqual(t, root, got.CommandID)
	origin, err := message.DecodeOrigin(records[0].Origin)
	require.NoError(t, err)
	assert.Equal(t, domain.Origin{
		Owner: "ann", Space: "eu", Operator: &domain.Operator{ID: "op", Tenant: "t1"}, Facts: map[string]string{"app_id": "shop"},
		CorrelationID: root, CausationID: "sales.counter/t1/s@1", Depth: 1, Trace: trace,
	}, origin)
}

func TestRepeatedCallCreatesOneAggregate(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	target := r.Service("warehouse", 3, nil)
	loseAnswer := func(_ http.ResponseWriter, request *http.Request) {
		passTo(target.Nodes[0])(httptest.NewRecorder(), request)
		panic(http.ErrAbortHandler)
	}
	watcher := webtest.Serve(t, loseAnswer, passTo(target.Nodes[1]), passTo(target.Nodes[2]))
	s := startSales(r, 3, warehouse.Open.With(rig.Step{By: 1, Tag: "create"}), []string{watcher.URL})

	requireCode(t, "wow.command.unknown", s.trigger().err)
	retried := s.next()
	for _, node := range s.Nodes {
		node.Crash() // before any progress is saved
	}
	for range 3 {
		s.Start(nil)
	}
	replayed := s.next()

	for _, repeat := range []call{retried, replayed} {
		require.Nil(t, repeat.err)
		assert.True(t, repeat.Duplicate)
		assert.Len(t, target.Log(repeat.Ref.ID), 1)
	}
	ids := watcher.Values("Wow-Request-Id")
	assert.GreaterOrEqual(t, len(ids), 3)
	assert.Equal(t, []string{retried.RequestID}, slices.Compact(ids))
	assert.True(t, strings.HasPrefix(retried.RequestID, "wow:"))
	assert.Len(t, r.Deciders("create"), 1)
	assert.Equal(t, 1, r.Stored(target.Store))
}

func TestFetchedManifestStandsInForContracts(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	target := r.Service("warehouse", 1, rig.Alone)
	manifest, err := discovery.FetchManifest(t.Context(), nil, target.InternalURLs()[0], "sales")
	require.NoError(t, err)
	credit, err := domain.CommandIn[map[string]json.RawMessage](manifest, warehouse.Kind, "credit")
	require.NoError(t, err)
	assert.Equal(t, warehouse.Credit.Contract(), credit.Contract())

	target.Nodes[0].Must(addOne)
	s := startSales(r, 1, credit.To("w", map[string]json.RawMessage{"by": []byte("4")}), target.InternalURLs(), rig.Portless)
	require.Nil(t, s.trigger().err)
	assert.EqualValues(t, 5, target.Nodes[0].Total("w"))

	_, err = discovery.FetchManifest(t.Context(), nil, "http://"+target.Nodes[0].Addresses().Public, "sales")
	require.ErrorIs(t, err, domain.ErrForbidden)
	_, err = discovery.FetchManifest(t.Context(), nil, webtest.Refusing(t), "sales")
	require.ErrorIs(t, err, domain.ErrPeerUnavailable)
}
