package gateway_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/internal/webtest"
)

const batchPath, jsonLines = "/wow/batch", "application/jsonl"

// line is a command of a batch, and the answer that it must get. By default it posts a valid body to addPath.
type line struct {
	path, body string
	header     header
	status     int
	want       members
}

func (l line) String() string {
	headers, _ := json.Marshal(l.header.With("Wow-Wait-Timeout", "30s"))
	return fmt.Sprintf(`{"path":%q,"headers":%s,"body":%s}`+"\n", cmp.Or(l.path, addPath), headers, cmp.Or(l.body, one))
}

// batch sends the lines together, and asserts that each gets its answer, once.
func (p port) batch(h header, lines ...line) {
	p.t.Helper()
	var body strings.Builder
	for _, l := range lines {
		body.WriteString(l.String())
	}
	reply := p.post(batchPath, body.String(), h.With("Content-Type", jsonLines))
	require.Equal(p.t, 200, reply.Status, reply.Body)
	require.Equal(p.t, jsonLines, reply.Header.Get("Content-Type"))
	answered := map[int]bool{}
	for answer := range strings.Lines(reply.Body) {
		i := int(webtest.At(p.t, answer, "line").(float64)) - 1
		require.False(p.t, answered[i], answer)
		answered[i] = true
		members{"status": lines[i].status}.In(p.t, answer)
		lines[i].want.In(p.t, answer)
	}
	require.Len(p.t, answered, len(lines))
}

func withBatches(config *troupe.Config) { config.PublicBatches = true }

func TestBatchesAreOfferedOnlyWhereNoRuleForAPathIsExpected(t *testing.T) {
	t.Parallel()
	open := func(config *troupe.Config) { config.Open = true }
	for name, c := range map[string]struct {
		configure          func(*troupe.Config)
		header             header
		mounted, byDefault bool
	}{
		"on loopback":       {byDefault: true},
		"in another server": {mounted: true},
		"with Authenticate": {configure: withUsers, header: as("ann")},
		"when open":         {configure: open},
		"Forwarded":         {header: header{"Forwarded": "for=192.0.2.1"}},
		"X-Forwarded-For":   {header: header{"x-forwarded-for": "192.0.2.1"}},
		"X-Forwarded-Proto": {header: header{"X-Forwarded-Proto": ""}},
		"X-Real-Ip":         {header: header{"X-Real-IP": "192.0.2.1"}},
		"Via":               {header: header{"Via": "1.1 edge"}},
	} {
		for _, switchedOn := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", switched on: ", switchedOn), func(t *testing.T) {
				t.Parallel()
				b := startBank(t, func(config *troupe.Config) {
					if config.PublicBatches = switchedOn; c.configure != nil {
						c.configure(config)
					}
				})
				p := b.public
				if c.mounted {
					server := httptest.NewServer(http.StripPrefix("/api", b.Nodes[0].Handler()))
					defer server.Close()
					p.url = server.URL + "/api"
				}
				offer := p.post(addPath, one, c.header.With("Troupe-Batch", "1")).Is(200, nil).Header.Get("Troupe-Batch")
				if c.byDefault || switchedOn {
					assert.Equal(t, "1", offer)
					p.batch(c.header, line{status: 200, want: members{"body.version": 2}})
					return
				}
				assert.Empty(t, offer)
				p.post(batchPath, line{}.String(), c.header.With("Content-Type", jsonLines)).IsProblem(404, "", "none")
				assert.Equal(t, 1, b.Stored(b.Store))
			})
		}
	}
}

func TestHTTP10CountsAsASignOfAProxy(t *testing.T) {
	t.Parallel()
	b, body := startBank(t, nil), line{}.String()
	for version, status := range map[string]int{"1.0": 404, "1.1": 200} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", b.Nodes[0].Addresses().Public)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = fmt.Fprintf(conn, "POST %s HTTP/%s\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s", batchPath, version, jsonLines, len(body), body)
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // Read does
		require.NoError(t, err)
		assert.Equal(t, status, webtest.Read(t, response).Status, version)
	}
}

