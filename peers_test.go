package troupe_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/remote/client"
)

func TestTLSConfigsMayNameHTTP2(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	authority, protocols := r.Authority(), []string{"h2", "http/1.1"}
	s := r.Service("bank", 2, func(c *troupe.Config) {
		c.InternalTLS, c.Admin = authority.Issue("127.0.0.1"), troupe.Admin{Address: ":0", TLS: authority.Issue("127.0.0.1")}
		c.InternalTLS.NextProtos = protocols
	})
	trust := authority.Trust()
	trust.NextProtos = protocols
	c, err := admin.NewClient("https://"+s.Nodes[0].Addresses().Admin, admin.Options{TLS: trust})
	require.NoError(t, err)
	defer c.Close()
	_, err = c.Service(t.Context())
	require.NoError(t, err)
	require.Eventually(t, func() bool { // a handshake on a busy machine may outlast the wait for a peer
		stats, err := c.Stats(t.Context())
		return err == nil && len(stats.Nodes) == 2 && stats.Nodes[0].Unreachable+stats.Nodes[1].Unreachable == ""
	}, rig.Patience, time.Millisecond)
}

func TestClientsGoThroughTheProxyOfTheEnvironment(t *testing.T) {
	// net/http reads the variables once, so the test needs a process of its own.
	if os.Getenv("TROUPE_TEST_ALONE") == "" {
		t.Parallel()
		alone := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "TROUPE_TEST_ALONE=1")
		output, err := alone.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	r := rig.New(t)
	authority := r.Authority()
	s := r.Service("bank", 1, func(c *troupe.Config) {
		c.TLS, c.Open, c.Admin = authority.Issue("127.0.0.1"), true, troupe.Admin{Address: ":0", Open: true, TLS: authority.Issue("127.0.0.1")}
	})
	// No client takes a proxy to loopback. So they are given the unspecified address, which leads to the same ports.
	at, trust := s.Nodes[0].Addresses(), authority.Trust()
	trust.ServerName = "127.0.0.1"
	urlOf := func(address string) string { return "https://" + strings.Replace(address, "127.0.0.1", "0.0.0.0", 1) }

	var tunnels atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		address := strings.Replace(r.Host, "0.0.0.0", "127.0.0.1", 1)
		if !assert.Contains(t, []string{at.Public, at.Admin}, address) {
			return
		}
		node, err := new(net.Dialer).DialContext(r.Context(), "tcp", address)
		if !assert.NoError(t, err) {
			return
		}
		tunnels.Add(1)
		w.WriteHeader(http.StatusOK)
		caller, buffered, _ := http.NewResponseController(w).Hijack()           // net/http's own writer can
		go func() { _, _ = io.Copy(node, buffered.Reader); _ = node.Close() }() // it may have the first byte already
		_, _ = io.Copy(caller, node)
		_ = caller.Close()
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTPS_PROXY": proxy.URL, "https_proxy": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}

	public, err := client.New(client.Config{URLs: []string{urlOf(at.Public)}, TLS: trust})
	require.NoError(t, err)
	defer public.Close()
	_, err = public.Send(t.Context(), s.Add.To("c", rig.Step{By: 1}))
	require.NoError(t, err)
	assert.Positive(t, tunnels.Swap(0))

	operator, err := admin.NewClient(urlOf(at.Admin), admin.Options{TLS: trust})
	require.NoError(t, err)
	defer operator.Close()
	_, err = operator.Service(t.Context())
	require.NoError(t, err)
	assert.Positive(t, tunnels.Load())
}
