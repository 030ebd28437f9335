// Package failure stops a Pebble store at its first failed write.
//
// After a failed write nobody knows what is on the disk, so nothing more may be
// written or acknowledged. The store, its journal and its file guard share one
// [Latch]: any of them can set it, and each checks it before it goes on.
package failure

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// Latch holds a store's first failure. It is safe for concurrent use.
type Latch struct {
	// OnFail, if set, is called once, with the first failure. It must not block.
	OnFail func(cause error)
	cause  atomic.Pointer[error]
}

// Err returns the first failure, or nil.
func (l *Latch) Err() error {
	if cause := l.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// Fail records cause, unless there was an earlier failure, and returns it.
func (l *Latch) Fail(cause error) error {
	if l.cause.CompareAndSwap(nil, &cause) && l.OnFail != nil {
		l.OnFail(cause)
	}
	return cause
}

// AwaitSync takes the result of [pebble.DB.ApplyNoSyncWait] for a batch, and returns nil
// once the batch is durable. It asks the latch too, since the guard hides errors from Pebble.
func (l *Latch) AwaitSync(batch *pebble.Batch, err error) error {
	if err == nil {
		err = batch.SyncWait()
	}
	if err != nil {
		return l.Fail(err)
	}
	return l.Err()
}

// ReadError makes the error of a read that met damage match [store.ErrDamaged]. After a
// failure it returns that instead: the guard then drops new files, which only looks like damage.
func (l *Latch) ReadError(err error) error {
	switch {
	case err == nil:
		return nil
	case l.Err() != nil:
		return l.Err()
	case pebble.IsCorruptionError(err) || errors.Is(err, codec.ErrMalformed):
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return err
}
