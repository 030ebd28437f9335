package operations_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const relay = "bank/relay"

var (
	bank = rig.NewCounter("bank")

	alarm   = domain.Kind{Context: "bank", Name: "alarm"}
	wind    = domain.NewCommand[rig.Step](alarm, "wind", domain.MayCreate)
	ringing = domain.NewTimer[rig.Step](alarm, "ringing")
	// alarms sets the timer under the step's text to that many hours, or cancels it.
	alarms = domain.NewAggregate(alarm,
		domain.Handle(wind, func(_ rig.Count, step rig.Step) (domain.Events, error) {
			if step.By < 0 {
				return ringing.For(step.Text).Cancel(), nil
			}
			return ringing.For(step.Text).Set(time.Duration(step.By)*time.Hour, step), nil
		}),
		domain.OnTimer(ringing, func(rig.Count, rig.Step) (domain.Events, error) { return nil, nil }),
	)

	totals = saga.NewProjection("bank", "totals", saga.Project(bank.Added, func(rows *saga.Rows[rig.Count], step rig.Step) error {
		rows.Update(rows.Source.ID, func(row *rig.Count) { row.Total += step.By })
		return nil
	}))
)

// fixture is a service whose saga follows the text of a step. "a,b>c" adds 1 to
// the counters a and b with the text "c"; "-a" takes 5 from a, and "!" fails until
// the saga is fixed. A step tagged "wait" holds the saga until it is released,
// and one tagged "in turn" has its calls made one after another.
type fixture struct {
	*rig.Service
	fixed    atomic.Bool
	released chan struct{}
}

func newFixture(t *testing.T, nodes int, configure func(*troupe.Config)) *fixture {
	t.Helper()
	f := &fixture{released: make(chan struct{})}
	f.Service = rig.New(t).Service("bank", nodes, func(c *troupe.Config) {
		c.Admin.Address = ":0"
		c.Aggregates = append(c.Aggregates, alarms)
		c.Sagas = []*saga.Saga{saga.New("bank", "relay", saga.Calls(bank.Add), saga.On(bank.Added, f.relay))}
		c.Projections = []saga.AnyProjection{totals}
		c.Subscriptions = saga.Policy{Pause: time.Millisecond, SaveInterval: 10 * time.Millisecond}
		if configure != nil {
			configure(c)
		}
	})
	return f
}

func (f *fixture) relay(ctx context.Context, run *saga.Run, step rig.Step) error {
	if step.Tag == "wait" {
		select {
		case <-f.released:
		case <-ctx.Done():
		}
	}
	targets, rest, _ := strings.Cut(step.Text, ">")
	for _, id := range strings.FieldsFunc(targets, func(r rune) bool { return r == ',' }) {
		switch {
		case id == "!" && !f.fixed.Load():
			return saga.Unrecoverable(errors.New("the relay is <broken> at bank.counter/(0)/x"))
		case id == "!":
		case step.Tag == "in turn":
			if _, err := run.Call(ctx, bank.Add.To(id, rig.Step{By: 1})); err != nil {
				return err
			}
		case id[0] == '-':
			run.Then(bank.Add.To(id[1:], rig.Step{By: -5}))
		default:
			run.Then(bank.Add.To(id, rig.Step{By: 1, Text: rest}))
		}
	}
	return nil
}

func step(id, text string) domain.Request { return bank.Add.To(id, rig.Step{By: 1, Text: text}) }

// client talks to the node with the given index.
func (f *fixture) client(node int) *admin.Client {
	c, err := admin.NewClient("http://"+f.Nodes[node].Addresses().Admin, admin.Options{})
	require.NoError(f.T, err)
	f.T.Cleanup(c.Close)
	return c
}

// must fails the test by a panic, which lets it take a call's results as they are.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// awaitRest returns once no subscription lags, and the relay has parked that many aggregates.
func (f *fixture) awaitRest(c *admin.Client, parked int) {
	f.T.Helper()
	f.Await("the subscriptions to rest", func() bool {
		stored := f.Stored(f.Store)
		for _, s := range must(c.Subscriptions(f.T.Context())) {
			if s.Lag > 0 || s.Name == relay && s.Parked != parked {
				return false
			}
		}
		return stored == f.Stored(f.Store)
	})
}

// pages returns all of a list, read in pages of the given size.
func pages[T any](t *testing.T, size int, read func(admin.Paging) (admin.Page[T], error)) (all []T) {
	t.Helper()
	for paging := (admin.Paging{Limit: size}); ; {
		page := must(read(paging))
		if all, paging.After = append(all, page.Items...), page.Next; page.Next == "" {
			require.LessOrEqual(t, len(page.Items), size)
			return all
		}
		require.Len(t, page.Items, size)
	}
}
