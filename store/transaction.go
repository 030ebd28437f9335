package store

import "context"

// Transactor is a [Store] whose database can hold its users' tables too. T is
// what they run statements with.
type Transactor[T any] interface {
	// Begin starts a transaction. Transactions with the same name run one at a time, across all nodes.
	Begin(ctx context.Context, name string) (Transaction[T], error)
}

// QueueTransactor is like a [Transactor], but its T only queues statements. They go
// to the database together, at the next [Transaction.Flush].
type QueueTransactor[T any] interface {
	// BeginQueued starts a transaction, as [Transactor.Begin] does.
	BeginQueued(ctx context.Context, name string) (Transaction[T], error)
}

// Transaction joins users' statements with a swap. Its methods are not safe for
// concurrent use. After any error it can only be rolled back.
//
// An error of Try or Flush wraps [ErrUnavailable] if it may well pass, as after a lost
// connection or a deadlock. That is only a hint, since statements can cause those too.
// Whether the database is down, the caller finds out by writing without the statements.
type Transaction[T any] interface {
	// Try calls statements, and fails if that does, or leaves the transaction unusable.
	Try(statements func(tx T) error) error
	// Flush runs what is queued, if anything is.
	Flush(ctx context.Context) error
	// Commit stores what the statements wrote together with a swap, both or neither.
	// Its error is that of [SwapOne]. Nothing may be queued.
	Commit(ctx context.Context, swap Swap) error
	// Rollback ends the transaction, unless it has already ended. It must always be called.
	Rollback()
}
