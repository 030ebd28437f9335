package channel_test

import (
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

// clog fills the stream to a fake peer that does not read. It returns a forward that was
// written and one that cannot be. It needs a bubble.
func (s *sender) clog() (written, unwritten *pending) {
	written = s.send(bulky("clog"), time.Hour)
	for range 8 { // beyond the peer's window of 1 MiB, and net/http's buffer of 512 KiB
		s.send(bulky("clog"), time.Hour)
	}
	unwritten = s.send(command("unwritten"), time.Hour)
	synctest.Wait()
	return written, unwritten
}

func TestLostConnectionLeavesWrittenForwardsUnansweredAndTheRestUnsent(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.fakePeer()
		c := f.dial(p.address)
		p.accept()
		written, unwritten := c.clog()
		p.cut()
		written.requireFate(router.Unanswered)
		unwritten.requireFate(router.Unsent)
		assert.EqualValues(f.T, 1, c.downs.Load(), "the loss is reported no later than its forwards")

		c.awaitUps(2)
		c.send(command("next"), ample)
		assert.Equal(f.T, "next", p.accept().read().CommandID, "nothing is sent again")
	})
}

func TestWhatReachedThePeerIsNeverUnsentWhenTheSocketBreaks(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	forwards := map[string]*pending{}
	for i := range 32 {
		forwards[strconv.Itoa(i)] = c.send(bulky(strconv.Itoa(i)), ample)
	}
	first := p.next()
	require.NoError(t, p.server.Close())
	f.awaitNoSocket(p.port)
	for _, forward := range forwards {
		require.NotEqual(t, router.Answered, forward.fate())
	}
	forwards[first.ID].requireFate(router.Unanswered)
	for len(p.arrivals) > 0 {
		forwards[p.next().ID].requireFate(router.Unanswered)
	}
}

func TestPeerThatAnswersPingsButDoesNotReadIsDropped(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.ConnectTimeout = 5 * time.Second
		p, start := f.fakePeer(), time.Now()
		c := f.dial(p.address)
		p.accept()
		written, unwritten := c.clog()
		written.requireFate(router.Unanswered)
		unwritten.requireFate(router.Unsent)
		assert.Equal(f.T, f.config.ConnectTimeout, time.Since(start))
		c.awaitUps(2)
		f.Await("the first socket to close", func() bool { return p.closed.Load() == 1 })
	})
}

func TestHalfOpenConnectionHoldsNoForwardBeyondItsGraceAndNoClose(t *testing.T) {
	f := onSockets(t)
	f.config.Grace, f.config.ConnectTimeout = 10*time.Millisecond, time.Hour // so that no ping comes to the rescue
	p := f.peer()
	proxy := f.proxy(p.address)
	c := f.dial(proxy.address)
	c.roundTrip(p)
	proxy.freeze()

	forwards := make([]*pending, 24)
	for i := range forwards {
		forwards[i] = c.send(bulky("a"), 200*time.Millisecond)
	}
	fates := map[router.Fate]int{}
	for _, forward := range forwards {
		fates[forward.fate()]++
	}
	assert.Positive(t, fates[router.Unsent], "the writes blocked")
	assert.Equal(t, len(forwards), fates[router.Unsent]+fates[router.Unanswered])
	c.abort()
}

func TestBothEndsDropASilentlyDeadConnection(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = 4 * time.Second
	p := f.peer()
	proxy := f.proxy(p.address)
	c := f.dial(proxy.address)
	written := c.send(command("written"), time.Hour)
	p.expect("written")
	proxy.freeze()

	written.requireFate(router.Unanswered)
	f.Await("the peer to close the first socket", func() bool { return p.closed.Load() > 0 })
	c.awaitUps(2)
	c.roundTrip(p)
}

func TestSlowCommandIsNoSilence(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Silence = time.Second
		p := f.peer()
		forward := f.dial(p.address).send(command("slow"), time.Hour)
		slow := p.expect("slow")
		<-time.After(time.Minute)
		slow.answer(1)
		forward.requireVersion(1)
	})
}

// backUp has a peer answer a sender that does not read, with 80 MiB if it keeps all. It returns that sender's stream.
func (f *fixture) backUp(outcome *message.Outcome) (stream *rawStream, replies int) {
	p := f.peer()
	stream, replies = f.fakeSender(p.address), 320
	for id := range replies {
		stream.write(`{"id":%d}`, id+1)
	}
	for range replies {
		p.next().reply(outcome)
	}
	synctest.Wait()
	return stream, replies
}

func TestPeerRefusesReadsWhileItsRepliesPileUp(t *testing.T) {
	inBubble(t, func(f *fixture) {
		stream, replies := f.backUp(largeState())
		statuses := map[string]int{}
		for range replies {
			statuses[stream.read().Status]++
		}
		assert.Greater(f.T, statuses["refused"], replies/2)
		assert.Equal(f.T, replies, statuses["refused"]+statuses["done"])
	})
}

func TestPeerEndsTheStreamOfASenderThatDoesNotRead(t *testing.T) {
	inBubble(t, func(f *fixture) {
		stream, _ := f.backUp(&message.Outcome{Err: domain.ErrRefused.Withf("%s", strings.Repeat("x", message.MaxBody))})
		read, err := io.Copy(io.Discard, stream.lines)
		require.Error(f.T, err)
		assert.Less(f.T, read, int64(16<<20))
	})
}
