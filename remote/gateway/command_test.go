package gateway_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/internal/webtest"
)

func TestResultHasEveryMember(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	start := time.Now().UnixMilli()
	reply := b.public.post(addPath, one, header{"Wow-Request-Id": "r"}).Is(200, nil)
	made := int64(reply.At("signalTime").(float64))
	assert.GreaterOrEqual(t, made, start)
	assert.Equal(t, "application/json", reply.Header.Get("Content-Type"))
	assert.JSONEq(t, fmt.Sprintf(`{"format":1,"commandId":%[1]q,"requestId":"r","correlationId":%[1]q,
		"ref":{"type":{"context":"bank","name":"counter"},"tenantId":"(0)","id":"c"},
		"hop":{"stage":"committed","context":"bank","subscription":null},
		"function":{"kind":"command","context":"bank","processor":"counter","name":"add"},
		"status":"succeeded","version":1,"duplicate":false,"error":null,"results":{},"derived":[],
		"signalTime":%[2]d,"transformedFrom":null,"chainEnded":false,"pending":[]}`, b.Log("c")[0].CommandID, made), reply.Body)
}

func TestPublicPortTakesEachFormOfARequest(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	committed := members{"hop.stage": "committed", "version": 1}
	for name, c := range map[string]struct {
		body   string
		header header
		want   members
	}{
		"no body":             {"", nil, members{"status": "succeeded", "version": nil}},
		"a byte order mark":   {"\uFEFF" + one, nil, committed},
		"the largest body":    {padded(256 << 10), nil, committed},
		"a JSON suffix":       {one, header{"Content-Type": "application/vnd.bank+json; charset=UTF-8"}, committed},
		"a browser's Accept":  {one, header{"Accept": "text/html, application/xml;q=0.9, */*;q=0.8"}, committed},
		"JSON before events":  {one, header{"Accept": "text/event-stream;q=0.5, application/*"}, committed},
		"a service name":      {one, header{"Wow-Service": "not a name"}, committed},
		"a long request id":   {one, header{"Wow-Request-Id": strings.Repeat("é", 256)}, members{"requestId": strings.Repeat("é", 256)}},
		"an ISO timeout":      {one, header{"Wow-Wait-Timeout": "PT30S"}, committed},
		"a timeout too long":  {one, header{"Wow-Wait-Timeout": "999999999m"}, committed},
		"hops in any case":    {one, header{"Wow-Wait": " ACCEPTED>Committed( bank ) "}, committed},
		"the snapshot's hop":  {one, header{"Wow-Wait": "snapshot"}, members{"hop.stage": "handled", "hop.subscription": "wow.snapshot", "function.kind": "snapshot"}},
		"any version":         {one, header{"If-Match": "*"}, committed},
		"the version of none": {one, header{"If-Match": `"0"`}, committed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			webtest.Do(t, "POST", b.public.url+"/bank/counter/"+url.PathEscape(name)+"/add", c.body, c.header).Is(200, c.want)
		})
	}
}

func TestInternalPortServesCalls(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	b.internal.post(addPath, padded(320<<10), webtest.Call("c1", `,"novelty":1`).With("Wow-Novelty", "1")).
		Is(200, members{"commandId": "c1", "requestId": "c1", "correlationId": "root", "version": 1})
	b.internal.post("/bank/counter/credit", `{"name":"c","by":1}`, webtest.Call("c2", "").With("Wow-Request-Id", "wow:2")).
		Is(200, members{"requestId": "wow:2", "ref.id": "c", "version": 2})
	streaming := webtest.Call("c3", "").With("Accept", "text/event-stream").With("Wow-Wait", "accepted")
	b.internal.post(addPath, one, streaming).Is(200, members{"hop.stage": "committed", "version": 3})
	b.internal.get(statePath, streaming).Is(200, members{"state.total": 3})
}

func TestBothPortsSpeakUnencryptedHTTP2(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	for _, url := range []string{b.public.url + "/healthz", b.public.url + "/readyz", b.internal.url + "/healthz", b.internal.url + "/readyz"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		require.NoError(t, err)
		response, err := transport.RoundTrip(request) //nolint:bodyclose // Read does
		require.NoError(t, err)
		assert.Equal(t, 2, response.ProtoMajor)
		webtest.Read(t, response).Is(200, members{"status": "up"})
	}
}

func TestIDsAndTextComeBackExactlyThroughEveryNode(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	text := "\"\\/<>&\x7f\u0085\u2028\uFEFF\uFFFD é😀\\u0000"
	for c := range rune(31) {
		text += string(c + 1)
	}
	body, err := json.Marshal(rig.Step{Text: text})
	require.NoError(t, err)
	for _, id := range []string{"x%y z", "%2F", "a+b?c#d", `"é😀"`, "...", "state", strings.Repeat("c", 256), strings.Repeat("😀", 128)} {
		path := "/bank/counter/" + url.PathEscape(id)
		for i, node := range s.Nodes {
			public(t, node).post(path+"/add", string(body), nil).Is(200, members{"ref.id": id, "version": i + 1})
			public(t, node).get(path+"/state", nil).Is(200, members{"aggregateId": id, "state.text": text})
		}
	}
}

