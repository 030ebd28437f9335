package partition_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func withOneSlot(config *troupe.Config) {
	config.Limits.SlotsPerPeer, config.Timeouts.Grace = 1, rig.Patience
}

func TestCommandThatFindsAllSlotsTakenRunsNowhere(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, func(config *troupe.Config) {
		withOneSlot(config)
		config.Timeouts.Forward = 2 * time.Second
	})
	_, owner, _, entry := s.ThreeRanks()
	ids := s.RankedFor(2, owner)
	finish := s.HoldInDecide(entry, ids[0], "blocker")

	_, err := entry.Send(s.Within(50*time.Millisecond), s.Tagged(ids[1], "a"))
	require.ErrorIs(t, err, domain.ErrWaitTimeout)
	_, err = entry.Send(s.Within(rig.Patience), s.Tagged(ids[1], "a"))
	require.ErrorIs(t, err, domain.ErrBusy)
	finish()
	s.RequireDecidedBy("a")

	assert.False(t, entry.Must(s.Tagged(ids[1], "a")).Duplicate)
	s.RequireDecidedBy("a", owner)
	assert.Equal(t, 2, s.Stored(s.Store))
}

// withQueueOf leaves room for count forwards behind the one that has the slot.
func withQueueOf(count int) func(*troupe.Config) {
	return func(config *troupe.Config) {
		withOneSlot(config)
		config.Limits.ForwardsPerPeer = 1 + count
	}
}

type taggedResult struct {
	tag string
	err error
}

// overfillQueue sends one command more than there is room for. It returns when
// one was busy, and so all others are on their way, with the results of those.
func overfillQueue(ctx context.Context, s *rig.Service, entry *rig.Node, id, prefix string, room int) <-chan taggedResult {
	s.T.Helper()
	results := make(chan taggedResult, room+1)
	for i := range room + 1 {
		go func() {
			tag := fmt.Sprint(prefix, "/", i)
			_, err := entry.Send(ctx, s.Tagged(id, tag))
			results <- taggedResult{tag, err}
		}()
	}
	refused := rig.Receive(s.T, results, "a command too many")
	require.ErrorIs(s.T, refused.err, domain.ErrBusy)
	s.RequireDecidedBy(refused.tag)
	return results
}

func TestQueuedForwardsWaitForTheirSlotAndHoldUpNoOtherNode(t *testing.T) {
	t.Parallel()
	const queued = 6
	s := rig.New(t).Service("bank", 3, withQueueOf(queued))
	_, owner, other, entry := s.ThreeRanks()
	ids := s.RankedFor(2, owner)
	finish := s.HoldInDecide(entry, ids[0], "blocker")
	results := overfillQueue(s.Within(rig.Patience), s, entry, ids[1], "queued", queued)
	for _, n := range []*rig.Node{other, entry} {
		entry.Must(s.Tagged(s.RankedFor(1, n)[0], n.Name))
		s.RequireDecidedBy(n.Name, n)
	}
	require.Empty(t, s.Log(ids[1]))

	finish()
	for range queued {
		result := rig.Receive(t, results, "a queued command")
		require.NoError(t, result.err)
		s.RequireDecidedBy(result.tag, owner)
	}
	assert.Equal(t, queued+3, s.Stored(s.Store))
}

func TestForwardsCancelledAroundTheirGrantLeaveAllSlotsFree(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, withQueueOf(1))
	_, owner, _, entry := s.ThreeRanks()
	ids := s.RankedFor(2, owner)
	const rounds = 40
	for round := range rounds {
		finish := s.HoldInDecide(entry, ids[0], fmt.Sprint("blocker ", round)) // which needs the slot back
		ctx, cancel := context.WithCancel(t.Context())
		results := overfillQueue(ctx, s, entry, ids[1], fmt.Sprint("cancelled ", round), 1)
		if round%2 == 0 {
			go cancel()
		}
		finish()
		cancel()
		result := rig.Receive(t, results, "the cancelled command")
		if result.err != nil {
			require.ErrorIs(t, result.err, domain.ErrWaitTimeout)
		}
		entry.Must(s.Tagged(ids[1], result.tag)) // it ran, or it runs now
		s.RequireDecidedBy(result.tag, owner)
	}
	assert.Equal(t, 2*rounds, s.Stored(s.Store))
}

func TestSignalsReachAPeerWhileAllSlotsToItAreTaken(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 2, func(config *troupe.Config) {
		rig.WithIdleSaga(config)
		config.Limits.SlotsPerPeer, config.Timeouts.Forward = 2, rig.Patience
	})
	signalling, waiting := s.Nodes[0], s.Nodes[1]
	stuck, busy := s.RankedFor(1, waiting)[0], s.RankedFor(1, signalling)[0]
	finish := s.HoldInDecide(signalling, stuck, "blocker")
	var forwards, waits []func() (domain.Result, error)
	for i := range 8 {
		forwards = append(forwards, s.SendInBackground(signalling, s.Tagged(stuck, fmt.Sprint("forward ", i))))
	}

	handled := domain.Handled("bank", "audit")
	for i := range 200 {
		waits = append(waits, s.SendInBackground(waiting, s.Tagged(busy, fmt.Sprint("wait ", i)).WaitFor(handled)))
	}
	for _, await := range waits {
		result, err := await()
		require.NoError(t, err)
		require.Equal(t, handled, result.Hop)
	}
	finish()
	for i, await := range forwards {
		_, err := await()
		require.NoError(t, err)
		s.RequireDecidedBy(fmt.Sprint("forward ", i), waiting)
	}
	assert.Equal(t, 1+len(forwards)+len(waits), s.Stored(s.Store))
}
