package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/troupe/troupe/store"
)

// BeginQueued implements [store.QueueTransactor]. A flush takes two round trips, and
// runs the callbacks of the queued queries in order. Arguments are encoded only then.
// The server ends a transaction that goes without a flush for 5 s.
func (s *Store) BeginQueued(ctx context.Context, name string) (store.Transaction[*pgx.Batch], error) {
	t, err := s.begin(ctx, name)
	if err != nil {
		return nil, err
	}
	return &queued{transaction: t, idleSince: time.Now()}, nil
}

type queued struct {
	*transaction
	queries   []*pgx.QueuedQuery
	idleSince time.Time
}

// Try lends a batch of its own to each function, so that none can change what another has queued.
func (q *queued) Try(statements func(*pgx.Batch) error) error {
	var batch pgx.Batch
	err := statements(&batch)
	q.queries = append(q.queries, batch.QueuedQueries...)
	return err
}

func (q *queued) Flush(ctx context.Context) error {
	if len(q.queries) == 0 {
		return nil
	}
	err := q.explain(q.idleSince, runQueries(ctx, q.conn, q.queries))
	q.queries, q.idleSince = nil, time.Now()
	return err
}

func (q *queued) Commit(ctx context.Context, swap store.Swap) error {
	if len(q.queries) > 0 {
		return errors.New("the transaction has statements that were queued and not flushed")
	}
	return q.transaction.Commit(ctx, swap)
}
