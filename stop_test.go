package troupe_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store"
)

func stopInBackground(n *rig.Node) <-chan error {
	stopped := make(chan error, 1)
	go func() { stopped <- n.Stop(context.Background()) }()
	return stopped
}

func TestStoppingNodeFinishesItsCommandWhileTheNextCandidateTakesOver(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) { config.Timeouts.Drain = rig.Patience })
	id, owner, next, entry := s.ThreeRanks()
	neighbour := s.IDs(1, func(other string) bool { return s.Partition(other) == s.Partition(id) })[0]
	finish := s.HoldInDecide(entry, id, "running")

	stopped := stopInBackground(owner)
	s.Await("the entry node to hear of the leave", func() bool { return len(entry.Members()) == 2 })
	entry.Must(s.Tagged(neighbour, "new"))
	s.RequireDecidedBy("new", next)
	require.Empty(t, stopped, "the drain waits for the command")

	finish() // its answer needs the internal port
	require.NoError(t, rig.Receive(t, stopped, "the stop"))
	s.RequireDecidedBy("running", owner)
	_, err := owner.Send(t.Context(), s.Tagged(id, "closed"))
	require.ErrorIs(t, err, domain.ErrClosing)
	assert.Equal(t, 2, s.Stored(s.Store))
}

func TestStoppingNodeGetsTheRepliesToItsOwnForwards(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) { config.Timeouts.Drain = rig.Patience })
	id, owner, _, entry := s.ThreeRanks()
	finish := s.HoldInDecide(entry, id, "running")
	stopped := stopInBackground(entry)
	s.Await("the owner to hear of the leave", func() bool { return len(owner.Members()) == 2 })
	finish()
	require.NoError(t, rig.Receive(t, stopped, "the stop"))
	s.RequireDecidedBy("running", owner)
	assert.Equal(t, 1, s.Stored(s.Store))
}

func TestStopSavesTheSagasProgress(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, rig.WithIdleSaga)
	progress := func() []store.Cell {
		cells, err := s.Store.Cells(t.Context(), []store.Range{{Prefix: "checkpoint/", Limit: 1024}})
		require.NoError(t, err)
		return cells[0]
	}
	s.Nodes[0].Must(s.Tagged("c", "a").WaitFor(domain.Handled("bank", "audit")))
	before := progress()
	s.Nodes[0].Leave()
	assert.NotEqual(t, before, progress())
}

func TestStuckCommandHoldsUpAStopOnlyForTheDrainTimeout(t *testing.T) {
	t.Parallel()
	const drain = 100 * time.Millisecond
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) { config.Timeouts.Drain = drain })
	id, owner, _, entry := s.ThreeRanks()
	s.Hold("stuck")
	result := s.SendInBackground(entry, s.Tagged(id, "stuck"))
	s.AwaitDecision("stuck")

	start := time.Now()
	require.ErrorIs(t, rig.Receive(t, stopInBackground(owner), "the stop"), context.DeadlineExceeded)
	assert.GreaterOrEqual(t, time.Since(start), drain)
	_, err := result()
	require.ErrorIs(t, err, domain.ErrUnknown)
	s.RequireDecidedBy("stuck", owner)
	assert.Zero(t, s.Stored(s.Store))
}

func TestGracefulStopUnderLoadFailsNoCommandOfAnotherNode(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	_, owner, _, entry := s.ThreeRanks()
	load, enough := context.WithCancel(t.Context())
	var senders []func() (int, error)
	for _, id := range s.RankedFor(2, owner) {
		senders = append(senders, rig.Go(func() (sent int, err error) {
			for ; err == nil && load.Err() == nil; sent++ {
				_, err = entry.Send(t.Context(), s.Tagged(id, fmt.Sprint(id, "-", sent)))
			}
			return sent, err
		}))
		s.AwaitDecision(id + "-3")
	}
	owner.Leave()
	enough()

	total := 0
	for _, sender := range senders {
		sent, err := sender()
		require.NoError(t, err)
		total += sent
	}
	assert.Equal(t, total, s.Stored(s.Store))
}

// freezingConn neither delivers what it reads nor closes, from when frozen is
// closed until thawed is.
type freezingConn struct {
	net.Conn
	frozen, thawed <-chan struct{}
}

func (c freezingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	select {
	case <-c.frozen:
		<-c.thawed
	default:
	}
	return n, err
}

func TestFrozenPeerDoesNotHoldUpAStop(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, func(config *troupe.Config) { config.Timeouts.Connect = time.Hour })
	address, frozen := s.Nodes[0].Addresses().Internal, make(chan struct{})
	transport := &http.Transport{Protocols: new(http.Protocols), DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return freezingConn{conn, frozen, t.Context().Done()}, err
	}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	conn, err := transport.NewClientConn(t.Context(), "http", address)
	require.NoError(t, err)
	defer conn.Close()
	body, unending := io.Pipe()
	defer unending.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+wire.PathChannel, body)
	require.NoError(t, err)
	request.Header = http.Header{wire.HeaderService: {"bank"}, "Troupe-Cluster": {s.Store.Info().ID}}
	response, err := conn.RoundTrip(request)
	require.NoError(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(t, http.StatusOK, response.StatusCode)

	close(frozen)
	require.NoError(t, rig.Receive(t, stopInBackground(s.Nodes[0]), "the stop"))
}
