package peer

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/troupe/troupe/bench/load"
)

// Ping makes one round trip to the database, which does no work for it.
var Ping = load.NewSide("one round trip", load.Database, func(ctx context.Context, site load.Site) (load.System, error) {
	pool, err := connect(ctx, site)
	return &pings{pool: pool}, err
})

type pings struct {
	pool     *pgxpool.Pool
	answered atomic.Int64
}

func (p *pings) Send(ctx context.Context, _ load.Command) error {
	var one int64
	err := p.pool.QueryRow(ctx, "select 1").Scan(&one)
	p.answered.Add(one)
	return err
}

func (p *pings) Total(context.Context) (int64, error) { return p.answered.Load(), nil }
