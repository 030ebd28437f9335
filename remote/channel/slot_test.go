package channel_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

// queue returns once a reservation has joined the queue. It needs a bubble.
func queue(ctx context.Context, c partition.Channel) func() (partition.Stream, error) {
	defer synctest.Wait()
	return background(func() (partition.Stream, error) { return c.Reserve(ctx) })
}

func TestSlotsAreGrantedInOrderOfArrivalAndNeverTimeOut(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p, other := f.peer(), f.peer()
		c := f.dial(p.address)
		held := f.reserve(c, slots)
		ids := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
		var forwards []pending
		for _, id := range ids {
			forwards = append(forwards, f.send(c, command(id), 2*time.Hour))
			synctest.Wait()
		}
		<-time.After(time.Hour)
		f.roundTrip(f.dial(other.address), other)

		held[0].Release()
		for i, id := range ids {
			synctest.Wait()
			require.Len(f.T, p.arrivals, 1, "one slot was freed")
			p.expect(id).answer(int64(i))
			f.requireVersion(int64(i), forwards[i])
		}
	})
}

func TestReservationCancelledAsItIsGrantedGetsASlotOrPassesItOn(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = 1
		c := f.dial(f.peer().address)
		for round := range 600 {
			held := f.reserve(c, 1)[0]
			ctx, cancel := context.WithCancel(f.T.Context())
			first, second := queue(ctx, c), queue(f.Within(ample), c)
			switch round % 3 {
			case 0:
				cancel()
				held.Release()
			case 1:
				held.Release()
				cancel()
			default:
				var race sync.WaitGroup
				race.Go(cancel)
				race.Go(held.Release)
				race.Wait()
			}

			stream, err := first()
			require.NotEqual(f.T, stream == nil, err == nil, "a slot or an error")
			if err == nil {
				stream.Release()
			} else {
				require.ErrorIs(f.T, err, partition.ErrUnsent)
			}
			stream, err = second()
			require.NoError(f.T, err)
			require.Zero(f.T, channel.FreeSlots(c))
			stream.Release()
			require.Equal(f.T, 1, channel.FreeSlots(c))
		}
	})
}

func TestSlotToADeadAddressIsGrantedAndFreedByItsUnsentForward(t *testing.T) {
	f := onSockets(t)
	c := f.dial(f.vacantAddress())
	_, err := f.reserve(c, 1)[0].Forward(t.Context(), command("a"), time.Now().Add(ample))
	require.ErrorIs(t, err, partition.ErrUnsent)
	assert.Equal(t, slots, channel.FreeSlots(c))
}

func TestSlotComesBackExactlyOnce(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	held := f.reserve(c, slots)
	released, used := held[0], held[1]
	on := func(stream partition.Stream, id string) pending {
		return background(func() (message.Outcome, error) {
			return stream.Forward(t.Context(), command(id), time.Now().Add(ample))
		})
	}

	released.Release()
	released.Release()
	f.requireUnsent(on(released, "after its release"))
	require.Equal(t, 1, channel.FreeSlots(c))

	forward := on(used, "first")
	arrived := p.expect("first")
	used.Release()
	f.requireUnsent(on(used, "during the first"))
	require.Equal(t, 1, channel.FreeSlots(c), "the peer still works on it")
	arrived.answer(1)
	f.requireVersion(1, forward)
	used.Release()
	f.requireUnsent(on(used, "after the first"))
	require.Equal(t, 2, channel.FreeSlots(c))
	f.roundTrip(c, p)
}

func TestLateOrUnencodableForwardIsUnsentAndFreesItsSlot(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	require.NoError(t, c.Connect(t.Context()))
	badOrigin := command("bad origin")
	badOrigin.Origin = &domain.Origin{Owner: "\xff"}

	f.requireUnsent(f.send(c, command("late"), 0))
	f.requireUnsent(f.send(c, command("not UTF-8: \xff"), ample))
	f.requireUnsent(f.send(c, badOrigin, ample))
	_, err := f.reserve(c, 1)[0].Forward(ended(), command("cancelled"), time.Now().Add(ample))
	require.ErrorIs(t, err, partition.ErrUnsent)
	assert.Equal(t, slots, channel.FreeSlots(c))
	f.roundTrip(c, p)
}

func TestCancelledForwardKeepsItsSlotUntilTheReplyOrTheEndOfTheGrace(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		deadline := time.Now().Add(time.Second)
		var arrived arrival
		for _, stream := range f.reserve(c, 2) {
			ctx, cancel := context.WithCancel(f.T.Context())
			forward := background(func() (message.Outcome, error) { return stream.Forward(ctx, command("a"), deadline) })
			arrived = p.expect("a")
			cancel()
			f.requireSent(forward)
		}
		freeAfter := func(d time.Duration) int {
			<-time.After(d)
			synctest.Wait()
			return channel.FreeSlots(c)
		}
		require.Equal(f.T, time.Second, time.Until(deadline), "the calls returned at once")
		require.Equal(f.T, slots-2, freeAfter(0))
		arrived.answer(1)
		require.Equal(f.T, slots-1, freeAfter(time.Second+grace-1))
		require.Equal(f.T, slots, freeAfter(1))
	})
}

func TestPeerNeverHasMoreForwardsOpenThanThereAreSlots(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		forwards := make([]pending, 25*slots)
		for i := range forwards {
			forwards[i] = f.send(c, command("a"), ample)
		}
		for left := len(forwards); left > 0; left-- {
			synctest.Wait()
			require.Len(f.T, p.arrivals, min(left, slots))
			p.next().answer(1)
		}
		for _, forward := range forwards {
			f.requireVersion(1, forward)
		}
	})
}
