package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// rollbackPatience bounds a rollback. Dropping the connection does as well.
const rollbackPatience = time.Second

// Begin implements [store.Transactor]. The server ends a transaction that idles for 5 s.
//
// Batches of two nodes would take the same rows in different orders, and
// deadlock. So they take turns instead. A constraint is checked at once, where the
// commit that breaks it can be told from the rest of its batch. The patience outlasts the
// statements of a commit, since one that streams its rows looks like a silent node.
func (s *Store) Begin(ctx context.Context, name string) (store.Transaction[pgx.Tx], error) {
	conn, release, err := s.acquire(ctx, s.transactions)
	if err != nil {
		return nil, err
	}
	t := &transaction{store: s, conn: conn, release: sync.OnceFunc(release)}
	t.tx, err = conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: fmt.Sprintf(
		"%s; %s; SET CONSTRAINTS ALL IMMEDIATE; SELECT %s.take_turn('%d', '11 s')",
		beginWrite, frozenClientGuard, s.schema, int64(xxh3.HashStringSeed(name, s.seed)))})
	if err != nil {
		t.release()
		return nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return t, nil
}

type transaction struct {
	store   *Store
	conn    *pgx.Conn // nil once ended
	tx      pgx.Tx
	release func()
}

func (t *transaction) Try(statements func(pgx.Tx) error) error {
	start := time.Now()
	failed := statements(lent{t.tx})
	switch link := t.conn.PgConn(); {
	case errors.Is(failed, context.DeadlineExceeded): // which closes the connection too
	case time.Since(start) >= idleLimit && !t.answers():
		failed = errors.Join(errIdled, failed)
	case link.IsClosed():
		failed = cmp.Or(failed, pgconn.ErrConnClosed)
	case link.IsBusy():
		failed = cmp.Or(failed, errors.New("the handler left the rows of a query open"))
	case link.TxStatus() == 'E':
		failed = cmp.Or(failed, errors.New("a statement failed, and the handler did not return its error"))
	case link.TxStatus() == 'I':
		failed = errNotYours
	}
	return failed
}

func (*transaction) Flush(context.Context) error { return nil }

// BeginQueued implements [store.QueueTransactor].
func (s *Store) BeginQueued(ctx context.Context, name string) (store.Transaction[*pgx.Batch], error) {
	t, err := s.Begin(ctx, name)
	if err != nil {
		return nil, err
	}
	return &queued{transaction: t.(*transaction)}, nil
}

type queued struct {
	*transaction
	batch pgx.Batch
}

func (q *queued) Try(statements func(*pgx.Batch) error) error { return statements(&q.batch) }

func (q *queued) Flush(ctx context.Context) error {
	batch := q.batch
	q.batch = pgx.Batch{}
	return q.transaction.Try(func(tx pgx.Tx) error { return tx.SendBatch(ctx, &batch).Close() })
}

var errIdled = errors.New("the handler took 5 s or more and lost its transaction, as one does that leaves it idle so long")

func (t *transaction) answers() bool {
	ctx, cancel := context.WithTimeout(context.Background(), idleLimit)
	defer cancel()
	return t.conn.PgConn().IsBusy() || t.conn.Ping(ctx) == nil
}

// swapRefused is the code of the error that the function "refuse" raises.
const swapRefused = "TR001"

func (t *transaction) Commit(ctx context.Context, swap store.Swap) error {
	s, swaps := t.store, []store.Swap{swap}
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return err
	}
	call := newSwapCall(swaps)
	err := commit(ctx, t.conn, []statement{s.call(s.schema+".refuse(lost, conflict)", "swap", call.take(s.info.ID)...).scan(nil, nil)})
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok && answer.Code == swapRefused {
		lost, _ := strconv.Atoi(answer.Hint) // the function puts a number there
		return call.refusal(lost, answer.Detail)
	}
	return err
}

func (t *transaction) Rollback() {
	if t.conn != nil && t.conn.PgConn().TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.Background(), rollbackPatience)
		defer cancel()
		_ = t.tx.Rollback(ctx) // if it fails, the connection is dropped
	}
	t.conn = nil
	t.release()
}

var errNotYours = errors.New("a handler may not end the transaction: it commits with the projection's progress")

// lent is a transaction as a handler gets it.
type lent struct{ pgx.Tx }

func (lent) Commit(context.Context) error   { return errNotYours }
func (lent) Rollback(context.Context) error { return errNotYours }
