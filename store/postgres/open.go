package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
)

// Options configure [Open] and [OpenConfig]. The zero value suits most uses.
type Options struct {
	// Schema holds the store's tables: "troupe" by default. Each service needs its own.
	Schema string
	// Partitions is the number of partitions for a new store. If it is set, an existing store must match it.
	Partitions int
	// MustExist makes Open fail instead of creating a store.
	MustExist bool
	// AssumeDurable states that a server with fsync off keeps its commits by other means, as one
	// does whose storage is a replicated service. Any other such server can lose them in a crash.
	AssumeDurable bool
}

const (
	maxIdentifier = 63 // in bytes; the server would truncate a longer one
	// frozenClientGuard makes the server end a transaction, and release its locks, if the client stops responding.
	frozenClientGuard = "SET LOCAL idle_in_transaction_session_timeout = '5s'"
	idleLimit         = 5 * time.Second // as in the guard
)

// Open opens the store in the database that a URL names, and makes one if there
// is none. Any number of nodes may do so at once. It migrates a store of an older
// format, which nodes of older builds can then no longer use.
//
// The URL takes the parameters of [pgxpool.ParseConfig], libpq's "keepalives" and the like, and
// "schema" and "assume_durable" in place of those options. The pool has up to 8 connections by default.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	// The connect timeout does not apply to cancel requests, but the dialer's timeout does.
	config.ConnConfig.DialFunc = (&net.Dialer{Timeout: cmp.Or(config.ConnConfig.ConnectTimeout, defaultConnectTimeout)}).DialContext
	return OpenConfig(ctx, config, options)
}

// OpenConfig is like [Open], for settings that a URL cannot express, such as a tracer or a rotating password. The
// config must come from [pgxpool.ParseConfig], and is not changed.
func OpenConfig(ctx context.Context, config *pgxpool.Config, options Options) (*Store, error) {
	config, err := withParameters(config, &options)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), adapted(config))
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	s := &Store{pool: pool, schema: pgx.Identifier{options.Schema}.Sanitize(), shares: newShares(config.MaxConns)}
	s.enter = []statement{{sql: "SET LOCAL search_path = " + s.schema + ", pg_temp"}}
	if options.AssumeDurable {
		s.enter = append(s.enter, statement{sql: "SET LOCAL troupe.assume_durable = on"})
	}
	err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: beginWrite + ";" + frozenClientGuard}, func(tx pgx.Tx) error {
		return s.open(ctx, tx, options)
	})
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("open the store in the schema %q: %w", options.Schema, err)
	}
	s.seed, s.confirmed = xxh3.HashString(s.info.ID), make([]atomic.Uint64, s.info.Partitions)
	return s, nil
}

func (s *Store) open(ctx context.Context, tx pgx.Tx, options Options) (err error) {
	if len(options.Schema) > maxIdentifier || strings.ContainsRune(options.Schema, 0) {
		return fmt.Errorf("a schema's name has at most %d bytes, and no NUL", maxIdentifier)
	}
	var enter strings.Builder
	for _, st := range s.enter {
		enter.WriteString(st.sql + ";")
	}
	// Of nodes that start at once, one makes or migrates the store while the others wait here.
	if _, err := tx.Exec(ctx, fmt.Sprintf("%s SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock('%d')",
		&enter, int64(xxh3.HashString("troupe/"+options.Schema)))); err != nil {
		return err
	}
	var version int
	var encoding string
	var hasSchema, hasLabel bool
	err = tx.QueryRow(ctx, `SELECT current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'),
		EXISTS (SELECT FROM pg_namespace WHERE nspname = $1), EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'label')`,
		options.Schema).Scan(&version, &encoding, &hasSchema, &hasLabel)
	switch {
	case err != nil:
	case version < 15:
		err = fmt.Errorf("the server is PostgreSQL %d, and the store needs 15 or later", version)
	case encoding != "UTF8":
		err = fmt.Errorf("the database has the encoding %s, and the store needs UTF8", encoding)
	case hasLabel:
		err = s.resume(ctx, tx, options.Partitions)
	case options.MustExist:
		err = errors.New("there is none")
	default:
		err = s.create(ctx, tx, options.Partitions, hasSchema)
	}
	if err != nil {
		return err
	}
	var taken uint64
	s.label = text(labelID(store.Format, s.info.ID))
	err = tx.QueryRow(ctx, "SELECT advance($1, $2, 0)", string(s.label), counterLock).Scan(&taken) // which also checks the server, as each call does
	s.taken.Store(taken)
	return err
}
