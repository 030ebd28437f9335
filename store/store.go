package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

const (
	// Format is the version of the stored format. A store records it when it is
	// made, migrates an older one when it is opened, and refuses a newer one.
	Format = 2
	// DefaultPartitions is the partition count of a store made without one.
	DefaultPartitions = 64
	// MaxPartitions is the most partitions that a store can have.
	MaxPartitions = 4096
)

// Store is durable storage shared by all nodes of a service.
//
// Methods are safe for concurrent use, from any number of nodes, and each can be done in one round trip to a
// database. A method that waits for a network returns when its context ends. No method reveals anything that is not
// yet synced to disk, not even as a conflict, and each sees every write that returned before it began. A read of
// damaged data fails with [ErrDamaged]. A read that fails because some partitions are unreachable, while others are
// not, may say so with an [OutageError].
//
// Partitions are numbered from 0. A call that names a partition outside the range fails, and has no effect.
//
// A method does not change its arguments, and does not keep them after it returns. It may keep the strings and byte
// slices in them, so nobody may change those afterwards. The same goes for the strings and byte slices of a result.
type Store interface {
	// Info describes the store. It is the same on every node, and never changes.
	Info() Info

	// Append runs appends to distinct partitions with one sync, and returns one
	// result for each, in order. One append's failure does not affect the others, unless
	// one is [Append.Atomic]. Each is checked and stored in one step: see [Append] for the condition.
	//
	// After an error, of the call or of one append, it is unknown whether the records are or will be stored, unless
	// the error matches [ErrConflict] or [ErrUnavailable]. An append is stored whole or not at all.
	Append(ctx context.Context, appends []Append) ([]Appended, error)

	// Load answers each query, in order. Each answer is as of one moment.
	Load(ctx context.Context, queries []Query) ([]History, error)

	// Tails reads each span of a log, in order and all as of one moment.
	Tails(ctx context.Context, spans []Span) ([]Tail, error)

	// Heads returns the head of every partition, by partition and as of one moment.
	Heads(ctx context.Context) ([]Head, error)

	// Cells lists the cells in each range, in order and all as of one moment.
	Cells(ctx context.Context, ranges []Range) ([][]Cell, error)

	// Get returns the cell under each key, in order and as of one moment. One that
	// does not exist has a nil value and revision 0.
	Get(ctx context.Context, keys []string) ([]Cell, error)

	// Swap runs swaps one after another with one sync, and returns for each nil, or
	// the error that refused it: [ErrLost] or [ErrConflict]. A refusal does not affect
	// the others. An error of the call leaves them in doubt as it does an append.
	Swap(ctx context.Context, swaps []Swap) ([]error, error)

	// Erase runs erasures one after another, and returns for each nil, or the error that
	// refused it: see [Erasure.Apply]. A refusal does not affect the others. An error of the
	// call leaves each in doubt as it does an append. An erasure is stored whole or not at
	// all, and every later read sees it. A read that overlaps it may see some of its records
	// as they were. It conflicts with no append.
	Erase(ctx context.Context, erasures []Erasure) ([]error, error)

	// Purge removes the traces of what Erase has replaced or removed before the call, and of the
	// values and keys that Swap has, also in an earlier process. When it returns nil, they are in
	// no file that the store keeps, nor in a backup that is begun afterwards. The files of a
	// database server are beyond it. It may take long, and other calls go on meanwhile.
	Purge(ctx context.Context) error

	// Close waits for calls in progress. Later calls fail with [ErrUnavailable]. Close may be called more than once.
	Close() error
}

var (
	// ErrConflict says that a write was refused because another came first.
	ErrConflict = errors.New("store: conflict")
	// ErrLost says that a swap or an erasure was refused because a record that it names
	// is not in the log, as after a failover to a standby that lacked it.
	ErrLost = errors.New("store: the log has lost a record")
	// ErrDamaged says that the data that a read needs is corrupt. Other reads may still work.
	ErrDamaged = errors.New("store: damaged")
	// ErrUnavailable says that a call certainly had no effect.
	ErrUnavailable = errors.New("store: unavailable")
)

// PageBytes bounds what a read returns for one query, span or range.
const PageBytes = 4 << 20

// Info holds the properties that are fixed when a store is created.
type Info struct {
	// ID is random, so that nodes can detect that they use different stores.
	ID string
	// Partitions is the number of logs, from 1 to [MaxPartitions].
	Partitions int
}

// NewInfo describes a new store, with [DefaultPartitions] if partitions is 0.
func NewInfo(partitions int) (Info, error) {
	if partitions < 0 || partitions > MaxPartitions {
		return Info{}, fmt.Errorf("a store has 1 to %d partitions, not %d", MaxPartitions, partitions)
	}
	return Info{ID: rand.Text(), Partitions: cmp.Or(partitions, DefaultPartitions)}, nil
}

// Check validates the saved info and format of a store that is being opened. It fails if this build cannot read the
// format, or if partitions is not 0 and differs from the store's count.
func (info Info) Check(format, partitions int) error {
	switch {
	case format > Format:
		return fmt.Errorf("it has format %d, and this build reads up to %d; use a newer build", format, Format)
	case format < 1 || info.ID == "" || info.Partitions < 1 || info.Partitions > MaxPartitions:
		return errors.New("its label is unreadable: the format, id or partition count is missing or wrong")
	case partitions != 0 && partitions != info.Partitions:
		return fmt.Errorf("it has %d partitions, not %d; the count is fixed when a store is made", info.Partitions, partitions)
	}
	return nil
}
