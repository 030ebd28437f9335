package troupe_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/saga"
)

// statusOf makes one request with no body, and returns 0 if no answer comes.
func statusOf(t *testing.T, secure *tls.Config, method, url string, header http.Header) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	request.Header, request.Host = header, header.Get("Host")
	response, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: secure, DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestForwardsCallsAndSignalsAllPassUnderMutualTLS(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	authority := r.Authority()
	secure := func(config *troupe.Config) {
		config.InternalTLS, config.GossipKeys = authority.Issue("troupe.invalid"), [][]byte{make([]byte, 32)}
		config.InternalTLS.ServerName = "troupe.invalid"
	}
	bank := r.Service("bank", 1, func(config *troupe.Config) {
		secure(config)
		rig.WithIdleSaga(config)
	})
	shop := r.Service("shop", 2, func(config *troupe.Config) {
		secure(config)
		config.Timeouts.CallConnect = rig.Patience
		config.Peers = map[string][]string{"bank": {"https://" + bank.Nodes[0].Address}}
		config.Sagas = []*saga.Saga{saga.New("shop", "pay", saga.Calls(bank.Add),
			saga.On(rig.NewCounter("shop").Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
				_, err := run.Call(ctx, bank.Add.To("till", rig.Step{By: step.By}))
				return err
			}))}
	})

	// Only a signal from the bank can tell the entry node of the last hop.
	id, order := shop.Roles()
	_, err := order[1].Send(r.Within(rig.Patience),
		shop.Tagged(id, "sale").WaitFor(domain.Handled("shop", "pay"), domain.Committed("bank"), domain.Handled("bank", "audit")))
	require.NoError(t, err)
	shop.RequireDecidedBy("sale", order[0])
	assert.EqualValues(t, 1, bank.Nodes[0].Total("till"))
}

func TestAResolverTakesCallsOutOfInternalTLSOnlyOnATrustedNetwork(t *testing.T) {
	t.Parallel()
	for _, trusted := range []bool{false, true} {
		r := rig.New(t)
		bank := r.Service("bank", 1, nil)
		plain, err := discovery.Static(map[string][]string{"bank": bank.InternalURLs()})
		require.NoError(t, err)
		answers := make(chan error, 1)
		shop := r.Service("shop", 1, func(config *troupe.Config) {
			config.InternalTLS, config.Resolver, config.TrustedNetwork = r.Authority().Issue("troupe.invalid"), plain, trusted
			config.Timeouts.CallConnect, config.Subscriptions.Attempts = rig.Patience, 1
			config.Sagas = []*saga.Saga{saga.New("shop", "pay", saga.Calls(bank.Add),
				saga.On(rig.NewCounter("shop").Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
					_, err := run.Call(ctx, bank.Add.To("till", step))
					answers <- err
					return err
				}))}
		})

		shop.Nodes[0].Must(shop.Add.To("sale", rig.Step{By: 1}))

		if err := rig.Receive(t, answers, "the call's answer"); trusted {
			require.NoError(t, err)
			assert.Len(t, bank.Log("till"), 1)
		} else {
			require.ErrorIs(t, err, domain.ErrPeerUnavailable)
			assert.Empty(t, bank.Log("till"))
			assert.Len(t, r.Logs("would bypass InternalTLS"), 1)
		}
	}
}

func TestInternalPortLetsInOnlyCertificatesOfItsAuthority(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	authority := r.Authority()
	node := r.Service("bank", 1, func(config *troupe.Config) {
		config.InternalTLS = authority.Issue("127.0.0.1")
		config.InternalTLS.ClientAuth = tls.NoClientCert
	}).Nodes[0]
	url := "https://" + node.Address + "/healthz"
	foreign := r.Authority().Issue("127.0.0.1")
	stranger := authority.Trust()
	stranger.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &foreign.Certificates[0], nil }

	assert.Equal(t, 200, statusOf(t, authority.Issue("shop.invalid"), "GET", url, http.Header{"Host": {"bank.invalid"}}))
	assert.Zero(t, statusOf(t, authority.Trust(), "GET", url, nil))
	assert.Zero(t, statusOf(t, stranger, "GET", url, nil))
	assert.NotEqual(t, 200, statusOf(t, nil, "GET", strings.Replace(url, "https", "http", 1), nil))
}

func TestNodeForwardsNothingToAPeerOfAnotherAuthority(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	s := r.Service("bank", 2, func(config *troupe.Config) { config.InternalTLS = r.Authority().Issue("127.0.0.1") })
	id, order := s.Roles()
	order[1].Must(s.Tagged(id, "a"))
	s.RequireDecidedBy("a", order[1])
	s.Await("a warning that names the cause", func() bool { return len(s.Logs("level=WARN", "cannot be reached", "unknown authority")) > 0 })
}

func TestClientReachesThePublicPortOverTLS(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	authority := r.Authority()
	s := r.Service("bank", 1, func(config *troupe.Config) {
		config.TLS = authority.Issue("127.0.0.1")
		config.Authenticate = func(r *http.Request) (auth.Principal, error) {
			assert.NotNil(t, r.TLS)
			assert.Equal(t, 2, r.ProtoMajor)
			return auth.Principal{}, nil
		}
	})
	c, err := client.New(client.Config{URLs: []string{"https://" + s.Nodes[0].Addresses().Public}, TLS: authority.Trust()})
	require.NoError(t, err)
	defer c.Close()
	_, err = c.Send(t.Context(), s.Tagged("c", "a"))
	require.NoError(t, err)
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestWebPagesCannotDriveAPort(t *testing.T) {
	t.Parallel()
	authority := rig.New(t).Authority()
	rebound, crossSite := http.Header{"Host": {"page.invalid"}}, http.Header{"Sec-Fetch-Site": {"cross-site"}}
	anyone := func(*http.Request) (auth.Principal, error) { return auth.Principal{}, nil }
	const command, signals = "/bank/counter/c/add", "/wow/internal/signals"
	for name, c := range map[string]struct {
		configure     func(*troupe.Config)
		scheme, path  string
		checksTheHost bool
	}{
		"public":                    {nil, "http", command, true},
		"public under TLS":          {func(c *troupe.Config) { c.TLS = authority.Issue("127.0.0.1") }, "https", command, true},
		"public with Authenticate":  {func(c *troupe.Config) { c.Authenticate = anyone }, "http", command, false},
		"public and Open":           {func(c *troupe.Config) { c.Open = true }, "http", command, false},
		"internal":                  {nil, "http", signals, true},
		"internal and trusted":      {func(c *troupe.Config) { c.TrustedNetwork = true }, "http", signals, true},
		"internal under mutual TLS": {func(c *troupe.Config) { c.InternalTLS = authority.Issue("127.0.0.1") }, "https", signals, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			at := rig.New(t).Service("bank", 1, c.configure).Nodes[0].Addresses()
			url := c.scheme + "://" + map[string]string{command: at.Public, signals: at.Internal}[c.path] + c.path
			refused := func(header http.Header) bool {
				status := statusOf(t, authority.Issue("browser.invalid"), "POST", url, header)
				require.NotZero(t, status)
				return status == http.StatusForbidden
			}
			assert.False(t, refused(nil))
			assert.True(t, refused(crossSite))
			assert.Equal(t, c.checksTheHost, refused(rebound))
		})
	}
}

func TestPublicPortDoesNotServeTheChannel(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, nil)
	status, _, err := s.Nodes[0].Post(t.Context(), wire.PathChannel, "", http.Header{"Troupe-Cluster": {s.Store.Info().ID}})
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, status)
}
