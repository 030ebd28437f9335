package gateway_test

import (
	"cmp"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/internal/webtest"
)

// refusal is a request that must be turned away. By default it posts a valid body to addPath.
type refusal struct {
	method, path, body string
	header             header
	status             int
	code               string
	// result is the status of the problem's result, if it has one.
	result any
	// challenge is the WWW-Authenticate header, which only a 401 has.
	challenge string
}

const (
	badRequest = "wow.request.malformed"
	badCommand = "wow.command.malformed"
	badWait    = "wow.wait.invalid"
	forbidden  = "wow.auth.forbidden"
)

// assertRefused sends the requests once its caller has returned, and expects an empty store.
func assertRefused(t *testing.T, s *rig.Service, p port, refusals map[string]refusal) {
	t.Helper()
	for name, c := range refusals {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			answer := webtest.Do(t, cmp.Or(c.method, "POST"), p.url+cmp.Or(c.path, addPath), cmp.Or(c.body, one), c.header).
				IsProblem(c.status, c.code, "none").Is(c.status, members{"result.status": c.result})
			assert.Equal(t, c.challenge, answer.Header.Get("WWW-Authenticate"))
			assert.Zero(t, s.Stored(s.Store))
			assert.Empty(t, s.Deciders(""))
		})
	}
}

// padded returns a valid body of exactly the given size.
func padded(size int) string { return one + strings.Repeat(" ", size-len(one)) }

func TestPublicPortRefusesWhatIsNotForEndUsers(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	call := webtest.Call("c1", "")
	assertRefused(t, b.Service, b.public, map[string]refusal{
		"a call":                     {header: call, status: 403, code: forbidden},
		"a call with no service":     {header: call.With("Wow-Service", webtest.Absent), status: 403, code: forbidden},
		"an undecodable call":        {header: header{"Wow-Call": "?"}, status: 403, code: forbidden},
		"a call with a scope":        {header: call.With("Wow-Scope", `tenant="t"`), status: 403, code: forbidden},
		"a scope":                    {header: header{"Wow-Scope": `tenant="t"`}, status: 403, code: forbidden},
		"an unknown command":         {path: "/bank/counter/c/nope", status: 404},
		"an unknown aggregate":       {path: "/bank/nope/c/add", status: 404},
		"an internal command":        {path: "/bank/counter/credit", body: `{"name":"c"}`, status: 404},
		"signals":                    {path: "/wow/internal/signals", header: header{"Wow-Service": "bank"}, status: 404},
		"the channel":                {path: "/wow/internal/channel", header: header{"Wow-Service": "bank"}, status: 404},
		"the manifest":               {method: "GET", path: "/wow/manifest", status: 404},
		"an unknown header":          {header: header{"Wow-Nope": "1"}, status: 400, code: badRequest},
		"a space":                    {header: header{"Wow-Space": "eu"}, status: 400, code: badRequest},
		"a saga's request id":        {header: header{"Wow-Request-Id": "wow:1"}, status: 400, code: badCommand},
		"a body that is too large":   {body: padded(256<<10 + 1), status: 413},
		"a chunked one that is, too": {body: padded(256<<10 + 1), header: header{"Transfer-Encoding": "chunked"}, status: 413},
	})
}

