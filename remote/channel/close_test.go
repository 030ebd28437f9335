package channel_test

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/message"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/rig"
	"github.com/troupe/troupe/partition"
)

func TestCloseEndsEveryCallAndLetsWrittenForwardsFinish(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		answered := f.send(c, command("answered"), ample)
		arrived := p.expect("answered")
		unanswered := f.send(c, command("unanswered"), ample)
		p.expect("unanswered")
		held := f.reserve(c, slots-2)
		queued := f.send(c, command("queued"), ample)
		synctest.Wait()

		start := time.Now()
		var closers sync.WaitGroup
		for range 2 {
			closers.Go(func() { c.Close(f.Within(time.Second)) })
		}
		f.requireUnsent(queued)
		_, err := held[0].Forward(f.T.Context(), command("held"), start.Add(ample))
		require.ErrorIs(f.T, err, partition.ErrUnsent)
		arrived.answer(1)
		f.requireVersion(1, answered)
		assert.Zero(f.T, time.Since(start))
		f.requireSent(unanswered)
		closers.Wait()
		assert.Equal(f.T, time.Second, time.Since(start))

		require.ErrorIs(f.T, c.Connect(f.T.Context()), partition.ErrUnsent)
		f.requireUnsent(f.send(c, command("later"), ample))
		f.awaitNoSocket(p.port)
		assert.Empty(f.T, p.arrivals)
	})
}

func TestCloseEndsAnOpenConnect(t *testing.T) {
	f := onSockets(t)
	asked := make(chan struct{})
	p := f.serve(f.listen(anyPort), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(asked)
		hanging(w, r)
	}))
	f.config.ConnectTimeout = time.Hour
	c := f.dial(p.address)
	connect := connecting(context.Background(), c)
	rig.Receive(t, asked, "the request")
	c.Close(context.Background())
	c.Close(context.Background())
	require.ErrorIs(t, rig.Receive(t, connect, "the connect to end"), partition.ErrUnsent)
	f.awaitNoSocket(p)
}

func TestNeitherEndHangsOnClosingWhenTheOtherIsFrozen(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = time.Hour // so that no ping comes to the rescue
	p := f.peer()
	proxy := f.proxy(p.address)
	c := f.dial(proxy.address)
	forward := f.send(c, command("a"), time.Hour)
	arrived := p.expect("a")
	proxy.freeze()
	arrived.reply(stateOf(message.MaxBody))

	rig.Receive(t, returning(func() { c.Close(f.Within(10 * time.Millisecond)) }), "the channel to close")
	f.requireSent(forward)
	p.Close()
	require.NoError(t, p.server.Close())
	f.awaitNoSocket(p.port)
}

func TestClosingPeerAnswersWhatItTookAndRefusesTheRest(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		taken := f.send(c, command("taken"), ample)
		arrived := p.expect("taken")
		p.Close()
		synctest.Wait()
		refused := f.send(c, command("refused"), ample)
		synctest.Wait()

		arrived.answer(1)
		f.requireVersion(1, taken)
		f.requireUnsent(refused)
		require.ErrorIs(f.T, c.Connect(f.T.Context()), partition.ErrUnsent)
		assert.Empty(f.T, p.arrivals)
		assert.Empty(f.T, f.Logs("level=WARN"), "a peer that stops is routine")
	})
}

func TestGoodbyeRefusesNothingAfterAGarbledReply(t *testing.T) {
	f := onSockets(t)
	p := f.fakePeer()
	c := f.dial(p.address)
	stream := p.connect(c)
	ran := f.send(c, command("ran"), ample)
	stream.write(`{"id":%d,"status":"done","vers`, stream.read().ID)
	stream.write(`{"id":0,"status":"closed"}`)
	stream.end()
	f.requireSent(ran)
}
