package channel

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

const (
	budget, grace, writeTimeout = 10 * time.Second, 2 * time.Second, 5 * time.Second
	// A short wait ends before the budget, and a long one well after it.
	shortWait, longWait = 3 * time.Second, time.Minute
)

var errLost = errors.New("lost")

// driver plays the shell of a core, and notes its effects. A turn follows each input.
type driver struct {
	t     require.TestingT
	core  *Core
	start time.Time
	now   time.Time
	// stalled keeps the connection from taking writes.
	stalled bool

	lastID, connection uint64
	writes             int
	written            []uint64
	timeLeft           map[uint64]time.Duration // as each line says
	ended              map[uint64]time.Duration // since the start
	dropped            []uint64
	down               error
	closed             bool
}

func newDriver(t require.TestingT, slots, maxForwards int) *driver {
	start := time.Unix(1e9, 0)
	d := &driver{t: t, start: start, now: start, timeLeft: map[uint64]time.Duration{}, ended: map[uint64]time.Duration{}}
	d.core = New(Config{Slots: slots, MaxForwards: maxForwards, MaxBytes: 1 << 20, Grace: grace, WriteTimeout: writeTimeout})
	d.turn()
	return d
}

// connecting returns a channel on its first try to connect, and connectedWith one that has succeeded.
func connecting(t *testing.T, slots int) *driver {
	t.Helper()
	return newDriver(t, slots, 1024)
}

func connectedWith(t *testing.T, slots int) *driver {
	t.Helper()
	d := connecting(t, slots)
	d.connect()
	return d
}

func (d *driver) turn() {
	effects := d.core.Ready(d.now)
	if effects.Drop != 0 {
		d.dropped = append(d.dropped, effects.Drop)
	}
	d.connection = max(d.connection, effects.Dial)
	for line := range strings.Lines(string(effects.Write)) {
		var cmd message.Command
		id, err := new(Parser).Forward([]byte(line), d.now, &cmd)
		require.NoError(d.t, err)
		d.written, d.timeLeft[id] = append(d.written, id), cmd.Deadline.Sub(d.now)
	}
	for _, accepted := range effects.Accepted {
		accepted()
	}
	for _, f := range append(effects.Report.Ended, effects.Succeeded...) {
		require.NotContains(d.t, d.ended, f.ID, "a forward ends once")
		d.ended[f.ID] = d.now.Sub(d.start)
	}
	if effects.Report.Up || effects.Report.Down != nil {
		d.down = effects.Report.Down
	}
	require.False(d.t, d.closed && effects.HasReport(), "nothing is reported after the close")
	if d.closed = d.closed || effects.Report.Closed; effects.Write != nil {
		if d.writes++; !d.stalled {
			d.resume()
		}
	}
}

// resume has the connection take the last write, and all further ones.
func (d *driver) resume() {
	d.stalled = false
	d.core.Written(d.connection)
	d.turn()
}

// pass lets time go by, with a turn only when the core asks for one.
func (d *driver) pass(duration time.Duration) {
	end := d.now.Add(duration)
	for due := d.core.Deadline(); isDue(due, end); due = d.core.Deadline() {
		require.True(d.t, due.After(d.now), "a turn leaves nothing due")
		d.now = due
		d.turn()
	}
	d.now = end
}

func (d *driver) newForward(wait time.Duration, size int) *router.Forward {
	d.lastID++
	cmd := &message.Command{Name: "add", Body: bodyOf(size), Deadline: d.now.Add(wait)}
	line, err := EncodeForward(nil, d.lastID, cmd)
	require.NoError(d.t, err)
	return &router.Forward{ID: d.lastID, Command: cmd, Line: line, Budget: budget}
}

func bodyOf(size int) []byte {
	return []byte(`{"":"` + strings.Repeat("x", size-len(`{"":""}`)) + `"}`)
}

func (d *driver) submit(f *router.Forward) *router.Forward {
	d.core.Send(d.now, f)
	d.turn()
	return f
}

func (d *driver) send(wait time.Duration) *router.Forward { return d.submit(d.newForward(wait, 10)) }

func (d *driver) connect()                 { d.core.Connected(d.now, d.connection); d.turn() }
func (d *driver) lose(cause error)         { d.core.Lost(d.now, d.connection, cause); d.turn() }
func (d *driver) cancel(f *router.Forward) { d.core.Cancel(d.now, f); d.turn() }
func (d *driver) close()                   { d.core.Close(d.now); d.turn() }