func TestCreateWithoutAnIDMakesOneAggregatePerRequestID(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	create := func(node int, h header) webtest.Reply {
		return public(t, s.Nodes[node]).post("/bank/counter/open", one, h)
	}
	id := create(0, header{"Wow-Request-Id": "r"}).Is(200, members{"duplicate": false}).At("ref.id")
	for node := range s.Nodes {
		create(node, header{"Wow-Request-Id": "r"}).Is(200, members{"duplicate": true, "ref.id": id, "version": 1})
	}
	assert.Len(t, s.Log(id.(string)), 1)
	assert.NotEqual(t, create(0, nil).At("ref.id"), create(0, nil).At("ref.id"))
	assert.Equal(t, 3, s.Stored(s.Store))

	public(t, s.Nodes[0]).post("/bank/counter/open", `{`, nil).Is(400, members{"result.ref.id": nil, "result.version": nil})
	public(t, s.Nodes[0]).post("/bank/counter/bump", one, nil).IsProblem(404, "", "none")
}

func TestRequestIDIsDecidedOncePerAggregate(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	first := header{"Wow-Request-Id": "r"}
	b.public.post(addPath, `{"by":1,"text":"a"}`, first).Is(200, members{"duplicate": false})
	b.public.post(addPath, `{ "text":"a", "by":1 }`, first).Is(200, members{"duplicate": true, "version": 1})
	b.public.post(addPath, `{"by":2,"text":"a"}`, first).IsProblem(409, "wow.command.request-id-reused", "none")
	b.public.post("/bank/counter/c/bump", `{"by":1,"text":"a"}`, first).IsProblem(409, "wow.command.request-id-reused", "none")
	assert.Len(t, b.Log("c"), 1)
	b.public.post("/bank/counter/d/add", one, first).Is(200, members{"duplicate": false})

	rejected := header{"Wow-Request-Id": "too-much"}
	b.public.post(addPath, `{"by":-2}`, rejected).Is(422, members{"result.duplicate": false})
	unnamed := b.public.post(addPath, one, nil).Is(200, nil)
	b.public.post(addPath, `{"by":-2}`, rejected).Is(422, members{"result.duplicate": true, "version": 1, "total": 1})
	b.public.post(addPath, one, header{"Wow-Request-Id": unnamed.At("commandId").(string)}).Is(200, members{"duplicate": true})
}

func TestIfMatchMakesACommandConditional(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	b.public.post(addPath, one, nil).Is(200, nil)
	tag := b.public.get(statePath, nil).Header.Get("Etag")
	for i, condition := range []string{tag, `"2"`, `"3-00ff", "3"`, `*`} {
		b.public.post("/bank/counter/c/bump", one, header{"If-Match": condition}).Is(200, members{"version": i + 2})
	}
	b.public.post(addPath, one, header{"If-Match": tag}).IsProblem(412, "wow.aggregate.version-mismatch", "none").
		Is(412, members{"version": 5, "result.version": 5, "result.status": "rejected"})
	assert.Len(t, b.Log("c"), 5)
}

func TestAcceptedIsAnsweredBeforeTheCommit(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	release := b.Hold("slow")
	b.public.post(addPath, `{"by":1,"tag":"slow"}`, header{"Wow-Wait": "accepted", "Wow-Wait-Timeout": "1m"}).
		Is(202, members{"hop.stage": "accepted", "status": "succeeded", "version": nil})
	assert.Empty(t, b.Log("c"))
	release()
	b.Await("the commit", func() bool { return len(b.Log("c")) == 1 })
}

func TestPermitsLimitWhatAServiceMayCall(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) {
		config.Permits = auth.Permits{"short": {"add"}, "full": {"bank.counter.bump"}, "wild": {"b*p", "bank.*.add"}, "other": {"shop.*"}}
	})
	b.public.post(addPath, one, nil).Is(200, nil)
	for service, want := range map[string][2]int{"short": {200, 403}, "full": {403, 200}, "wild": {200, 200}, "other": {403, 403}, "unlisted": {200, 200}} {
		for i, command := range []string{"add", "bump"} {
			reply := b.internal.post("/bank/counter/c/"+command, one, webtest.Call(service+command, "").With("Wow-Service", service))
			assert.Equal(t, want[i], reply.Status, "%s calls %s", service, command)
		}
	}
	assert.Len(t, auth.Permits{"no name": {"a[b", "", "wow.*"}}.Check(), 4)
	assert.Len(t, auth.Permits{"sales": {}, "*": nil}.Check(), 2)
}

func TestManifestIsServedToServicesAndOnRequestToAll(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) { config.PublishManifest = true })
	served := b.internal.get("/wow/manifest", webtest.Call("c1", "")).Is(200, members{"format": 1, "service.name": "bank"})
	assert.Equal(t, served.Body, b.public.get("/wow/manifest", nil).Body)
	b.public.post("/wow/manifest", "", nil).IsProblem(405, "", "none")
}

func TestOpenAPIDocumentIsServedWhereTheManifestIs(t *testing.T) {
	t.Parallel()
	private, published := startBank(t, nil), startBank(t, func(config *troupe.Config) { config.PublishManifest = true })
	private.public.get("/wow/openapi.json", nil).IsProblem(404, "", "none")
	served := private.internal.get("/wow/openapi.json", webtest.Call("c1", "")).Is(200, members{"openapi": "3.1.0", "info.title": "bank"})
	assert.Equal(t, served.Body, published.public.get("/wow/openapi.json", nil).Body)
}
