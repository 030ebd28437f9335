package router_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

const (
	// The channels that a new router opens, in the order of its peers.
	owner, next router.ChannelID = 1, 2
	// A forward has this budget, and its sender waits this long.
	budget, wait = 10 * time.Second, time.Minute
)

var errLost = errors.New("the stream to 192.0.2.1 broke")

// ranking has two partitions. All its peers rank before this node for the first, and none for the second.
type ranking []string

func (r ranking) Peers() []string { return r }

func (r ranking) Ahead(partition int) []string {
	if partition == 0 {
		return r
	}
	return nil
}

// driver gives a core its turns. Each method returns the effects of one.
type driver struct {
	core *router.Core
	now  time.Time
}

// newDriver returns a router that has the peers "owner" and "next".
func newDriver(t *testing.T) *driver {
	t.Helper()
	t.Parallel()
	d := &driver{core: router.New(2), now: time.Unix(1e9, 0)}
	require.Equal(t, router.Effects{Open: []router.Open{{owner, "owner"}, {next, "next"}}, Local: []bool{false, true}}, d.update("owner", "next"))
	return d
}

func (d *driver) update(peers ...string) router.Effects {
	d.core.Update(ranking(peers))
	return d.core.Ready(d.now)
}

func (d *driver) forward() *router.Forward {
	return &router.Forward{Command: &message.Command{Name: "add", Deadline: d.now.Add(wait)}, Budget: budget}
}

func (d *driver) route(forwards ...*router.Forward) router.Effects {
	for _, f := range forwards {
		d.core.Route(d.now, f)
	}
	return d.core.Ready(d.now)
}

func (d *driver) report(channel router.ChannelID, report router.Report) router.Effects {
	d.core.Report(d.now, channel, report)
	return d.core.Ready(d.now)
}

func (d *driver) end(channel router.ChannelID, f *router.Forward, fate router.Fate) router.Effects {
	f.Fate = fate
	return d.report(channel, router.Report{Ended: []*router.Forward{f}})
}

// ring goes on to the core's deadline.
func (d *driver) ring() router.Effects {
	d.now = d.core.Deadline()
	return d.core.Ready(d.now)
}

func sentTo(channel router.ChannelID, forwards ...*router.Forward) router.Effects {
	return router.Effects{Send: []router.Send{{channel, forwards}}}
}

func done(f *router.Forward) router.Effects { return router.Effects{Done: []*router.Forward{f}} }

func TestRoutesThatAreRepeatedOpenNoSecondChannel(t *testing.T) {
	d := newDriver(t)
	assert.Empty(t, d.update("next", "owner").Open)
	assert.Equal(t, []router.Open{{3, "new"}}, d.update("owner", "new", "next").Open)
}

func TestForwardsOfOneTurnGoToTheirOwnerTogetherAndInOrder(t *testing.T) {
	d := newDriver(t)
	first, own, second := d.forward(), d.forward(), d.forward()
	first.ID, own.Partition, second.ID = 1, 1, 2
	effects := d.route(first, own, second)
	assert.Equal(t, sentTo(owner, first, second).Send, effects.Send)
	assert.Equal(t, done(own).Done, effects.Done)
	assert.Equal(t, router.Local, own.Fate)
}

func TestUnsentForwardGoesToEachCandidateOnceAndThenStaysHere(t *testing.T) {
	d := newDriver(t)
	f := d.forward()
	require.Equal(t, sentTo(owner, f), d.route(f))
	d.update("next", "owner") // a forward keeps the order that it began with
	require.Equal(t, sentTo(next, f), d.end(owner, f, router.Unsent))
	require.Equal(t, done(f), d.end(next, f, router.Unsent))
	assert.Equal(t, router.Local, f.Fate)
}

