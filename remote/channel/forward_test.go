package channel_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestForwardArrivesWithItsDeadlineAndItsSenderIsToldThatItHasLeft(t *testing.T) {
	f := onSockets(t)
	p, cmd, accepted := f.peer(), command("a"), make(chan struct{})
	cmd.Accepted = func() { close(accepted) }
	forward := f.dial(p.address).send(cmd, ample)
	arrived := p.next()
	assert.WithinRange(t, arrived.Deadline, cmd.Deadline, time.Now().Add(ample))
	assert.Equal(t, []any{cmd.Ref, cmd.Body}, []any{arrived.Ref, arrived.Body})
	rig.Receive(t, accepted, "word that it was accepted")
	arrived.answer(3)
	forward.requireVersion(3)
}

func TestRepliesOutOfOrderAndInsideTheGraceFindTheirSendersOverOneConnection(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.peer()
		c := f.dial(p.address)
		slow := c.send(command("slow"), ample)
		slowArrival := p.expect("slow")
		var forwards []*pending
		var arrivals []arrival
		for i := range 300 {
			forwards = append(forwards, c.send(command(strconv.Itoa(i)), time.Second))
		}
		for i := range forwards {
			arrivals = append(arrivals, p.expect(strconv.Itoa(i)))
		}
		<-time.After(time.Second + grace - 1)
		for i, arrived := range slices.Backward(arrivals) {
			arrived.answer(int64(i))
		}
		for i, forward := range forwards {
			forward.requireVersion(int64(i))
		}
		<-time.After(time.Second)
		slowArrival.answer(1000)
		slow.requireVersion(1000)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestCancelledForwardEndsAtOnceAndHoldsItsSlotUntilTheGraceIsOver(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = 1
		p, start := f.peer(), time.Now()
		c := f.dial(p.address)
		cancelled, next := c.send(command("cancelled"), time.Second), c.send(command("next"), ample)
		late := p.expect("cancelled")
		c.Cancel(&cancelled.Forward)
		cancelled.requireFate(router.Unanswered)
		assert.Zero(f.T, time.Since(start))

		arrived := p.expect("next")
		assert.Equal(f.T, time.Second+grace, time.Since(start))
		late.answer(1)
		arrived.answer(2)
		next.requireVersion(2)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestUndecidedForwardsDoNotUseUpTheWindow(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	for range 24 { // several times the window
		stuck := bulky("stuck")
		c.send(stuck, ample)
		require.Equal(t, stuck.Body, p.next().Body)
	}
	c.roundTrip(p)
}

func TestPeerRunsNoBadLineAndGoesOnWithTheNext(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	stream := f.fakeSender(p.address)
	for _, bad := range []string{``, `not JSON`, `[1]`, `{"commandId":"no id"}`, `{"id":1,"commandId":"cut off"`, `{"id":1,"digest":+1}`} {
		stream.write("%s", bad)
	}
	stream.write(`{"id":2,"commandId":7}`)
	assert.Equal(t, line{ID: 2, Status: "refused"}, stream.read())

	stream.write(`{"id":3,"commandId":"good"}`)
	p.expect("good").answer(1)
	assert.Equal(t, line{ID: 3, Status: "done"}, stream.read())
}

func TestForwardWithAGarbledReplyIsUnansweredAndLaterOnesWork(t *testing.T) {
	inBubble(t, func(f *fixture) {
		p := f.fakePeer()
		c := f.dial(p.address)
		stream := p.accept()
		for _, garbled := range []string{`{"id":%d}`, `{"id":%d,"status":"refused"`} {
			forward := c.send(command("a"), time.Second)
			stream.write(garbled, stream.read().ID)
			forward.requireFate(router.Unanswered)
		}
		forward := c.send(command("b"), ample)
		stream.write(`{"id":%d,"status":"done","version":5}`, stream.read().ID)
		forward.requireVersion(5)

		forward = c.send(command("c"), ample)
		stream.read()
		stream.write(`{"id":0,"status":"goodbye"}`)
		stream.end()
		forward.requireFate(router.Unanswered) // the garbled line may have been its reply
	})
}
