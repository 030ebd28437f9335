package channel_test

import (
	"slices"
	"strconv"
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

func read(id string) *message.Command {
	cmd := command(id)
	cmd.Name, cmd.Body = "", nil
	return cmd
}

func stateOf(size int) message.Outcome {
	return message.Outcome{State: &message.State{Value: bulky("", size).Body}}
}

func TestForwardArrivesIntact(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	cmd := command("command-1")
	cmd.RequestID, cmd.Anonymous, cmd.Digest, cmd.Expected, cmd.Due = "request-1", true, 1<<63+5, new(int64(0)), 1_700_000_000_000
	cmd.Body = []byte(`{"price":0.10000000000000000001,"body":"\u00e9"}`)
	cmd.Origin = &domain.Origin{
		Owner: "ann", Operator: &domain.Operator{ID: "bob"}, Depth: 2, Facts: map[string]string{"a": "b", "body": "c"},
		Trace: domain.Trace{Parent: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", State: "k=v"},
		Wait:  &domain.Wait{ID: "w", Node: "n", Remaining: []domain.Hop{domain.Handled("bank", "audit")}, Deadline: 9},
	}
	earliest := time.Now().Add(ample)
	forward := f.send(f.dial(p.address), cmd, ample)

	arrived := p.next()
	assert.WithinRange(t, arrived.Deadline, earliest, time.Now().Add(ample))
	arrived.Deadline = time.Time{}
	assert.Equal(t, cmd, arrived.Command)
	arrived.answer(3)
	f.requireVersion(3, forward)
}

func TestEveryKindOfOutcomeComesBackUnchanged(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	rejection := domain.ErrInvalid.Withf("no \"such\"\n\x14thing").WithDetails(map[string]int{"body": 1})
	rejection.Violations = []domain.Violation{{Path: "/by", Code: "min", Message: "too low"}}
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	for _, outcome := range []message.Outcome{
		{Version: 3, Position: 1 << 40, Duplicate: true},
		{Version: 2, Duplicate: true, Err: rejection},
		{Err: domain.ErrBusy.Withf("full")},
		{Err: domain.ErrWaitTimeout.Withf("withdrawn")},
		{Err: domain.ErrClosing.Withf("stopping")},
		{Err: domain.ErrFailed.Withf("panicked")},
		{Version: 4, State: &message.State{
			Value:    []byte(`{"total":1.50,"body":"<\u0014>"}`),
			Lifetime: domain.Lifetime{Version: 4, Owner: "ann", FirstTime: at, LastTime: at, LastOperator: &domain.Operator{ID: "bob"}},
		}},
	} {
		forward := f.send(c, command("a"), ample)
		p.next().reply(outcome)
		got, err := forward()
		require.NoError(t, err)
		assert.Equal(t, outcome, got)
	}
}

// sendMany returns forwards whose ids are their indexes, and their arrivals in any order.
func (f *fixture) sendMany(c partition.Channel, p *peer, count int, timeLeft time.Duration) (forwards []pending, arrivals []arrival) {
	for i := range count {
		forwards = append(forwards, f.send(c, command(strconv.Itoa(i)), timeLeft))
	}
	for range count {
		arrivals = append(arrivals, p.next())
	}
	return forwards, arrivals
}

// answerMany answers each with its id, the last first, and requires that each sender gets its own.
func (f *fixture) answerMany(forwards []pending, arrivals []arrival) {
	for _, arrived := range slices.Backward(arrivals) {
		i, err := strconv.Atoi(arrived.ID)
		require.NoError(f.T, err)
		arrived.answer(int64(i))
	}
	for i, forward := range forwards {
		f.requireVersion(int64(i), forward)
	}
}

func TestRepliesOutOfOrderFindTheirSendersOverOneConnection(t *testing.T) {
	f := onSockets(t)
	f.config.Slots = 256
	p := f.peer()
	c := f.dial(p.address)
	slow := f.send(c, command("slow"), ample)
	arrived := p.expect("slow")
	f.answerMany(f.sendMany(c, p, 200, ample))
	arrived.answer(1000)
	f.requireVersion(1000, slow)
	assert.EqualValues(t, 1, p.opened.Load())
}

func TestRepliesInsideTheGraceCount(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = 512
		p := f.peer()
		c := f.dial(p.address)
		slow := f.send(c, command("slow"), ample)
		arrived := p.expect("slow")
		forwards, arrivals := f.sendMany(c, p, 300, time.Second)
		<-time.After(time.Second + c.Grace() - 1)
		f.answerMany(forwards, arrivals)
		<-time.After(time.Second)
		arrived.answer(1000)
		f.requireVersion(1000, slow)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestReplyAfterTheGraceIsDropped(t *testing.T) {
	inBubble(t, func(f *fixture) {
		f.config.Slots = 1
		p := f.peer()
		c := f.dial(p.address)
		start := time.Now()
		silent := f.send(c, command("silent"), time.Second)
		late := p.expect("silent")
		f.requireSent(silent)
		assert.Equal(f.T, time.Second+grace, time.Since(start))

		next := f.send(c, command("next"), ample)
		arrived := p.expect("next")
		late.answer(1)
		synctest.Wait()
		assert.Zero(f.T, channel.FreeSlots(c))
		arrived.answer(2)
		f.requireVersion(2, next)
		assert.EqualValues(f.T, 1, p.opened.Load())
	})
}

func TestMessageBeyondTheLimitIsUnsentAndDisturbsNoOther(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	c := f.dial(p.address)
	largest := bulky("largest", message.MaxBody)
	open := f.send(c, largest, ample)
	arrived := p.expect("largest")
	assert.Equal(t, largest.Body, arrived.Body)

	f.requireUnsent(f.send(c, bulky("too large", message.MaxSize), ample))
	tooLargeBack := f.send(c, read("read"), ample)
	p.expect("read").reply(stateOf(message.MaxSize))
	f.requireUnsent(tooLargeBack)

	arrived.answer(1)
	f.requireVersion(1, open)
	assert.EqualValues(t, 1, p.opened.Load())
}

func TestOutcomeThatCannotBeSentBackIsNoRefusal(t *testing.T) {
	f := onSockets(t)
	p := f.peer()
	forward := f.send(f.dial(p.address), command("ran"), ample)
	p.next().reply(partition.Failure(domain.ErrRefused.Withf("%s", bulky("", message.MaxSize).Body)))
	f.requireSent(forward)
}

func TestUndecidedForwardsDoNotUseUpTheWindow(t *testing.T) {
	f := onSockets(t)
	const stuck = 24 // several times the window
	f.config.Slots = stuck + 1
	p := f.peer()
	c := f.dial(p.address)
	for range stuck {
		f.send(c, bulky("stuck", message.MaxBody), ample)
		rig.Receive(t, p.arrivals, "a forward behind others that are stuck")
	}
	f.roundTrip(c, p)
}