func TestOnlyWhatHasCertainlyNotRunMovesOnAndOnlyWhileThereIsTime(t *testing.T) {
	t.Parallel()
	const movesOn = router.Unsent
	closing, withdrawn := message.Stopping(), message.NotInTime()
	for name, c := range map[string]struct {
		// How and when the owner's channel ends the forward.
		fate                              router.Fate
		err                               *domain.Error
		read, noBudget, noWait, isGivenUp bool

		want router.Fate
		code domain.Code
	}{
		"a success":                  {fate: router.Answered, want: router.Answered},
		"a success after the wait":   {fate: router.Answered, noWait: true, isGivenUp: true, want: router.Answered},
		"a rejection":                {fate: router.Answered, err: domain.ErrRefused.Withf("no"), want: router.Answered, code: domain.ErrRefused},
		"a failure":                  {fate: router.Answered, err: domain.ErrFailed.Withf("no"), want: router.Answered, code: domain.ErrFailed},
		"a busy owner":               {fate: router.Answered, err: domain.ErrBusy.Withf("no"), want: router.Answered, code: domain.ErrBusy},
		"a closing owner":            {fate: router.Answered, err: closing, want: movesOn},
		"closing, beyond the budget": {fate: router.Answered, err: closing, noBudget: true, want: router.Refused, code: domain.ErrBusy},
		"withdrawn within the wait":  {fate: router.Answered, err: withdrawn, noBudget: true, want: router.Answered, code: domain.ErrBusy},
		"withdrawn after the wait":   {fate: router.Answered, err: withdrawn, noWait: true, want: router.Answered, code: domain.ErrWaitTimeout},
		"a read with no state":       {fate: router.Answered, read: true, want: movesOn},
		"unsent":                     {fate: router.Unsent, want: movesOn},
		"unsent, beyond the budget":  {fate: router.Unsent, noBudget: true, want: router.Refused, code: domain.ErrBusy},
		"unsent, after the wait":     {fate: router.Unsent, noWait: true, want: router.Refused, code: domain.ErrWaitTimeout},
		"unsent and given up":        {fate: router.Unsent, isGivenUp: true, want: router.Refused, code: domain.ErrWaitTimeout},
		"unanswered":                 {fate: router.Unanswered, want: router.Answered, code: domain.ErrUnknown},
		"unanswered and given up":    {fate: router.Unanswered, isGivenUp: true, want: router.Answered, code: domain.ErrWaitTimeout},
		"an unanswered read":         {fate: router.Unanswered, read: true, want: movesOn},
		"one too many":               {fate: router.Overflow, want: router.Refused, code: domain.ErrBusy},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDriver(t)
			f := d.forward()
			if c.read {
				f.Command.Name = ""
			}
			d.route(f)
			if f.Outcome.Err = c.err; c.noBudget {
				f.Budget = 0
			}
			if c.noWait {
				d.now = f.Command.Deadline
			}
			if c.isGivenUp {
				d.core.Cancel(f, context.Canceled)
				require.Equal(t, router.Effects{Cancel: []router.Cancel{{owner, f}}}, d.core.Ready(d.now))
			}

			effects := d.end(owner, f, c.fate)
			if c.want == movesOn {
				require.Equal(t, sentTo(next, f), effects)
				assert.Zero(t, f.Outcome)
				return
			}
			require.Equal(t, done(f), effects)
			assert.Equal(t, c.want, f.Fate)
			switch {
			case c.err != nil && c.err != closing && c.err != withdrawn:
				assert.Same(t, c.err, f.Outcome.Err)
			case c.code == domain.Code{}:
				assert.Nil(t, f.Outcome.Err)
			default:
				require.ErrorIs(t, f.Outcome.Err, c.code)
			}
		})
	}
}

func TestCancelThatOvertakesItsForwardKeepsItFromEveryChannel(t *testing.T) {
	d := newDriver(t)
	f := d.forward()
	d.core.Cancel(f, context.Canceled)
	require.Equal(t, done(f), d.route(f))
	require.ErrorIs(t, f.Outcome.Err, domain.ErrWaitTimeout)
	require.ErrorIs(t, f.Outcome.Err, context.Canceled)

	d.core.Cancel(f, context.Canceled)
	assert.Zero(t, d.core.Ready(d.now), "it has ended already")
}

