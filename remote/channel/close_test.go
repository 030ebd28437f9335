package channel_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestCloseLetsWrittenForwardsFinishUntilItsContextEnds(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = 2
		p, start := f.peer(), time.Now()
		c := f.dial(p.address)
		answered, unanswered, queued := c.send(command("answered"), ample), c.send(command("unanswered"), ample), c.send(command("queued"), ample)
		arrived := p.expect("answered")
		p.expect("unanswered")

		c.Close(f.Within(time.Second))
		c.Close(f.Within(time.Second))
		queued.requireFate(router.Unsent)
		arrived.answer(1)
		answered.requireVersion(1)
		assert.Zero(f.T, time.Since(start))
		unanswered.requireFate(router.Unanswered)
		<-c.closed
		f.awaitNoSocket(p.port)
		assert.Equal(f.T, time.Second, time.Since(start))
		assert.Empty(f.T, p.arrivals)
	})
}

func TestCloseEndsAnOpenConnect(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = time.Hour
	asked := make(chan struct{})
	p := f.serve(f.listen(anyPort), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(asked)
		hanging(w, r)
	}))
	c := f.dial(p.address)
	waiting := c.send(command("a"), time.Hour)
	rig.Receive(t, asked, "the request")
	c.Close(context.Background())
	waiting.requireFate(router.Unsent)
	rig.Receive(t, c.closed, "the channel to close")
	f.awaitNoSocket(p)
}

func TestCloseDoesNotWaitForAPeerThatDoesNotRead(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.ConnectTimeout = time.Hour
		p, start := f.fakePeer(), time.Now()
		c := f.dial(p.address)
		p.accept()
		written, _ := c.clog()
		c.abort()
		written.requireFate(router.Unanswered)
		assert.Zero(f.T, time.Since(start))
	})
}

func TestNeitherEndHangsOnClosingWhenTheOtherIsFrozen(t *testing.T) {
	f := onSockets(t)
	f.config.ConnectTimeout = time.Hour // so that no ping comes to the rescue
	p := f.peer()
	proxy := f.proxy(p.address)
	c := f.dial(proxy.address)
	forward := c.send(command("a"), time.Hour)
	arrived := p.expect("a")
	proxy.freeze()
	arrived.reply(largeState())

	c.abort()
	forward.requireFate(router.Unanswered)
	p.Close()
	require.NoError(t, p.server.Close())
	f.awaitNoSocket(p.port)
}

func TestClosingPeerAnswersWhatItTookAndRefusesTheRest(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		taken := c.send(command("taken"), ample)
		arrived := p.expect("taken")
		p.Close()
		synctest.Wait()
		refused := c.send(command("refused"), ample)
		synctest.Wait()

		arrived.answer(1)
		taken.requireVersion(1)
		refused.requireFate(router.Unsent)
		f.Await("another try to fail", func() bool { return c.downs.Load() >= 2 })
		assert.EqualValues(f.T, 1, c.ups.Load())
		assert.Empty(f.T, p.arrivals)
		assert.Empty(f.T, f.Logs("level=WARN"), "a peer that stops is routine")
	})
}
