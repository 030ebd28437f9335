package ours

import (
	"context"
	"math/rand/v2"

	"github.com/jackc/pgx/v5"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/saga"
)

// IntoTable has a projection that queues an upsert for each commit, and its table is what must add up.
// Some commands wait for it, so the callers can go no faster than it does.
var IntoTable = load.NewSide("troupe with a queued SQL projection", load.Database, openTable)

// waitEvery is how many commands there are for each that waits.
const waitEvery = 64

var (
	balancesTable = saga.NewSQLProjection("bank", "table",
		saga.Write(paid, func(_ context.Context, batch *pgx.Batch, cause saga.Cause, e load.Payment) error {
			batch.Queue("INSERT INTO balances VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET pence = balances.pence + $2", cause.Source.ID, e.Amount)
			return nil
		}))
	inTable = domain.Handled("bank", "table")
)

type tabled struct{ *Bank }

func openTable(ctx context.Context, site load.Site) (load.System, error) {
	if err := pgtest.Exec(ctx, site.Location, "CREATE TABLE balances (id text PRIMARY KEY, pence bigint NOT NULL)"); err != nil {
		return nil, err
	}
	b, err := Start(ctx, site, troupe.Config{Projections: []saga.AnyProjection{balancesTable}})
	return tabled{b}, err
}

func (t tabled) Send(ctx context.Context, command load.Command) error {
	request := payment(command)
	if rand.IntN(waitEvery) == 0 {
		request = request.WaitFor(inTable)
	}
	return t.send(ctx, request)
}

// Total first waits for a payment of nothing. The projection keeps the order, so all others are in the table then.
func (t tabled) Total(ctx context.Context) (sum int64, err error) {
	if err := t.send(ctx, pay.To(load.Key(0), load.Payment{}).WaitFor(inTable)); err != nil {
		return 0, err
	}
	conn, err := pgx.Connect(ctx, t.site.Location)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SELECT sum(pence) FROM balances").Scan(&sum)
	return sum, err
}