func TestInternalPortRefusesWhatIsNoProperCall(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) { config.Permits = auth.Permits{"billing": {"bump"}} })
	call := webtest.Call("c1", "")
	saying := func(text string) header {
		return call.With("Wow-Call", base64.RawURLEncoding.EncodeToString([]byte(text)))
	}
	const unhandled = "wow.command.unhandled"
	assertRefused(t, b.Service, b.internal, map[string]refusal{
		"no call":                  {header: header{"Wow-Service": "sales"}, status: 403, code: forbidden},
		"a read with no call":      {method: "GET", path: statePath, header: header{"Wow-Service": "sales"}, status: 403, code: forbidden},
		"a manifest with no call":  {method: "GET", path: "/wow/manifest", header: header{"Wow-Service": "sales"}, status: 403, code: forbidden},
		"no service":               {header: call.With("Wow-Service", webtest.Absent), status: 403, code: forbidden},
		"an invalid service":       {header: call.With("Wow-Service", "-sales"), status: 403, code: forbidden},
		"too long a service":       {header: call.With("Wow-Service", strings.Repeat("s", 254)), status: 403, code: forbidden},
		"an undecodable call":      {header: call.With("Wow-Call", "?"), status: 400, code: badCommand},
		"another format":           {header: saying(`{"format":2,"commandId":"c","tenantId":"t","causation":{"correlationId":"c"}}`), status: 400, code: badCommand},
		"no causation":             {header: saying(`{"format":1,"commandId":"c","tenantId":"t"}`), status: 400, code: badCommand},
		"an invalid tenant":        {header: saying(`{"format":1,"commandId":"c","tenantId":"a/b","causation":{"correlationId":"c"}}`), status: 400, code: badCommand, result: "rejected"},
		"a scope beside the call":  {header: call.With("Wow-Scope", `tenant="t"`), status: 400, code: badCommand},
		"no permit":                {header: call.With("Wow-Service", "billing"), status: 403, code: "wow.call.command-forbidden"},
		"an unknown command":       {path: "/bank/counter/c/nope", header: call, status: 400, code: unhandled, result: "rejected"},
		"an unknown aggregate":     {path: "/bank/nope/c/add", header: call, status: 400, code: unhandled, result: "rejected"},
		"a body that is too large": {body: padded(320<<10 + 1), header: call, status: 413},
		"a body with no name":      {path: "/bank/counter/credit", header: call, status: 400, code: badCommand, result: "rejected"},
		"a body with a blank name": {path: "/bank/counter/credit", body: `{"name":" "}`, header: call, status: 400, code: badCommand, result: "rejected"},
		"a named body, by id":      {path: "/bank/counter/c/credit", body: `{"name":"c"}`, header: call, status: 400, code: unhandled, result: "rejected"},
	})
}

func TestBothPortsRefuseMalformedRequests(t *testing.T) {
	t.Parallel()
	refusals := map[string]refusal{
		"an unknown context":    {path: "/nope/counter/c/add", status: 404},
		"too short a path":      {path: "/bank/counter", status: 404},
		"too long a path":       {path: addPath + "/more", status: 404},
		"a read of no kind":     {method: "GET", path: "/bank/nope/c/state", status: 404},
		"a lifecycle command":   {method: "DELETE", path: "/bank/counter/c", status: 404},
		"a command by GET":      {method: "GET", status: 405},
		"a read by POST":        {path: statePath, status: 405},
		"a query string":        {path: addPath + "?a=1", status: 400, code: badRequest},
		"a semicolon":           {path: "/bank/counter/c;a=1/add", status: 400, code: badRequest},
		"a repeated header":     {header: header{"Wow-Request-Id": "a\na"}, status: 400, code: badRequest},
		"a body of text":        {header: header{"Content-Type": "text/plain"}, status: 415},
		"a body of no type":     {header: header{"Content-Type": webtest.Absent}, status: 415},
		"a body in Latin-1":     {header: header{"Content-Type": "application/json; charset=latin1"}, status: 415},
		"accepting only HTML":   {header: header{"Accept": "text/html"}, status: 406},
		"accepting but JSON":    {header: header{"Accept": "application/json;q=0, */*"}, status: 406},
		"a long request line":   {path: "/bank/counter/" + strings.Repeat("c", 4096) + "/add", status: 414},
		"large headers":         {header: header{"Cookie": strings.Repeat("c", 32<<10)}, status: 431},
		"an unknown property":   {body: `{"nope":1}`, status: 400, code: badCommand, result: "rejected"},
		"an empty id":           {path: "/bank/counter//add", status: 400, code: badCommand},
		"a blank request id":    {header: header{"Wow-Request-Id": ""}, status: 400, code: badCommand},
		"too long a request id": {header: header{"Wow-Request-Id": strings.Repeat("r", 257)}, status: 400, code: badCommand},
		"any version, creating": {path: "/bank/counter/c/open", header: header{"If-Match": "*"}, status: 412, code: "wow.aggregate.version-mismatch"},
	}
	for _, tag := range []string{`W/"3"`, `"03"`, `"3", "4"`, "\"3\"\n\"4\"", `3`, `"-1"`, `"3-xyz"`, `*, "3"`, `"9223372036854775808"`} {
		refusals["If-Match "+tag] = refusal{header: header{"If-Match": tag}, status: 400, code: badRequest}
	}
	for _, timeout := range []string{"0s", "0ms", "10", "1h", "1.5s", "1234567890ms", "-1s", "PT0S", "-PT1S", "PT0.0001S", ""} {
		refusals["the timeout "+timeout] = refusal{header: header{"Wow-Wait-Timeout": timeout}, status: 400, code: badWait}
	}
	for _, id := range []string{
		"%20", "%20c", "c%20", "%2E", "%2E%2E", "(none)", "a%2Fb", "a%3Bb", "a%5Cb", "a%00b", "a%0Ab", "a%C2%85b", "%FF",
		strings.Repeat("c", 257), strings.Repeat("%E2%82%AC", 171), strings.Repeat("%F0%9F%98%80", 129),
	} {
		refusals["the id "+id[:min(len(id), 12)]] = refusal{path: "/bank/counter/" + id + "/add", status: 400, code: badCommand, result: "rejected"}
	}

	b := startBank(t, nil)
	assertRefused(t, b.Service, b.public, refusals)
	for name, c := range refusals {
		for name, value := range webtest.Call("c1", "") {
			c.header = c.header.With(name, value)
		}
		refusals[name] = c
	}
	assertRefused(t, b.Service, b.internal, refusals)
}

