package peer

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/troupe/troupe/bench/load"
)

var (
	// Pgx reads an aggregate's version and inserts the next event, with no transaction around the two.
	Pgx = load.NewSide("pgx: read the version, insert", load.Database, func(ctx context.Context, site load.Site) (load.System, error) {
		return openEvents(ctx, site)
	})

	// ActorsOnPostgres keeps the version in memory, and only inserts.
	ActorsOnPostgres = load.NewSide("an actor that inserts each", load.Database, func(ctx context.Context, site load.Site) (load.System, error) {
		table, err := openEvents(ctx, site)
		return actorsOn(table), err
	})
)

// connect returns a pool that stays full. Pgx prepares each statement once on each connection.
func connect(ctx context.Context, site load.Site) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(site.Location)
	if err != nil {
		return nil, err
	}
	config.MinConns, config.MaxConns = int32(site.Connections), int32(site.Connections)
	return pgxpool.NewWithConfig(ctx, config)
}

// events is one table with one index. Its types are those that cost the server least.
type events struct{ pool *pgxpool.Pool }

func openEvents(ctx context.Context, site load.Site) (events, error) {
	pool, err := connect(ctx, site)
	if err == nil {
		_, err = pool.Exec(ctx, `create table events (aggregate text collate "C", version bigint, event bytea not null, primary key (aggregate, version))`)
	}
	return events{pool}, err
}

// Send holds one connection for both statements, so it queues for the pool once.
// If another command takes the version in between, it starts again.
func (e events) Send(ctx context.Context, command load.Command) error {
	event, err := json.Marshal(&command.Body.Payment)
	if err != nil {
		return err
	}
	return e.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		for {
			var version int64
			err := conn.QueryRow(ctx, `select coalesce(max(version), 0) from events where aggregate = $1`, command.Key).Scan(&version)
			if err == nil {
				err = insert(ctx, conn, command.Key, version+1, event)
			}
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != pgerrcode.UniqueViolation {
				return err
			}
		}
	})
}

func (e events) write(ctx context.Context, key string, version int64, event []byte) error {
	return e.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error { return insert(ctx, conn, key, version, event) })
}

func insert(ctx context.Context, conn *pgxpool.Conn, key string, version int64, event []byte) error {
	_, err := conn.Exec(ctx, `insert into events values ($1, $2, $3)`, key, version, event)
	return err
}

func (e events) Total(ctx context.Context) (sum int64, err error) {
	err = e.pool.QueryRow(ctx, `select coalesce(sum((convert_from(event, 'UTF8')::json->>'amount')::int), 0) from events`).Scan(&sum)
	return sum, err
}
