package channel_test

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

var hanging = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })

func connecting(ctx context.Context, c partition.Channel) <-chan error {
	result := make(chan error, 1)
	go func() { result <- c.Connect(ctx) }()
	return result
}

func TestCallersShareOneConnectionAndNeedNoSlotForIt(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	var callers errgroup.Group
	for range 16 {
		callers.Go(func() error { return c.Connect(t.Context()) })
	}
	require.NoError(t, callers.Wait())
	f.roundTrip(c, p)

	f.reserve(c, slots)
	require.NoError(t, c.Connect(ended()), "it has nothing to wait for")
	assert.EqualValues(t, 1, p.opened.Load())
	assert.Empty(t, p.arrivals)
}

func TestRefusedConnectIsUnsentAndNotRemembered(t *testing.T) {
	f := onSockets(t)
	address := f.vacantAddress()
	c := f.dial(address)
	require.ErrorIs(t, c.Connect(context.Background()), partition.ErrUnsent)

	p := f.peerOn(f.listen(address))
	require.NoError(t, c.Connect(context.Background()))
	f.roundTrip(c, p)
}

func TestConnectEndsByItselfIfThePeerNeverShakesHands(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = 300 * time.Millisecond
	mute := f.listen(anyPort) // the kernel accepts, and nobody reads
	result := connecting(context.Background(), f.dial(mute.Addr().String()))
	require.ErrorIs(t, rig.Receive(t, result, "the connect to end"), partition.ErrUnsent)
}

func TestConnectTakesItsTimeoutAtMostIfTheStreamIsNeverAccepted(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.serve(f.listen(anyPort), hanging)
		start := time.Now()
		require.ErrorIs(f.T, f.dial(p.address).Connect(context.Background()), partition.ErrUnsent)
		assert.Equal(f.T, f.config.ConnectTimeout, time.Since(start))
		f.awaitNoSocket(p)
	})
}

func TestConnectToAFrozenPeerEndsAfterTheSilence(t *testing.T) {
	t.Parallel()
	for name, secure := range map[string]*tls.Config{"plain": nil, "TLS": {}} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(f *fixture) {
				f.config.Silence, f.config.TLS = 2*time.Second, secure
				listener := f.listen(anyPort)
				go func() { // as the kernel does for a stopped process
					conn, _ := listener.Accept()
					_, _ = io.Copy(io.Discard, conn)
				}()
				start := time.Now()
				require.ErrorIs(f.T, f.dial(listener.Addr().String()).Connect(context.Background()), partition.ErrUnsent)
				assert.Equal(f.T, f.config.Silence, time.Since(start))
			})
		})
	}
}

func TestOpeningOutlivesTheCallerThatStartedIt(t *testing.T) {
	inBubble(t, func(f *fixture) {
		listener := f.listen(anyPort) // not served yet
		c := f.dial(listener.Addr().String())
		ctx, cancel := context.WithCancel(f.T.Context())
		starter := connecting(ctx, c)
		synctest.Wait()
		waiter := connecting(f.T.Context(), c)
		cancel()
		synctest.Wait()
		require.Len(f.T, starter, 1)
		require.ErrorIs(f.T, <-starter, partition.ErrUnsent)
		require.Empty(f.T, waiter, "the channel is not usable yet")

		p := f.peerOn(listener)
		require.NoError(f.T, <-waiter)
		f.roundTrip(c, p)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestRestartedPeerIsReachedOverAFreshConnection(t *testing.T) {
	f := onSockets(t)
	address := f.vacantAddress()
	old := f.peerOn(f.listen(address))
	c := f.dial(address)
	lost := f.send(c, command("lost"), ample)
	late := old.expect("lost")
	require.NoError(t, old.server.Close())
	f.requireSent(lost)

	restarted := f.peerOn(f.listen(address))
	f.roundTrip(c, restarted)
	late.answer(1)
	assert.Equal(t, slots, channel.FreeSlots(c))
	f.roundTrip(c, restarted)
	assert.EqualValues(t, 1, restarted.opened.Load())
}

func TestLateVerdictOnAnOldConnectionSparesTheNewOne(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = cloggers + 1
		p := f.fakePeer()
		c := f.dial(p.address)
		p.connect(c)
		written := f.clog(c)
		f.requireUnsent(f.send(c, command("withdrawn"), time.Second)) // which puts the connection on notice
		p.cut()
		f.requireSent(written)

		stream := p.connect(c)
		forward := f.send(c, command("fresh"), 2*ample)
		id := stream.read().ID
		<-time.After(f.config.ConnectTimeout)
		synctest.Wait()
		stream.write(`{"id":%d,"status":"done","version":1}`, id)
		f.requireVersion(1, forward)
		assert.EqualValues(f.T, 2, p.opened.Load())
	})
}

func TestStrangerIsRefusedTheChannel(t *testing.T) {
	t.Parallel()
	for name, stranger := range map[string]struct{ service, cluster, status string }{
		"no service":      {"", storeID, "status=401"},
		"another service": {"shop", storeID, "status=403"},
		"another store":   {service, "store-2", "status=403"},
	} {
		t.Run(name, func(t *testing.T) {
			f := onSockets(t)
			p := f.peer()
			f.config.Service, f.config.Cluster = stranger.service, stranger.cluster
			c := f.dial(p.address)
			f.requireUnsent(f.send(c, command("a"), ample))
			f.requireUnsent(f.send(c, command("b"), ample))
			assert.Len(t, f.Logs("level=WARN", "refused the channel", stranger.status), 1)
			f.awaitNoSocket(p.port)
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
