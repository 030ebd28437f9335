package store

import "context"

// Transactor is a [Store] whose database can hold its users' tables too. T is
// what they write those with.
type Transactor[T any] interface {
	// Begin starts a transaction. Those of one name run one at a time, on all nodes.
	Begin(ctx context.Context, name string) (Transaction[T], error)
}

// Transaction joins users' statements with a swap. Its methods are not safe for
// concurrent use.
type Transaction[T any] interface {
	// Try runs statements. If these are at fault, failed says how; if the store is,
	// err does. After either, the transaction can only be rolled back.
	Try(statements func(tx T) error) (failed, err error)
	// Commit stores what the statements wrote together with a [Store.Swap], both
	// or neither. Its errors mean what that method's do.
	Commit(ctx context.Context, cells []Cell) error
	// Rollback ends the transaction, unless that is done. It must be called.
	Rollback()
}
