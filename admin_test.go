package troupe_test

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/auth"
)

func withAdmin(t *testing.T, config troupe.Admin) (*rig.Service, troupe.Addresses) {
	t.Helper()
	config.Address = ":0"
	s := rig.New(t).Service("bank", 1, func(c *troupe.Config) { c.Admin, c.Telemetry.Prometheus = config, true })
	return s, s.Nodes[0].Addresses()
}

// askAdmin sends "METHOD /path", with headers as pairs of name and value. It checks the challenge of a 401.
func askAdmin(t *testing.T, address, line, body string, header ...string) (status int, answer string) {
	t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+address+target, strings.NewReader(body))
	require.NoError(t, err)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := (&http.Transport{}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if response.StatusCode == http.StatusUnauthorized {
		require.Equal(t, "Bearer", response.Header.Get("WWW-Authenticate"), line)
	}
	return response.StatusCode, string(text)
}

func requireAdminStatus(t *testing.T, want int, address, line string, header ...string) {
	t.Helper()
	status, answer := askAdmin(t, address, line, `{"all":true}`, header...)
	require.Equal(t, want, status, "%s %q: %s", line, header, answer)
}

func TestAdminPortBeyondLoopbackNeedsCredentialsOrAStatement(t *testing.T) {
	const beyond = "0.0.0.0:0"
	anyone := func(*http.Request) (auth.Principal, error) { return auth.Principal{}, nil }
	for _, c := range []struct {
		admin troupe.Admin
		fault string
	}{
		{troupe.Admin{Address: beyond}, "Admin.Address: 0.0.0.0:0 is beyond loopback"},
		{troupe.Admin{Address: beyond, Token: "hunter2"}, "Admin.Token: needs at least 16"},
		{troupe.Admin{Address: ":0", Token: " \n"}, "Admin.Token: is blank"},
		{troupe.Admin{Address: ":0", Token: "hunter2", Authenticate: anyone}, "Admin.Token: cannot be set beside"},
		{troupe.Admin{Address: ":0", TLS: &tls.Config{}}, "Admin.TLS: has no certificate"},
		{troupe.Admin{Address: "8081"}, "Admin.Address"},
		{troupe.Admin{Address: beyond, Token: strings.Repeat("hunter2", 3)}, ""},
		{troupe.Admin{Address: beyond, Authenticate: anyone}, ""},
		{troupe.Admin{Address: beyond, Open: true}, ""},
	} {
		// The other fault keeps each from listening. Statements about other ports do not count.
		_, err := troupe.Start(t.Context(), troupe.Config{Admin: c.admin, SnapshotInterval: -1, Open: true, TrustedNetwork: true})
		require.ErrorContains(t, err, c.fault)
		require.Equal(t, c.fault != "", strings.Contains(err.Error(), "Admin"), err)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAdminAPIIsOnlyOnItsOwnPortAndKeepsOutWebPages(t *testing.T) {
	require.Empty(t, rig.New(t).Service("bank", 1, nil).Nodes[0].Addresses().Admin)
	_, at := withAdmin(t, troupe.Admin{})
	require.True(t, strings.HasPrefix(at.Admin, "127.0.0.1:"))
	requireAdminStatus(t, http.StatusNotFound, at.Public, "GET /api/service")
	requireAdminStatus(t, http.StatusNotFound, at.Public, "GET /wow/admin/stats")
	requireAdminStatus(t, http.StatusNotFound, at.Admin, "GET /")
	for _, line := range []string{"GET /api/service", "POST /api/parked/skip", "GET /metrics"} {
		requireAdminStatus(t, http.StatusOK, at.Admin, line, "Origin", "http://"+at.Admin)
		requireAdminStatus(t, http.StatusForbidden, at.Admin, line, "Origin", "http://other.example")
		requireAdminStatus(t, http.StatusForbidden, at.Admin, line, "Host", "rebound.example")
	}
}

func TestAdminTokenGuardsAllButTheConsole(t *testing.T) {
	console := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	_, at := withAdmin(t, troupe.Admin{Token: "sesame\r\n", Console: console})
	for _, line := range []string{"GET /api/service", "POST /api/parked/skip", "GET /metrics"} {
		for _, wrong := range []string{"", "Bearer", "Bearer sesam", "Basic sesame"} {
			requireAdminStatus(t, http.StatusUnauthorized, at.Admin, line, "Authorization", wrong)
		}
		requireAdminStatus(t, http.StatusOK, at.Admin, line, "Authorization", "bearer sesame", "Host", "ops.example")
	}
	requireAdminStatus(t, http.StatusUnauthorized, at.Admin, "GET /api/backup")
	requireAdminStatus(t, http.StatusForbidden, at.Admin, "GET /api/backup", "Authorization", "Bearer sesame", "Sec-Fetch-Site", "cross-site")
	requireAdminStatus(t, http.StatusTeapot, at.Admin, "GET /app.js", "Sec-Fetch-Site", "cross-site")
	requireAdminStatus(t, http.StatusNotFound, at.Admin, "GET /api/nothing")
}

func TestAdminLetsInOnlyThePrivilegedAndLogsTheirNames(t *testing.T) {
	s, at := withAdmin(t, troupe.Admin{Authenticate: func(r *http.Request) (auth.Principal, error) {
		name := r.Header.Get("User")
		if name == "" {
			return auth.Principal{Privileged: true}, errors.New("a secret in an error")
		}
		return auth.Principal{Operator: name, Privileged: name == "ann"}, nil
	}})
	status, answer := askAdmin(t, at.Admin, "GET /api/service", "")
	require.Equal(t, http.StatusUnauthorized, status)
	require.NotContains(t, answer, "secret")
	requireAdminStatus(t, http.StatusForbidden, at.Admin, "POST /api/parked/skip", "User", "bob")
	requireAdminStatus(t, http.StatusOK, at.Admin, "POST /api/parked/skip", "User", "ann")
	require.Len(t, s.Logs("an operator acted"), 1)
	require.Len(t, s.Logs("action=skip", "operator=ann", "all=true"), 1)
}

func TestAdminServesTLSAndAsksPeersUnderMutualTLS(t *testing.T) {
	r := rig.New(t)
	operators, nodes := r.Authority(), r.Authority()
	s := r.Service("bank", 2, func(c *troupe.Config) {
		c.InternalTLS, c.Admin = nodes.Issue("127.0.0.1"), troupe.Admin{Address: ":0", Token: "sesame", TLS: operators.Issue("127.0.0.1")}
	})
	connect := func(options admin.Options) *admin.Client {
		c, err := admin.NewClient("https://"+s.Nodes[0].Addresses().Admin, options)
		require.NoError(t, err)
		t.Cleanup(c.Close)
		return c
	}
	_, err := connect(admin.Options{Token: "sesame", TLS: nodes.Trust()}).Stats(t.Context())
	require.ErrorContains(t, err, "certificate")
	_, err = connect(admin.Options{TLS: operators.Trust()}).Stats(t.Context())
	require.ErrorIs(t, err, domain.ErrUnauthenticated)
	c := connect(admin.Options{Token: "sesame\n", TLS: operators.Trust()})
	require.Eventually(t, func() bool { // a handshake on a busy machine may outlast the wait for a peer
		stats, err := c.Stats(t.Context())
		return err == nil && len(stats.Nodes) == 2 && stats.Nodes[0].Unreachable+stats.Nodes[1].Unreachable == ""
	}, rig.Patience, time.Millisecond)
}

func TestAdminNamesWhatIsWrongWithARequest(t *testing.T) {
	s, at := withAdmin(t, troupe.Admin{})
	const counter, ref = "GET /api/aggregates/bank/counter/a", `{"type":{"context":"bank","name":"counter"},"id":"a"}`
	for _, c := range [][3]string{
		{"GET /api/parked?limit=1001", "", "1 to 1000 items"},
		{"GET /api/parked?limit=ten", "", "must be a whole number"},
		{"GET /api/parked?subscripton=a", "", "no parameter"},
		{"GET /api/parked?code=a&code=b", "", "is repeated"},
		{"GET /api/parked?subscription=bank/typo", "", "no subscription"},
		{"GET /api/parked?aggregate=counter", "", "no kind of aggregate"},
		{"GET /api/timers?after=%00", "", "next of the page before"},
		{"GET /api/aggregates/bank/typo/a", "", "it has bank/counter"},
		{counter + "%00", "", "the aggregate id contains"},
		{counter + "?tenant=%FF", "", "the tenant id is not valid UTF-8"},
		{counter + "/history?after=-1", "", "next of the page before"},
		{counter + "/caused", "", "one of requestId"},
		{counter + "/caused?version=1&requestId=r", "", "one of requestId"},
		{counter + "/caused?requestId=%00", "", "no control character"},
		{"GET /api/caused?correlationId=c&since=yesterday", "", "must be a time"},
		{"GET /api/parked/skip", "", "takes POST"},
		{"POST /api/parked/skip", "", "no selection"},
		{"POST /api/parked/skip", "\uFEFF{}\r\n", "either refs or all"},
		{"POST /api/parked/skip", `{"all":true,"cod":"x"}`, "cod"},
		{"POST /api/parked/skip?code=x", `{"all":true}`, "no parameter"},
		{"POST /api/parked/skip", `{"refs":[` + strings.Repeat(ref+",", 1000) + ref + `]}`, "at most 1000 refs"},
		{"POST /api/projections/bank/typo/rebuild", "", "it has none"},
	} {
		status, answer := askAdmin(t, at.Admin, c[0], c[1])
		require.Equal(t, 4, status/100, c[0])
		require.Contains(t, answer, c[2], c[0])
	}
	require.Empty(t, s.Logs("action=skip"))

	_, answer := askAdmin(t, at.Admin, "GET /api/parked", "")
	require.JSONEq(t, `{"items":[]}`, answer)
}