// reply gives an answer the forward's id as its version.
func (d *driver) reply(id uint64, fate router.Fate) {
	reply := Reply{ID: id, Fate: fate}
	reply.Outcome.Version = int64(id)
	d.core.Replied(d.now, &reply)
	d.turn()
}

func (d *driver) requireEnded(f *router.Forward, fate router.Fate, at time.Duration) {
	require.Contains(d.t, d.ended, f.ID)
	require.Equal(d.t, []any{fate, at}, []any{f.Fate, d.ended[f.ID]}, "forward %d", f.ID)
}

// withEitherDeadline runs a test whose forward has the end of its wait as its deadline, and one where that is the end of its budget.
func withEitherDeadline(t *testing.T, test func(t *testing.T, wait, deadline time.Duration)) {
	t.Helper()
	t.Run("the wait ends first", func(t *testing.T) { test(t, shortWait, shortWait) })
	t.Run("the budget ends first", func(t *testing.T) { test(t, longWait, budget) })
}

func TestForwardsShareTheFirstConnectAndAreNotChargedForIt(t *testing.T) {
	d := connecting(t, 4)
	require.EqualValues(t, 1, d.connection, "it connects before any forward")
	starter, first, second := d.send(longWait), d.send(longWait), d.send(longWait)
	d.cancel(starter)
	d.requireEnded(starter, router.Unsent, 0)
	d.pass(2 * budget)
	require.Empty(t, d.written)

	d.connect()
	assert.Equal(t, map[uint64]time.Duration{first.ID: budget, second.ID: budget}, d.timeLeft)
	assert.Equal(t, 1, d.writes)
	assert.EqualValues(t, 1, d.connection)
}

func TestWaitThatEndsWhileConnectingSendsNothing(t *testing.T) {
	d := connecting(t, 4)
	early, exact := d.send(shortWait-1), d.send(shortWait)
	d.pass(shortWait - 1)
	d.now = d.now.Add(1)
	d.connect()
	d.requireEnded(early, router.Unsent, shortWait-1)
	d.requireEnded(exact, router.Unsent, shortWait)
	assert.Empty(t, d.written)
}

func TestForwardTakesWhatIsLeftOfItsBudgetToTheNextCandidate(t *testing.T) {
	d := connecting(t, 1)
	neverConnected := d.send(longWait)
	d.pass(time.Second)
	d.lose(errLost)
	d.requireEnded(neverConnected, router.Unsent, time.Second)
	assert.Equal(t, budget, neverConnected.Budget)

	d.pass(time.Second)
	d.connect()
	refused, queued := d.send(longWait), d.send(longWait)
	d.pass(time.Second)
	d.close()
	d.pass(time.Second)
	d.reply(refused.ID, router.Unsent)
	assert.Equal(t, budget-time.Second, queued.Budget)
	assert.Equal(t, budget-2*time.Second, refused.Budget)
}

func TestForwardThatGetsNoSlotBeforeItsDeadlineIsUnsent(t *testing.T) {
	withEitherDeadline(t, func(t *testing.T, wait, deadline time.Duration) {
		d := connectedWith(t, 1)
		holder, starved := d.send(longWait), d.send(wait)
		d.pass(deadline)
		d.requireEnded(starved, router.Unsent, deadline)
		assert.Zero(t, starved.Budget)
		assert.Equal(t, []uint64{holder.ID}, d.written)
	})
}

func TestSlotThatIsFreedAtAForwardsDeadlineGoesToTheNext(t *testing.T) {
	withEitherDeadline(t, func(t *testing.T, wait, deadline time.Duration) {
		d := connectedWith(t, 1)
		holder, late := d.send(longWait), d.send(wait)
		d.pass(deadline - 1)
		next := d.send(longWait)
		d.now = d.now.Add(1)
		d.reply(holder.ID, router.Answered)
		d.requireEnded(late, router.Unsent, deadline)
		assert.Equal(t, []uint64{holder.ID, next.ID}, d.written)
	})
}

func TestReplyCountsUntilTheGraceIsOverAndIsDroppedAfterIt(t *testing.T) {
	withEitherDeadline(t, func(t *testing.T, wait, deadline time.Duration) {
		d := connectedWith(t, 2)
		answered, silent := d.send(wait), d.send(wait)
		assert.Equal(t, deadline, d.timeLeft[answered.ID])
		d.pass(deadline + grace - 1)
		d.reply(answered.ID, router.Answered)
		d.pass(1)
		d.requireEnded(answered, router.Answered, deadline+grace-1)
		d.requireEnded(silent, router.Unanswered, deadline+grace)

		for range 3 {
			d.send(longWait)
		}
		d.reply(silent.ID, router.Answered)
		assert.Zero(t, silent.Outcome)
		assert.Len(t, d.written, 4, "the late reply frees no second slot")
		assert.Empty(t, d.dropped)
	})
}

