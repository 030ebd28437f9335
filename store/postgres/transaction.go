package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

const (
	// rollbackPatience limits the wait for a rollback. After that the connection is dropped, which also rolls back.
	rollbackPatience = time.Second
	// swapRefused is the code of the error that the function "refuse" raises.
	swapRefused = "TR001"
)

var (
	errIdled    = errors.New("the handler took 5 s or more and lost its transaction, as one does that leaves it idle so long")
	errNotYours = errors.New("a handler may not end the transaction: it commits with the projection's progress")
)

// Begin implements [store.Transactor]. The server ends a transaction that idles for 5 s.
// No prepared statement lasts from one transaction to the next.
func (s *Store) Begin(ctx context.Context, name string) (store.Transaction[pgx.Tx], error) {
	t, err := s.begin(ctx, name)
	if err != nil {
		return nil, err
	}
	// Pgx keeps the types of a statement's parameters, and after a column has become
	// wider it would go on rounding values to the old type. This makes it forget them.
	if err := t.conn.DeallocateAll(ctx); err != nil {
		t.Rollback()
		return nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return t, nil
}

// begin waits for the name's turn. Batches of two nodes would otherwise take the same
// rows in different orders, and deadlock. The patience outlasts the statements of a commit,
// since one that streams its rows looks like a silent node. A constraint is checked at
// once, where the commit that breaks it can be told from the rest of its batch.
func (s *Store) begin(ctx context.Context, name string) (*transaction, error) {
	conn, release, err := s.acquire(ctx, s.shares.transactions)
	if err != nil {
		return nil, err
	}
	t := &transaction{store: s, conn: conn, release: sync.OnceFunc(release)}
	t.tx, err = conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: fmt.Sprintf(
		"%s; %s; SET CONSTRAINTS ALL IMMEDIATE; SELECT %s.take_turn('%d', '11 s', false)",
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
	return t.explain(start, statements(handlerTx{t.tx}))
}

// Flush has nothing to do, since statements run at once.
func (*transaction) Flush(context.Context) error { return nil }

// explain is given the result of users' statements, and since when the transaction may
// have been idle. It adds to that what they have done to the transaction.
func (t *transaction) explain(since time.Time, err error) error {
	switch link := t.conn.PgConn(); {
	case errors.Is(err, context.DeadlineExceeded): // which closes the connection too
		return err
	case time.Since(since) >= idleLimit && !t.answers():
		return errors.Join(errIdled, err)
	case link.IsClosed() || isTransient(err):
		return fmt.Errorf("%w: %w", store.ErrUnavailable, cmp.Or(err, pgconn.ErrConnClosed))
	case link.IsBusy():
		return cmp.Or(err, errors.New("the handler left the rows of a query open"))
	case link.TxStatus() == 'E':
		return cmp.Or(err, errors.New("a statement failed, and the handler did not return its error"))
	case link.TxStatus() == 'I':
		return errNotYours
	}
	return err
}

// isTransient reports whether the server blames a race, a lack of disk or memory, or its own state for an error.
func isTransient(err error) bool {
	answer, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc([]string{"08", "25006", "40", "53000", "531", "532", "533", "57P"}, func(class string) bool {
		return strings.HasPrefix(answer.Code, class)
	})
}

func (t *transaction) answers() bool {
	ctx, cancel := context.WithTimeout(context.Background(), idleLimit)
	defer cancel()
	return t.conn.PgConn().IsBusy() || t.conn.Ping(ctx) == nil
}

func (t *transaction) Commit(ctx context.Context, swap store.Swap) error {
	s, swaps := t.store, []store.Swap{swap}
	if err := bounds.Swaps(s.info, swaps); err != nil {
		return err
	}
	call := newSwapCall(swaps)
	err := commit(ctx, t.conn, slices.Concat(
		[]statement{{sql: "SET CONSTRAINTS ALL IMMEDIATE"}}, // a trigger that a handler has deferred must not run in the store's schema
		s.enter,
		[]statement{s.call("refuse(lost, conflict)", "swap", nil, call.take(s.label)...)},
	))
	if answer, refused := hasCode(err, swapRefused); refused {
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

// handlerTx is the transaction that a handler gets. It refuses to commit or roll back.
type handlerTx struct{ pgx.Tx }

func (handlerTx) Commit(context.Context) error   { return errNotYours }
func (handlerTx) Rollback(context.Context) error { return errNotYours }