func TestCancelGoesToNoChannelThatHasClosed(t *testing.T) {
	d := newDriver(t)
	f := d.forward()
	d.route(f) // its success goes straight to its sender, so the router never hears of it
	d.update("next")
	d.report(owner, router.Report{Closed: true})
	d.core.Cancel(f, context.Canceled)
	assert.Zero(t, d.core.Ready(d.now))
}

func TestLostForwardIsUnknownAndItsErrorNamesNoPeer(t *testing.T) {
	d := newDriver(t)
	f := d.forward()
	d.route(f)
	f.Fate = router.Unanswered
	require.Empty(t, d.report(owner, router.Report{Down: errLost, Ended: []*router.Forward{f}}).Send)
	require.ErrorIs(t, f.Outcome.Err, domain.ErrUnknown)
	assert.NotContains(t, f.Outcome.Err.Error(), "192.0.2.1")
	require.NoError(t, f.Outcome.Err.Unwrap())
}

func TestCommandsStepPastAPeerUntilItsChannelIsUpAgain(t *testing.T) {
	d := newDriver(t)
	assert.Equal(t, []bool{false, true}, d.report(owner, router.Report{Down: errLost}).Local)
	f := d.forward()
	require.Equal(t, sentTo(next, f), d.route(f))
	assert.Equal(t, []bool{true, true}, d.report(next, router.Report{Down: errLost}).Local)

	assert.Equal(t, []bool{false, true}, d.report(owner, router.Report{Up: true}).Local)
	f = d.forward()
	require.Equal(t, sentTo(owner, f), d.route(f))
}

func TestOutageIsReportedOnceAndOnlyIfItLasts(t *testing.T) {
	d := newDriver(t)
	d.report(owner, router.Report{Down: errLost})
	assert.Empty(t, d.report(owner, router.Report{Up: true}).Outages)
	assert.Zero(t, d.core.Deadline())

	began := d.now
	d.report(owner, router.Report{Down: errLost})
	d.now = d.now.Add(50 * time.Millisecond)
	assert.Empty(t, d.report(owner, router.Report{Down: errLost}).Outages)
	assert.Equal(t, []router.Outage{{Address: "owner", Cause: errLost}}, d.ring().Outages)
	assert.Equal(t, 100*time.Millisecond, d.now.Sub(began))
	d.report(owner, router.Report{Down: errLost})
	assert.Zero(t, d.core.Deadline())
	assert.Equal(t, []router.Outage{{Address: "owner"}}, d.report(owner, router.Report{Up: true}).Outages)

	d.report(owner, router.Report{Down: errLost})
	d.ring()
	assert.Equal(t, []router.Outage{{Address: "owner", Left: true}}, d.update("next").Outages)
}

func TestPeerThatLeavesIsClosedAndGetsANewChannelWhenItReturns(t *testing.T) {
	d := newDriver(t)
	f := d.forward()
	d.route(f)
	require.Equal(t, []router.ChannelID{next}, d.update("owner").Close)
	require.Empty(t, d.update("owner").Close)
	require.Equal(t, done(f), d.end(owner, f, router.Unsent), "its next candidate has left meanwhile")

	require.Equal(t, []router.Open{{3, "next"}}, d.update("next", "owner").Open)
	assert.Zero(t, d.report(next, router.Report{Down: errLost, Closed: true}), "the old channel says nothing about the new one")
	f = d.forward()
	require.Equal(t, sentTo(3, f), d.route(f))
}

func TestStoppedRouterClosesAllChannelsAndKeepsCommandsHere(t *testing.T) {
	d := newDriver(t)
	d.core.Stop()
	require.Equal(t, router.Effects{Close: []router.ChannelID{owner, next}, Local: []bool{true, true}}, d.update("new"))
	f := d.forward()
	require.Equal(t, done(f), d.route(f))
	assert.Equal(t, router.Local, f.Fate)
}
