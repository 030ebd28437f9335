package channel_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/remote/channel"
)

var hanging = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })

func TestChannelConnectsOnceBeforeAnyForwardAndRunsNoCommandForThat(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		c.awaitUps(1)
		<-time.After(10 * f.config.ConnectTimeout) // an idle connection is kept
		c.roundTrip(p)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestForwardToADeadAddressIsUnsentAndTheFailureIsNotRemembered(t *testing.T) {
	f := onSockets(t)
	f.config.Slots, f.config.MaxForwards = 1, 1
	address := f.vacantAddress()
	c := f.dial(address)
	c.send(command("a"), time.Hour).requireFate(router.Unsent)

	p := f.peerOn(f.listen(address))
	c.awaitUps(1)
	c.roundTrip(p)
}

func TestConnectEndsByItselfIfThePeerNeverShakesHands(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = 300 * time.Millisecond
	mute := f.listen(anyPort) // the kernel accepts, and nobody reads
	f.dial(mute.Addr().String()).send(command("a"), time.Hour).requireFate(router.Unsent)
}

func TestConnectTakesItsTimeoutAtMostIfTheStreamIsNeverAccepted(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.ConnectTimeout = 5 * time.Second
		p, start := f.serve(f.listen(anyPort), hanging), time.Now()
		f.dial(p.address).send(command("a"), time.Hour).requireFate(router.Unsent)
		f.awaitNoSocket(p)
		assert.Equal(f.T, f.config.ConnectTimeout, time.Since(start))
	})
}

func TestConnectToAFrozenPeerEndsAfterTheSilence(t *testing.T) {
	t.Parallel()
	for name, secure := range map[string]*tls.Config{"plain": nil, "TLS": {}} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(f *fixture) {
				f.config.Silence, f.config.TLS = 2*time.Second, secure
				listener, start := f.listen(anyPort), time.Now()
				go func() { // as the kernel does for a stopped process
					conn, _ := listener.Accept()
					_, _ = io.Copy(io.Discard, conn)
				}()
				f.dial(listener.Addr().String()).send(command("a"), time.Hour).requireFate(router.Unsent)
				assert.Equal(f.T, f.config.Silence, time.Since(start))
			})
		})
	}
}

func TestRestartedPeerIsReachedOverAFreshConnectionAndNothingIsSentAgain(t *testing.T) {
	f := onSockets(t)
	f.config.Slots = 1
	address := f.vacantAddress()
	old := f.peerOn(f.listen(address))
	c := f.dial(address)
	lost := c.send(command("lost"), ample)
	late := old.expect("lost")
	require.NoError(t, old.server.Close())
	lost.requireFate(router.Unanswered)

	restarted := f.peerOn(f.listen(address))
	c.awaitUps(2)
	late.answer(1) // an owner finishes what it has started, with nobody to tell
	c.roundTrip(restarted)
	assert.EqualValues(t, 1, restarted.opened.Load())
}

func TestStrangerIsRefusedTheChannelAndWarnsOnce(t *testing.T) {
	t.Parallel()
	for name, stranger := range map[string]struct{ service, cluster, status, challenge string }{
		"no service":      {"", storeID, "status=401", "Wow-Service"},
		"another service": {"shop", storeID, "status=403", ""},
		"another store":   {service, "store-2", "status=403", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := onSockets(t)
			p := f.peer()
			front := f.serve(f.listen(anyPort), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				p.ServeHTTP(w, r)
				assert.Equal(t, stranger.challenge, w.Header().Get("WWW-Authenticate"))
			}))
			f.config.Service, f.config.Cluster = stranger.service, stranger.cluster
			c := f.dial(front.address)
			c.send(command("a"), ample).requireFate(router.Unsent)
			f.Await("more tries", func() bool { return c.downs.Load() >= 3 })
			assert.Len(t, f.Logs("level=WARN", "refused the channel", stranger.status), 1)
			c.abort()
			f.awaitNoSocket(front)
			assert.Empty(t, p.arrivals)
		})
	}
}

func TestBadSettingsAreAllRefusedAtConstruction(t *testing.T) {
	t.Parallel()
	_, err := channel.NewDialer(channel.Config{Grace: -time.Second})
	for _, setting := range []string{"slot", "grace", "connect timeout"} {
		require.ErrorContains(t, err, setting)
	}
	_, err = channel.NewDialer(channel.Config{Slots: 1, ConnectTimeout: time.Second})
	require.NoError(t, err, "a grace of zero is allowed")
}
