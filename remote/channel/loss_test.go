package channel_test

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/channel"
)

// cloggers is how many of the largest bodies exceed a peer's window of 1 MiB
// and the buffer of 512 KiB in which net/http waits for it.
const cloggers = 7

// clog fills the stream to a fake peer that does not read, and returns the first
// forward. What is sent next stays in the outbox. It needs a bubble.
func (f *fixture) clog(c partition.Channel) (first pending) {
	for i := range cloggers {
		forward := f.send(c, bulky("clog", message.MaxBody), time.Hour)
		if synctest.Wait(); i == 0 {
			first = forward
		}
	}
	return first
}

func TestLostConnectionFailsWrittenForwardsAsSentAndTheRestAsUnsent(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = cloggers + 2
		p := f.fakePeer()
		c := f.dial(p.address)
		stream := p.connect(c)
		whole := f.send(c, command("whole"), ample)
		stream.read()
		unread := f.clog(c)
		waiting := f.send(c, command("waiting"), ample)
		synctest.Wait()

		p.cut()
		f.requireSent(whole)
		f.requireSent(unread)
		f.requireUnsent(waiting)
		synctest.Wait()
		assert.Equal(f.T, f.config.Slots, channel.FreeSlots(c))

		stream = p.connect(c)
		f.send(c, command("next"), ample)
		assert.Equal(f.T, "next", stream.read().CommandID, "nothing is sent again")
	})
}

func TestWhatReachedThePeerIsNeverUnsentWhenTheSocketBreaks(t *testing.T) {
	f := onSockets(t)
	f.config.Slots = 64
	p := f.peer()
	c := f.dial(p.address)
	forwards := map[string]pending{}
	for i := range f.config.Slots {
		id := strconv.Itoa(i)
		forwards[id] = f.send(c, bulky(id, 32<<10), ample)
	}
	first := p.next()
	require.NoError(t, p.server.Close())
	f.awaitNoSocket(p.port)
	c.Close(ended())

	first.answer(1) // an owner finishes what it has started, with nobody to tell
	f.requireSent(forwards[first.ID])
	for len(p.arrivals) > 0 {
		f.requireSent(forwards[p.next().ID])
	}
	for _, forward := range forwards {
		_, err := forward()
		require.Error(t, err)
	}
}

func TestForwardThatExpiresUnwrittenIsUnsentAndHarmsNoOther(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = cloggers + 2
		p := f.fakePeer()
		c := f.dial(p.address)
		stream := p.connect(c)
		first := f.clog(c)
		start := time.Now()
		hasty := f.send(c, command("hasty"), time.Second)
		synctest.Wait()
		f.send(c, command("patient"), time.Hour)
		f.requireUnsent(hasty)
		assert.Equal(f.T, time.Second+grace, time.Since(start))

		id := stream.read().ID
		for range cloggers - 1 {
			stream.read()
		}
		assert.Equal(f.T, "patient", stream.read().CommandID)
		<-time.After(2 * f.config.ConnectTimeout)
		stream.write(`{"id":%d,"status":"done","version":1}`, id)
		f.requireVersion(1, first)
	})
}

func TestPeerThatAnswersPingsButDoesNotReadIsDropped(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = cloggers + 1
		p := f.fakePeer()
		c := f.dial(p.address)
		p.connect(c)
		written := f.clog(c)
		f.requireUnsent(f.send(c, command("unread"), time.Second))
		start := time.Now()
		f.requireSent(written)
		assert.Equal(f.T, f.config.ConnectTimeout, time.Since(start))
		p.connect(c)
		assert.EqualValues(f.T, 2, p.opened.Load())
	})
}

func TestHalfOpenConnectionHoldsNoCallerBeyondItsGrace(t *testing.T) {
	f := onSockets(t)
	f.config.Slots, f.config.Grace, f.config.ConnectTimeout = 48, 10*time.Millisecond, time.Hour
	p := f.peer()
	proxy := f.proxy(p.address)
	c := f.dial(proxy.address)
	f.roundTrip(c, p)
	proxy.freeze()

	forwards := make([]pending, f.config.Slots)
	for i := range forwards {
		forwards[i] = f.send(c, bulky("a", message.MaxBody), 200*time.Millisecond)
	}
	var unsent int
	for _, forward := range forwards {
		rig.Receive(t, returning(func() { _, _ = forward() }), "a forward to end")
		_, err := forward()
		require.Error(t, err)
		if errors.Is(err, partition.ErrUnsent) {
			unsent++
		}
	}
	assert.Positive(t, unsent, "the writes blocked")
	assert.Equal(t, f.config.Slots, channel.FreeSlots(c))
}

func TestBothEndsDropASilentlyDeadConnection(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = 4 * time.Second
	p := f.peer()
	proxy := f.proxy(p.address)
	c := f.dial(proxy.address)
	written := f.send(c, command("written"), time.Hour)
	p.expect("written")
	proxy.freeze()

	f.awaitLostConnection()
	f.requireSent(written)
	f.awaitNoSocket(p.port)
	f.roundTrip(c, p)
	assert.EqualValues(t, 2, p.opened.Load())
}

func TestSlowCommandIsNoSilence(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Silence = time.Second
		p := f.peer()
		forward := f.send(f.dial(p.address), command("slow"), time.Hour)
		slow := p.expect("slow")
		<-time.After(time.Minute)
		slow.answer(1)
		f.requireVersion(1, forward)
	})
}

func TestLossIsToldBeforeItsForwardsEnd(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c, freeAtLoss := f.dial(p.address), make(chan int, 1)
		c.OnLoss(func(error) { freeAtLoss <- channel.FreeSlots(c) })
		require.Nil(f.T, c.TryReserve(), "there is no connection yet")
		written := f.send(c, command("written"), ample)
		p.expect("written")
		c.TryReserve().Release()

		p.cut()
		f.requireSent(written)
		assert.Equal(f.T, slots-1, <-freeAtLoss)
		assert.Nil(f.T, c.TryReserve())
	})
}

func TestIdleConnectionIsKept(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		f.roundTrip(c, p)
		<-time.After(10 * f.config.ConnectTimeout)
		f.roundTrip(c, p)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestPeerEndsTheStreamOfASenderThatDoesNotRead(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		stream := f.fakeSender(p.address)
		const count = 240 // beyond the backlog of 64 MiB and the sender's window of 4 MiB
		for id := range count {
			stream.write(`{"id":%d}`, id+1)
		}
		large := partition.Failure(domain.ErrRefused.Withf("%s", strings.Repeat("x", message.MaxSize-1024)))
		for range count {
			p.next().reply(large)
		}
		synctest.Wait()
		read, err := io.Copy(io.Discard, stream.lines)
		require.Error(f.T, err)
		assert.Less(f.T, read, int64(16<<20))
	})
}
