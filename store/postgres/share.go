package postgres

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// shares divide the pool among the calls that commands do not wait for. With the
// default of 8 connections, reads of tails and cells and SQL transactions hold at
// most 5 together and swaps 2, so neither waits for the other, and commands, which
// may take any connection, always find one.
type shares struct{ swaps, tails, cells, transactions share }

func newShares(connections int32) shares {
	eighths := func(n int32) int64 { return int64(max(connections*n/8, 1)) }
	// A transaction's handler may read cells, so transactions never hold all of this.
	together := semaphore.NewWeighted(max(eighths(5), eighths(3)+1))
	return shares{
		swaps:        share{semaphore.NewWeighted(eighths(2))},
		tails:        share{semaphore.NewWeighted(eighths(2)), together},
		cells:        share{semaphore.NewWeighted(eighths(3)), together},
		transactions: share{semaphore.NewWeighted(eighths(3)), together},
	}
}

// share lists the bounds on the connections that one sort of call may hold.
type share []*semaphore.Weighted

func (s share) acquire(ctx context.Context) error {
	for i, bound := range s {
		if err := bound.Acquire(ctx, 1); err != nil {
			s[:i].release()
			return err
		}
	}
	return nil
}

func (s share) release() {
	for _, bound := range s {
		bound.Release(1)
	}
}