func TestEachLineGetsTheAnswerOfItsOwnRequest(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	b.public.post("/bank/counter/old/add", one, header{"Wow-Request-Id": "r"}).Is(200, nil)
	for range 2 { // the second batch reuses the first one's buffers
		b.public.batch(nil,
			line{path: "/bank/counter/a%20b/add", status: 200, want: members{"body.ref.id": "a b", "body.duplicate": false}},
			line{path: "/bank/counter/old/add", header: header{"idempotency-key": "r"}, status: 200, want: members{"body.duplicate": true}},
			line{path: "/bank/counter/old/add", header: header{"If-Match": `"7"`}, status: 412},
			line{path: "/bank/counter/old/add", header: header{"If-None-Match": "*"}, status: 412},
			line{body: `{"by":-1}`, status: 422, want: members{"body.code": "bank.counter.negative"}},
			line{body: `{"by":1,"by":2}`, status: 400, want: members{"body.code": badCommand}},
			line{path: "/bank/counter/p/add", body: `{"fault":"` + rig.PanicInDecide + `"}`, status: 500},
			line{header: header{"Wow-Scope": `tenant="t"`}, status: 403},
			line{header: header{"Wow-Call": webtest.Call("c1", "")["Wow-Call"]}, status: 403},
			line{path: "/bank/counter/credit", body: `{"name":"c"}`, status: 404},
			line{path: "/bank/counter/old/state", status: 404},
			line{path: batchPath, status: 404},
			line{path: addPath + "?a=1", status: 400},
			line{path: "/bank/counter/c;d/add", status: 400},
			line{path: "/bank/counter/c%2Fd/add", status: 400},
			line{path: "/bank/counter/%zz/add", status: 400},
			line{path: "/" + strings.Repeat("a", 4096), status: 414},
		)
	}
	assert.EqualValues(t, 2, b.Nodes[0].Total("a b"))
	assert.EqualValues(t, 1, b.Nodes[0].Total("old"))
}

func TestASlowLineHoldsUpNoOtherAnswer(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	release := b.Hold("slow")
	other := b.IDs(1, func(id string) bool { return b.Partition(id) != b.Partition("c") })[0]
	body := line{body: `{"by":1,"tag":"slow"}`}.String() + line{path: "/bank/counter/" + other + "/add"}.String()
	response := webtest.Open(t, "POST", b.public.url+batchPath, body, header{"Content-Type": jsonLines})
	defer response.Body.Close()
	answers := bufio.NewScanner(response.Body)
	require.True(t, answers.Scan())
	members{"line": 2, "status": 200}.In(t, answers.Text())
	release()
	require.True(t, answers.Scan())
	members{"line": 1, "status": 200}.In(t, answers.Text())
	assert.False(t, answers.Scan())
}

func TestAuthenticateAndRulesApplyToEachLine(t *testing.T) {
	t.Parallel()
	kind := rig.NewCounter("bank").Kind
	nothing := func(rig.Count, rig.Step) (domain.Events, error) { return nil, nil }
	b := startBank(t, func(config *troupe.Config) {
		withBatches(config)
		withUsers(config)
		users := config.Authenticate
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			if strings.Contains(r.URL.Path, "/vault/") {
				return auth.Principal{}, domain.ErrForbidden.Withf("not the vault")
			}
			return users(r)
		}
		config.Aggregates = []domain.Definition{domain.NewAggregate(kind,
			domain.Handle(domain.NewCommand[rig.Step](kind, "add", domain.MayCreate), nothing),
			domain.Handle(domain.NewCommand[rig.Step](kind, "audit", domain.MayCreate, domain.Allow(domain.Roles("staff"))), nothing),
		)}
	})
	elsewhere := header{"Wow-Scope": `tenant="t2"`}
	b.public.batch(as("ann"),
		line{status: 200, want: members{"body.ref.tenantId": "t1"}},
		line{path: "/bank/counter/vault/add", status: 403, want: members{"body.detail": "not the vault"}},
		line{path: "/bank/counter/v%61ult/add", status: 403, want: members{"body.detail": "not the vault"}},
		line{path: "/bank/counter/c/audit", status: 403, want: members{"body.code": forbidden}},
		line{header: elsewhere, status: 403},
	)
	b.public.batch(as("root"),
		line{status: 200, want: members{"body.ref.tenantId": "ops"}},
		line{header: elsewhere, status: 200, want: members{"body.ref.tenantId": "t2"}},
	)
	b.public.batch(as("root").With("Wow-Scope", `tenant="t3"`), line{header: elsewhere, status: 200, want: members{"body.ref.tenantId": "t3"}})
	b.public.post(batchPath, line{}.String(), header{"Content-Type": jsonLines}).IsProblem(401, "wow.auth.unauthenticated", "none")
}

