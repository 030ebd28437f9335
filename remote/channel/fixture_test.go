package channel_test

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	core "github.com/troupe/troupe/internal/core/channel"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

const (
	slots   = 512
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
		Slots: slots, MaxForwards: 1024, MaxBytes: 1 << 30, Grace: grace, ConnectTimeout: ample,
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

// sender is a real channel, for which the test stands in for the router.
type sender struct {
	partition.Channel
	f      *fixture
	lastID uint64
	// ups and downs count the reports of each kind.
	ups, downs atomic.Int32
	closed     chan struct{}
}

// dial returns a channel that has begun to connect.
func (f *fixture) dial(address string) *sender {
	dialer, err := channel.NewDialer(f.config)
	require.NoError(f.T, err)
	if f.pipes != nil {
		dialer.DialThrough(f.pipes.dial)
	}
	s := &sender{f: f, closed: make(chan struct{})}
	s.Channel = dialer.Dial(address, s.take)
	f.T.Cleanup(s.abort)
	return s
}

func (s *sender) take(report router.Report) {
	defer s.f.Change(nil)
	if report.Up {
		s.ups.Add(1)
	}
	if report.Down != nil {
		s.downs.Add(1)
	}
	for _, forward := range report.Ended {
		forward.Done()
	}
	if report.Closed {
		close(s.closed)
	}
}

// abort closes the channel, and gives it no time for replies.
func (s *sender) abort() {
	s.f.T.Helper()
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	s.Close(ended)
	rig.Receive(s.f.T, s.closed, "the channel to close")
}

func (s *sender) awaitUps(count int32) {
	s.f.T.Helper()
	s.f.Await("the channel to connect", func() bool { return s.ups.Load() == count })
}

// pending is a forward that a channel was given.
type pending struct {
	router.Forward
	t     testing.TB
	ended chan struct{}
}

func (s *sender) send(cmd *message.Command, timeLeft time.Duration) *pending {
	s.lastID++
	cmd.Deadline = time.Now().Add(timeLeft)
	line, err := core.EncodeForward(nil, s.lastID, cmd)
	require.NoError(s.f.T, err)
	p := &pending{t: s.f.T, ended: make(chan struct{})}
	p.Forward = router.Forward{ID: s.lastID, Command: cmd, Line: line, Budget: timeLeft, Done: func() { close(p.ended) }}
	s.Send([]*router.Forward{&p.Forward})
	return p
}

func (p *pending) fate() router.Fate {
	p.t.Helper()
	rig.Receive(p.t, p.ended, "a forward to end")
	return p.Fate
}

func (p *pending) requireFate(fate router.Fate) {
	p.t.Helper()
	require.Equal(p.t, fate, p.fate())
}

func (p *pending) requireVersion(version int64) {
	p.t.Helper()
	p.requireFate(router.Answered)
	require.Equal(p.t, message.Outcome{Result: domain.Result{Version: version}}, p.Outcome)
}

// roundTrip requires that the channel carries a new command, and that this is the next one to reach the peer.
func (s *sender) roundTrip(p *peer) {
	s.f.T.Helper()
	forward := s.send(command("probe"), ample)
	p.expect("probe").answer(77)
	forward.requireVersion(77)
}

func command(id string) *message.Command {
	return &message.Command{
		Ref:  domain.Kind{Context: service, Name: "counter"}.Ref("c"),
		Name: "add", ID: id, RequestID: id, Body: []byte(`{"by":1}`),
	}
}

// bulky returns a command with the largest body that a client may send.
func bulky(id string) *message.Command {
	cmd := command(id)
	cmd.Body = []byte(`{"":"` + strings.Repeat("x", message.MaxBody-len(`{"":""}`)) + `"}`)
	return cmd
}

func largeState() *message.Outcome {
	return &message.Outcome{State: &message.State{Value: bulky("").Body}}
}
