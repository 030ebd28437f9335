package format_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// The service that wrote the samples. Its stored names and shapes must stay as they are.

type Account struct {
	Balance   int64    `json:"balance"`
	Reminders []string `json:"reminders,omitempty"`
}

type Entry struct {
	Pence int64  `json:"pence,omitzero"`
	To    string `json:"to,omitzero"`
	Memo  string `json:"memo,omitzero"`
}

type Reminder struct {
	Key string `json:"key"`
	// Seconds is when it is due, and 0 cancels it.
	Seconds int64 `json:"seconds,omitzero"`
}

// These memos, and the first as a reminder's key, are what the bank stumbles over while it is faulty.
const (
	fails   = "fails"   // the saga, after its calls, or a firing
	hangs   = "hangs"   // the saga, after its call
	poisons = "poisons" // the projection
)

var (
	account = domain.Kind{Context: "bank", Name: "account"}

	open   = domain.NewCommand[Entry](account, "open", domain.Creates)
	credit = domain.NewCommand[Entry](account, "credit")
	send   = domain.NewCommand[Entry](account, "send")
	refund = domain.NewCommand[Entry](account, "refund", domain.Internal)
	remind = domain.NewCommand[Reminder](account, "remind")

	credited = domain.Evolve(domain.NewEvent[Entry](account, "credited"), 2, func(e Entry) Entry { return e })
	sent     = domain.NewEvent[Entry](account, "sent")
	reminded = domain.NewEvent[Reminder](account, "reminded")
	reminder = domain.NewTimer[Reminder](account, "reminder")

	errOverdrawn = domain.NewRejection(account, "overdrawn")
	errFaulty    = saga.Unrecoverable(errors.New("the bank is faulty"))
)

// clerk sends all that comes over HTTP.
var clerk = auth.Principal{Operator: "clerk", Owner: "olive", Space: "eu", Facts: map[string]string{domain.FactAppID: "till"}}

type bank struct {
	faulty  bool
	applied atomic.Int64 // credits, live or replayed
	// repeated holds the request ids of the sagas' calls that were answered as duplicates.
	repeated sync.Map
}

func (b *bank) accounts() *domain.Aggregate[Account] {
	receive := func(_ Account, e Entry) (domain.Events, error) {
		if e.Pence == 0 {
			return nil, nil
		}
		return credited.Of(e), nil
	}
	return domain.NewAggregate(account,
		domain.Handle(open, receive), domain.Handle(credit, receive), domain.Handle(refund, receive),
		domain.Handle(send, func(a Account, e Entry) (domain.Events, error) {
			if e.Pence > a.Balance {
				return nil, errOverdrawn.Withf("you have %d", a.Balance).WithDetails(Entry{Pence: a.Balance})
			}
			return sent.Of(e), nil
		}),
		domain.Handle(remind, func(_ Account, r Reminder) (domain.Events, error) {
			if r.Seconds == 0 {
				return reminder.For(r.Key).Cancel(), nil
			}
			return reminder.For(r.Key).Set(time.Duration(r.Seconds)*time.Second, r), nil
		}),
		domain.OnTimer(reminder, func(_ Account, r Reminder) (domain.Events, error) {
			if b.faulty && r.Key == fails {
				return nil, errFaulty
			}
			return reminded.Of(r).And(credited.Of(Entry{Pence: 1})), nil
		}),
		domain.Apply(credited, func(a *Account, e Entry) { a.Balance += e.Pence; b.applied.Add(1) }),
		domain.Apply(sent, func(a *Account, e Entry) { a.Balance -= e.Pence }),
		domain.Apply(reminded, func(a *Account, r Reminder) { a.Reminders = append(a.Reminders, r.Key) }),
	)
}

func (b *bank) call(ctx context.Context, run *saga.Run, request domain.Request, memo string) error {
	result, err := run.Call(ctx, request.WithKey(run.ID)) // so that the stored request id pins that id too
	switch {
	case err != nil:
		return err
	case result.Duplicate:
		b.repeated.Store(result.RequestID, memo)
	case b.faulty && memo == hangs:
		<-ctx.Done()
		return ctx.Err()
	}
	if b.faulty && memo == fails {
		return errFaulty
	}
	return nil
}

func (b *bank) sagas() []*saga.Saga {
	return []*saga.Saga{
		saga.New("bank", "transfers", saga.Calls(refund),
			saga.On(sent, func(ctx context.Context, run *saga.Run, e Entry) error {
				return b.call(ctx, run, credit.To(e.To, Entry{Pence: e.Pence, Memo: e.Memo}), e.Memo)
			}),
			saga.OnRejected(credit, func(ctx context.Context, run *saga.Run, r saga.Rejected[Entry]) error {
				return b.call(ctx, run, refund.To(run.Source.ID, r.Body), r.Body.Memo)
			})),
		// This one has no compensation, so a rejection parks.
		saga.New("bank", "gifts", saga.Calls(credit), saga.On(credited, func(ctx context.Context, run *saga.Run, e Entry) error {
			if e.To == "" {
				return nil
			}
			return b.call(ctx, run, credit.To(e.To, Entry{Pence: 1}), "")
		})),
	}
}

// memos sums the credits that have each memo.
func (b *bank) memos() *saga.Projection[Entry] {
	return saga.NewProjection("bank", "memos", saga.Project(credited, func(rows *saga.Rows[Entry], e Entry) error {
		if b.faulty && e.Memo == poisons {
			return errFaulty
		}
		if e.Memo != "" {
			rows.Update(e.Memo, func(sum *Entry) { sum.Pence += e.Pence })
		}
		return nil
	})).WithRevision(2)
}

const ledgerTable = "CREATE TABLE ledger (pence bigint)"

var ledger = saga.NewSQLProjection("bank", "ledger", saga.Write(sent, func(ctx context.Context, tx pgx.Tx, _ saga.Cause, e Entry) error {
	_, err := tx.Exec(ctx, "INSERT INTO ledger VALUES ($1)", e.Pence)
	return err
}))

// node is the bank, running.
type node struct {
	*troupe.Node
	*bank
	club
	t        *testing.T
	accounts *domain.Aggregate[Account]
	memos    *saga.Projection[Entry]
}

func start(t *testing.T, s store.Store, faulty bool) *node {
	b := &bank{faulty: faulty}
	n := &node{bank: b, t: t, accounts: b.accounts(), memos: b.memos()}
	config := troupe.Config{
		Store: s, Aggregates: []domain.Definition{n.accounts}, Sagas: b.sagas(), Projections: []saga.AnyProjection{n.memos},
		Subscriptions: saga.Policy{Attempts: 1, SaveInterval: 20 * time.Millisecond, SlowRetry: time.Second},
		Authenticate:  func(*http.Request) (auth.Principal, error) { return clerk, nil },
		Logger:        slog.New(slog.DiscardHandler),
	}
	if n.addTo(&config, faulty); faulty {
		config.Subscriptions.SlowRetry = time.Hour
	}
	if _, hasTables := s.(store.Transactor[pgx.Tx]); hasTables {
		config.Projections = append(config.Projections, ledger)
	}
	var err error
	n.Node, err = troupe.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(n.stop)
	return n
}

func (n *node) stop() { require.NoError(n.t, n.Stop(context.WithoutCancel(n.t.Context()))) }

func (n *node) must(request domain.Request) domain.Result {
	n.t.Helper()
	result, err := n.Send(n.t.Context(), request)
	require.NoError(n.t, err)
	return result
}
