package console_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/console"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(stoppingChromium{m}, rig.IgnoreLastProbe()) }

type Bill struct {
	Status string          `json:"status"`
	Note   string          `json:"note"`
	Serial uint64          `json:"serial"`
	Amount json.RawMessage `json:"amount,omitempty"`
}

type none struct{}

// remindNow is the note of an amendment that makes the reminder due, whose handler fails.
const remindNow = "remind now"

var (
	bill = domain.Kind{Context: "billing", Name: "bill"}

	issue  = domain.NewCommand[Bill](bill, "issue", domain.Creates)
	amend  = domain.NewCommand[Bill](bill, "amend")
	settle = domain.NewCommand[none](bill, "settle")

	issued  = domain.NewEvent[Bill](bill, "issued")
	amended = domain.NewEvent[Bill](bill, "amended")
	settled = domain.NewEvent[none](bill, "settled")

	reminder   = domain.NewTimer[none](bill, "reminder")
	errSettled = domain.NewRejection(bill, "settled-already")

	bills = domain.NewAggregate(bill,
		domain.Handle(issue, func(_ Bill, c Bill) (domain.Events, error) {
			return issued.Of(c).And(reminder.Set(36*time.Hour, none{})), nil
		}),
		domain.Handle(amend, func(_ Bill, c Bill) (domain.Events, error) {
			if c.Note == remindNow {
				return amended.Of(c).And(reminder.Set(0, none{})), nil
			}
			return amended.Of(c), nil
		}),
		domain.Handle(settle, func(b Bill, _ none) (domain.Events, error) {
			if b.Status == "settled" {
				return nil, errSettled.Withf("it was settled with the note %s", b.Note)
			}
			return settled.Of(none{}), nil
		}),
		domain.OnTimer(reminder, func(Bill, none) (domain.Events, error) { return nil, errors.New("the post is on strike") }),
		domain.Apply(issued, func(b *Bill, e Bill) { *b = e; b.Status = "open" }),
		domain.Apply(amended, func(b *Bill, e Bill) { b.Note = e.Note }),
		domain.Apply(settled, func(b *Bill, _ none) { b.Status = "settled" }),
	)
)

// billing is a service whose saga settles each bill. While the bank is down, it parks the bill with its note as the reason.
type billing struct {
	t      *testing.T
	config troupe.Config
	node   *troupe.Node

	bankIsDown atomic.Bool
	// notesFail makes the projection's function fail.
	notesFail atomic.Bool
	// projected counts the runs of the projection's function.
	projected atomic.Int64
}

func startBilling(t *testing.T, token string, configure ...func(*troupe.Config)) (*billing, *browser) {
	t.Helper()
	findChromium(t)
	t.Parallel()
	s := &billing{t: t}
	collect := saga.New("billing", "collect", saga.Calls(settle), saga.On(issued, func(ctx context.Context, run *saga.Run, e Bill) error {
		if s.bankIsDown.Load() {
			return saga.Unrecoverable(errors.New(e.Note))
		}
		_, err := run.Call(ctx, settle.To(run.Source.ID, none{}))
		return err
	}))
	notes := saga.NewProjection("billing", "notes", saga.Project(issued, func(rows *saga.Rows[string], e Bill) error {
		if s.projected.Add(1); s.notesFail.Load() {
			return errors.New("no room for notes")
		}
		rows.Put(rows.Source.ID, e.Note)
		return nil
	})).WithPolicy(saga.Policy{Attempts: 1000})
	s.config = troupe.Config{
		Aggregates: []domain.Definition{bills}, Sagas: []*saga.Saga{collect}, Projections: []saga.AnyProjection{notes},
		Store: memory.New(), Gossip: ":0", Logger: rig.New(t).Logger("billing"),
		Admin:         troupe.Admin{Address: ":0", Token: token, Console: console.Handler()},
		Subscriptions: saga.Policy{SaveInterval: 50 * time.Millisecond},
	}
	for _, change := range configure {
		change(&s.config)
	}
	s.node = s.addNode()
	s.config.Seeds = []string{s.node.Addresses().Gossip}
	b := newBrowser(t, "http://"+s.node.Addresses().Admin)
	b.hurry()
	return s, b
}

func (s *billing) addNode() *troupe.Node {
	s.t.Helper()
	node, err := troupe.Start(s.t.Context(), s.config)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, node.Stop(context.WithoutCancel(s.t.Context()))) })
	return node
}

func (s *billing) send(request domain.Request) domain.Result {
	s.t.Helper()
	result, err := s.node.Send(s.t.Context(), request)
	require.NoError(s.t, err)
	return result
}

// issue returns once the saga has settled the bill.
func (s *billing) issue(request domain.Request) {
	s.t.Helper()
	_, err := s.node.Send(s.t.Context(), request.WaitFor(domain.Handled("billing", "collect")))
	require.NoError(s.t, err)
}

// park returns once the saga has parked the bills, and leaves the bank well again.
func (s *billing) park(requests ...domain.Request) {
	s.t.Helper()
	s.bankIsDown.Store(true)
	defer s.bankIsDown.Store(false)
	for _, request := range requests {
		_, err := s.node.Send(s.t.Context(), request.WaitFor(domain.Handled("billing", "collect")))
		require.ErrorIs(s.t, err, domain.ErrParked)
	}
}