func TestPermitsApplyToEachLine(t *testing.T) {
	t.Parallel()
	b := startBank(t, func(config *troupe.Config) { config.Permits = auth.Permits{"sales": {"add"}} })
	call := func(id string) header { return header{"Wow-Call": webtest.Call(id, "")["Wow-Call"]} }
	b.internal.batch(header{"Wow-Service": "sales"},
		line{header: call("c1"), status: 200, want: members{"body.commandId": "c1"}},
		line{path: "/bank/counter/d/open", header: call("c2"), status: 403, want: members{"body.code": domain.ErrCommandForbidden.Withf("").Code}},
		line{status: 403, want: members{"body.code": forbidden}},
		line{path: "/wow/internal/nudge", header: call("c3"), status: 404},
		line{path: "/wow/admin/stats", header: call("c4"), status: 404},
	)
	b.internal.batch(nil, line{header: call("c5"), status: 403, want: members{"body.code": forbidden}})
	assert.Equal(t, 1, b.Stored(b.Store))
}

func TestABatchThatIsRefusedRunsNoLine(t *testing.T) {
	t.Parallel()
	b, good, typed := startBank(t, nil), line{}.String(), header{"Content-Type": jsonLines}
	crowded := typed
	for i := range 64 {
		crowded = crowded.With(fmt.Sprint("X-", i), "1")
	}
	refusals := map[string]refusal{
		"another method":         {method: "PUT", status: 405},
		"another type":           {header: header{"Content-Type": "application/json"}, status: 415},
		"a query":                {path: batchPath + "?a=1", status: 400, code: badRequest},
		"too many headers":       {header: crowded, status: 431},
		"too many lines":         {body: strings.Repeat(good, 257), status: 400, code: badRequest},
		"too many bytes":         {body: good + line{body: padded(256 << 10)}.String(), status: 413},
		"a malformed last line":  {body: good + "{", status: 400, code: badRequest},
		"credentials in a line":  {body: good + line{header: as("root")}.String(), status: 400, code: badRequest},
		"a service in a line":    {body: good + line{header: header{"Wow-Service": "a"}}.String(), status: 400, code: badRequest},
		"a page of another site": {header: typed.With("Sec-Fetch-Site", "cross-site"), status: 403, code: forbidden},
		// A proxy that is told to refuse the route may not know it in these spellings.
		"an escaped slash":  {path: "/wow%2Fbatch", status: 404},
		"an escaped letter": {path: "/wow/b%61tch", status: 404},
	}
	for name, c := range refusals {
		if c.path, c.body = cmp.Or(c.path, batchPath), cmp.Or(c.body, good); c.header == nil {
			c.header = typed
		}
		refusals[name] = c
	}
	assertRefused(t, b.Service, b.public, refusals)
}

func TestLinesCannotShareAHeaderThatIsForOneCommand(t *testing.T) {
	t.Parallel()
	b := startBank(t, nil)
	for _, c := range []struct {
		port        port
		name, value string
	}{
		{b.public, "Wow-Request-Id", "r"},
		{b.public, "Idempotency-Key", "r"},
		{b.public, "If-Match", `"0"`},
		{b.public, "If-None-Match", "*"},
		{b.internal, "Wow-Call", webtest.Call("c1", "")["Wow-Call"]}, // its command id is the default request id
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h := header{"Content-Type": jsonLines, "Wow-Service": "sales", c.name: c.value}
			reply := webtest.Do(t, "POST", c.port.url+batchPath, strings.Repeat(line{}.String(), 2), h).IsProblem(400, badRequest, "none")
			assert.Contains(t, reply.At("detail"), c.name)
			assert.Zero(t, b.Stored(b.Store))
		})
	}
}
