package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/troupe/troupe/store"
)

// Options tune [Open] and [New]. The zero value is right for most.
type Options struct {
	// Schema holds the store's tables: "troupe" by default. Each service needs its own.
	Schema string
	// Partitions is the count for a new store. If set, an existing store must have it.
	Partitions int
	// MustExist refuses to make a new store.
	MustExist bool
}

var (
	//go:embed tables.sql
	tables string
	//go:embed functions.sql
	functions string
)

const (
	defaultConnections    = 8
	defaultConnectTimeout = 5 * time.Second
	defaultPingTimeout    = time.Second
	maxIdentifier         = 63 // bytes; the server would cut a longer one short
	// frozenClientGuard ends a transaction, with its locks, whose client has gone silent.
	frozenClientGuard = "SET LOCAL idle_in_transaction_session_timeout = '5s'"
	idleLimit         = 5 * time.Second // as in the guard
)

// Open opens the store in the database that a URL names, and makes one if there
// is none. Any number of nodes may do so at once.
//
// The URL takes libpq's parameters, those of [pgxpool.ParseConfig], and
// "schema" in place of [Options.Schema]. The pool has up to 8 connections by default.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	conn := config.ConnConfig
	options.Schema = cmp.Or(options.Schema, conn.RuntimeParams["schema"])
	delete(conn.RuntimeParams, "schema")
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "troupe")
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // so that no statement is left prepared in a session
	boundSilences(config)
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConnections
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	s, err := New(ctx, pool, options)
	if err != nil {
		pool.Close()
		return nil, err
	}
	s.ownsPool = true
	return s, nil
}

// boundSilences keeps a server that has vanished without a word, as in a failover,
// from holding the pool's connections for long.
func boundSilences(config *pgxpool.Config) {
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, defaultConnectTimeout)
	conn.DialFunc = (&net.Dialer{Timeout: conn.ConnectTimeout}).DialContext // for requests to cancel, too
	config.PingTimeout = cmp.Or(config.PingTimeout, defaultPingTimeout)
	config.BeforeClose = func(broken *pgx.Conn) {
		if broken.IsClosed() { // pgx would keep its place for 15 s, waiting for the server to hang up
			_ = broken.PgConn().Conn().Close()
		}
	}
}

// New is [Open] on a pool of the caller's. Commands wait while the pool has no
// connection to spare, so it should have a few more than its other users need.
func New(ctx context.Context, pool *pgxpool.Pool, options Options) (*Store, error) {
	options.Schema = cmp.Or(options.Schema, "troupe")
	s := &Store{pool: pool, schema: pgx.Identifier{options.Schema}.Sanitize()}
	s.transactions = semaphore.NewWeighted(max(int64(pool.Config().MaxConns)/2, 1))
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: beginWrite + ";" + frozenClientGuard}, func(tx pgx.Tx) error {
		return s.open(ctx, tx, options)
	})
	if err != nil {
		return nil, fmt.Errorf("open the store in the schema %q: %w", options.Schema, err)
	}
	s.seed = xxh3.HashString(s.info.ID)
	s.lockSpace = int(s.seed >> 33)
	return s, nil
}

func (s *Store) open(ctx context.Context, tx pgx.Tx, options Options) (err error) {
	if len(options.Schema) > maxIdentifier || strings.ContainsRune(options.Schema, 0) {
		return fmt.Errorf("a schema's name has at most %d bytes, and no NUL", maxIdentifier)
	}
	// Of nodes that start at once, one makes the store while the others wait here.
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", int64(xxh3.HashString("troupe/"+options.Schema))); err != nil {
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
		err = s.readLabel(ctx, tx, options.Partitions)
	case options.MustExist:
		err = errors.New("there is none")
	default:
		err = s.create(ctx, tx, options.Partitions, hasSchema)
	}
	if err == nil {
		_, err = tx.Exec(ctx, "SELECT "+s.schema+".insist_on_durability()")
	}
	return err
}

func (s *Store) readLabel(ctx context.Context, tx pgx.Tx, partitions int) error {
	var format int
	if err := tx.QueryRow(ctx, "SELECT format, id, partitions FROM "+s.schema+".label").Scan(&format, &s.info.ID, &s.info.Partitions); err != nil {
		return fmt.Errorf("its label is unreadable: %w", err)
	}
	return s.info.Check(format, partitions)
}

func (s *Store) create(ctx context.Context, tx pgx.Tx, partitions int, hasSchema bool) (err error) {
	if s.info, err = store.NewInfo(partitions); err != nil {
		return err
	}
	script := "SET LOCAL search_path = " + s.schema + ", pg_temp;\n" + tables + functions
	if !hasSchema { // IF NOT EXISTS would need the right to make schemas even so
		script = "CREATE SCHEMA " + s.schema + ";\n" + script
	}
	if _, err := tx.Exec(ctx, script); err != nil {
		return fmt.Errorf("make its tables: %w", err)
	}
	_, err = tx.Exec(ctx, "INSERT INTO "+s.schema+".label VALUES ($1, $2, $3)", store.Format, s.info.ID, s.info.Partitions)
	return err
}