func TestWaitThatCannotBeReachedRunsNothing(t *testing.T) {
	t.Parallel()
	refusals := map[string]refusal{}
	for _, chain := range []string{
		"", "nope", "committed >", "handled", "handled()", "committed(a/b)", "handled(a b)", "queryable", "queryable(bank)",
		"committed > accepted", "committed > committed", "committed(elsewhere)", "handled(nobody)", strings.Repeat(" ", 4096) + "> committed",
	} {
		refusals[strings.TrimSpace(chain)] = refusal{header: header{"Wow-Wait": chain}, status: 400, code: badWait}
	}
	refusals["as events"] = refusal{header: header{"Wow-Wait": "handled(nobody)", "Accept": "text/event-stream"}, status: 400, code: badWait}
	b := startBank(t, nil)
	assertRefused(t, b.Service, b.public, refusals)
}

func TestInvalidJSONIsRefusedThroughEveryNode(t *testing.T) {
	t.Parallel()
	refusals := map[string]refusal{}
	for _, body := range []string{
		`{"by":1.0.1}`, `{"by":+1}`, `{"by":01}`, `{"by":NaN}`, `{"by":1.5}`, `{"by":"1"}`, `{"by":9223372036854775808}`,
		`{"text":"a\c"}`, "{\"text\":\"a\nb\"}", "{\"text\":\"\xff\"}", `{"text":"\ud800"}`, `{"text":"a\u0000"}`, `{"\u0000":1}`,
		`{"by":1,"by":1}`, `{"by":1,"b\u0079":1}`, `{"BY":1}`, `{"by":1,}`, `{"by":1}{}`, `{"by":1`, `[]`, `null`, `1`, ` `,
		`{"text":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`, strings.Repeat(`{"a":`, 11000),
	} {
		refusals[body[:min(len(body), 30)]] = refusal{body: body, header: header{"Wow-Request-Id": "r"}, status: 400, code: badCommand, result: "rejected"}
	}
	s := rig.New(t).Service("bank", 3, nil)
	for _, node := range s.Nodes {
		assertRefused(t, s, public(t, node), refusals)
		assert.Contains(t, public(t, node).post(addPath, `{"nope":1}`, nil).At("detail"), "nope")
	}
}

func TestLoopbackPortsKeepWebPagesOut(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	for p, base := range map[port]header{b.public: nil, b.internal: webtest.Call("c1", "")} {
		assertRefused(t, b.Service, p, map[string]refusal{
			"a rebound name":      {header: base.With("Host", "shop.example"), status: 403, code: forbidden},
			"a lookalike name":    {header: base.With("Host", "localhost.example:80"), status: 403, code: forbidden},
			"a rebound read":      {method: "GET", path: statePath, header: base.With("Host", "shop.example"), status: 403, code: forbidden},
			"another origin":      {header: base.With("Origin", "https://shop.example"), status: 403, code: forbidden},
			"a sandboxed page":    {header: base.With("Origin", "null"), status: 403, code: forbidden},
			"another site":        {header: base.With("Sec-Fetch-Site", "cross-site"), status: 403, code: forbidden},
			"another local port":  {header: base.With("Sec-Fetch-Site", "same-site"), status: 403, code: forbidden},
			"another site's read": {method: "GET", path: statePath, header: base.With("Sec-Fetch-Site", "cross-site"), status: 403, code: forbidden},
		})
	}
}

func TestLoopbackPortAnswersToItsOwnNamesAndOrigin(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	for _, h := range []header{{"Host": "LocalHost:80"}, {"Host": "[::1]:80"}, {"Origin": b.public.url}, {"Sec-Fetch-Site": "same-origin"}} {
		b.public.post(addPath, one, h).Is(200, nil)
	}
}