func TestCancelledForwardKeepsItsSlotUntilItsReplyOrTheEndOfItsGrace(t *testing.T) {
	d := connectedWith(t, 2)
	answered, silent := d.send(shortWait), d.send(shortWait)
	for _, f := range []*router.Forward{answered, silent} {
		d.send(longWait)
		d.cancel(f)
		d.requireEnded(f, router.Unanswered, 0)
	}
	require.Len(t, d.written, 2)
	d.reply(answered.ID, router.Answered)
	assert.Zero(t, answered.Outcome, "its sender has it back")
	d.pass(shortWait + grace - 1)
	require.Len(t, d.written, 3)
	d.pass(1)
	require.Len(t, d.written, 4)
}

func TestForwardBeyondTheLimitOfBytesOverflowsUntilThereIsRoom(t *testing.T) {
	d := connectedWith(t, 2)
	large := func() *router.Forward { return d.submit(d.newForward(longWait, 1<<18)) }
	open, _, queued, _ := large(), large(), large(), large()
	d.requireEnded(d.send(longWait), router.Overflow, 0)
	d.cancel(queued)
	d.reply(open.ID, router.Answered)
	assert.NotContains(t, d.ended, large().ID)
	assert.NotContains(t, d.ended, large().ID)
	d.requireEnded(d.send(longWait), router.Overflow, 0)
}

func TestSenderIsToldOfAcceptanceOnlyWhenItsForwardIsWritten(t *testing.T) {
	d := connectedWith(t, 1)
	holder, f, told := d.send(longWait), d.newForward(longWait, 10), 0
	f.Command.Accepted = func() { told++ }
	d.submit(f)
	require.Zero(t, told)
	d.reply(holder.ID, router.Answered)
	require.Equal(t, 1, told)
}

func TestPeerThatDoesNotReadIsDroppedAndOnlyTheUnwrittenAreUnsent(t *testing.T) {
	d := connectedWith(t, 8)
	d.stalled = true
	written, hasty, patient := d.send(longWait), d.send(shortWait), d.send(longWait)
	d.pass(writeTimeout)
	d.requireEnded(hasty, router.Unsent, shortWait)
	d.requireEnded(written, router.Unanswered, writeTimeout)
	d.requireEnded(patient, router.Unsent, writeTimeout)
	assert.Equal(t, []uint64{1}, d.dropped)
	require.ErrorIs(t, d.down, errNotReading)
}

func TestWriteTakesNoFurtherForwardOnceItIsFullAndALargeOneIsNotKept(t *testing.T) {
	d := connecting(t, 8)
	d.submit(d.newForward(longWait, 3*fullWrite))
	d.send(longWait)
	d.stalled = true
	d.connect()
	assert.Len(t, d.written, 1)
	assert.Nil(t, d.core.buffer)
	d.resume()
	assert.Len(t, d.written, 2)
}

func TestChannelKeepsTryingToConnectAndNoForwardWaitsForThat(t *testing.T) {
	d := connectedWith(t, 1)
	for _, milliseconds := range []int{10, 20, 40, 80, 160, 200, 200} {
		failed := d.connection
		d.lose(errLost)
		d.pass(time.Duration(milliseconds)*time.Millisecond - 1)
		d.requireEnded(d.send(longWait), router.Unsent, d.now.Sub(d.start))
		require.Equal(t, failed, d.connection)
		d.pass(1)
		require.Equal(t, failed+1, d.connection)
		d.requireEnded(d.send(longWait), router.Unsent, d.now.Sub(d.start))
	}
	d.connect()
	require.NoError(t, d.down)
	assert.Equal(t, []uint64{d.send(longWait).ID}, d.written)
	d.lose(errLost)
	assert.Equal(t, firstPause, d.core.Deadline().Sub(d.now))
}

func TestCloseEndsTheQueueAtOnceAndTheChannelAfterTheLastReply(t *testing.T) {
	d := connectedWith(t, 1)
	open, queued := d.send(longWait), d.send(longWait)
	d.close()
	d.close()
	d.requireEnded(queued, router.Unsent, 0)
	d.requireEnded(d.send(longWait), router.Unsent, 0)
	d.pass(time.Second)
	require.False(t, d.closed)

	d.reply(open.ID, router.Answered)
	d.requireEnded(open, router.Answered, time.Second)
	assert.True(t, d.closed)
	assert.Equal(t, []uint64{1}, d.dropped)
	assert.Zero(t, d.core.Deadline())
}
