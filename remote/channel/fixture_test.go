package channel_test

import (
	"context"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

const (
	slots   = 4
	grace   = 2 * time.Second
	ample   = rig.Patience // a time that no passing test uses up
	service = "bank"
	storeID = "store-1"
)

// fixture starts peers and channels, and stops them when the test ends.
type fixture struct {
	*rig.Rig
	config channel.Config // of the channels and peers to come
	pipes  pipes          // nil on real sockets
}

// onSockets returns a fixture on loopback, for a parallel test.
func onSockets(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	return newFixture(t, nil)
}

// inBubble runs a parallel test on pipes and a fake clock, where instants are exact.
func inBubble(t *testing.T, test func(*fixture)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newFixture(t, pipes{})) })
}

func newFixture(t *testing.T, network pipes) *fixture {
	t.Helper()
	r := rig.New(t)
	logger := r.Logger("sender")
	t.Cleanup(func() { assert.Empty(t, r.Logs("actor panicked")) })
	return &fixture{Rig: r, pipes: network, config: channel.Config{
		System: actor.NewSystem(logger), Logger: logger, Service: service, Cluster: storeID,
		Slots: slots, Grace: grace, ConnectTimeout: ample,
	}}
}

func (f *fixture) listen(address string) net.Listener {
	if f.pipes != nil {
		return f.pipes.listen()
	}
	listener, err := new(net.ListenConfig).Listen(f.T.Context(), "tcp", address)
	require.NoError(f.T, err)
	f.T.Cleanup(func() { _ = listener.Close() })
	return listener
}

const anyPort = "127.0.0.1:0"

// vacantAddress returns one where nothing listens. A connection that stays open
// on its port keeps the kernel from giving that to anyone else.
func (f *fixture) vacantAddress() string {
	listener := f.listen(anyPort)
	near, err := new(net.Dialer).DialContext(f.T.Context(), "tcp", listener.Addr().String())
	require.NoError(f.T, err)
	far, err := listener.Accept()
	require.NoError(f.T, err)
	require.NoError(f.T, listener.Close())
	f.T.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return listener.Addr().String()
}

// dial returns a channel, of which every slot must be free once it is closed.
func (f *fixture) dial(address string) partition.Channel {
	dialer, err := channel.NewDialer(f.config)
	require.NoError(f.T, err)
	if f.pipes != nil {
		dialer.DialThrough(f.pipes.dial)
	}
	c, all := dialer.Dial(address), f.config.Slots
	f.T.Cleanup(func() {
		c.Close(ended())
		assert.Equal(f.T, all, channel.FreeSlots(c), "free slots at the end")
	})
	return c
}

func (f *fixture) reserve(c partition.Channel, count int) (held []partition.Stream) {
	for range count {
		stream, err := c.Reserve(f.Within(ample))
		require.NoError(f.T, err)
		held = append(held, stream)
		f.T.Cleanup(stream.Release)
	}
	return held
}

// pending waits for the end of a forward.
type pending func() (message.Outcome, error)

// send reserves a slot and forwards on it, in the background.
func (f *fixture) send(c partition.Channel, cmd *message.Command, timeLeft time.Duration) pending {
	ctx, deadline := f.T.Context(), time.Now().Add(timeLeft)
	return background(func() (message.Outcome, error) {
		stream, err := c.Reserve(ctx)
		if err != nil {
			return message.Outcome{}, err
		}
		return stream.Forward(ctx, cmd, deadline)
	})
}

func (f *fixture) requireVersion(version int64, forward pending) {
	f.T.Helper()
	outcome, err := forward()
	require.NoError(f.T, err)
	require.Equal(f.T, message.Outcome{Version: version}, outcome)
}

func (f *fixture) requireSent(forward pending) {
	f.T.Helper()
	_, err := forward()
	require.Error(f.T, err)
	require.NotErrorIs(f.T, err, partition.ErrUnsent)
}

func (f *fixture) requireUnsent(forward pending) {
	f.T.Helper()
	_, err := forward()
	require.ErrorIs(f.T, err, partition.ErrUnsent)
}

// roundTrip requires that the channel carries a new command, and that this is
// the next one to reach the peer.
func (f *fixture) roundTrip(c partition.Channel, p *peer) {
	f.T.Helper()
	forward := f.send(c, command("probe"), ample)
	p.expect("probe").answer(77)
	f.requireVersion(77, forward)
}

func (f *fixture) awaitLostConnection() {
	f.T.Helper()
	f.Await("the channel to lose its connection", func() bool { return len(f.Logs("lost its connection")) > 0 })
}

func command(id string) *message.Command {
	return &message.Command{
		Ref:  domain.Kind{Context: service, Name: "counter"}.Ref("c"),
		Name: "add", ID: id, RequestID: id, Body: []byte(`{"by":1}`),
	}
}

// bulky returns a command whose body has the given size.
func bulky(id string, size int) *message.Command {
	cmd := command(id)
	cmd.Body = []byte(`{"":"` + strings.Repeat("x", size-len(`{"":""}`)) + `"}`)
	return cmd
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// returning runs f in the background. The channel is closed when it has returned.
func returning(f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return done
}

// background runs f, and returns a function that waits for its results. It waits
// on a channel, since a bubble's clock stands still for a mutex.
func background[T any](f func() (T, error)) func() (T, error) {
	var value T
	var err error
	done := returning(func() { value, err = f() })
	return func() (T, error) {
		<-done
		return value, err
	}
}
