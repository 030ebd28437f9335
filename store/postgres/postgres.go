// Package postgres is a store that several processes can share: a schema in a PostgreSQL database, version 15 or later.
//
// [Open] takes a URL, and makes the schema if there is none. Give the store to
// each node as its Config.Store, and close it when they have stopped. It is also a
// [store.Transactor] of [pgx.Tx] and a [store.QueueTransactor] of *[pgx.Batch], so
// SQL projections can write tables of your own.
//
// It keeps no session state, so it works behind PgBouncer in transaction mode. It commits synchronously whatever
// the server's default is, and refuses a server that runs with fsync off, unless [Options.AssumeDurable] is set.
// The view "events" makes the logs readable with plain SQL.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/troupe/troupe/store"
)

// Store implements [store.Store], [store.Transactor] and [store.QueueTransactor].
//
// Each call is one transaction, sent whole in one round trip. So a lost connection needs no recovery: the pool just
// replaces it. The pool also replaces a connection on which the server has refused a call.
type Store struct {
	pool   *pgxpool.Pool
	schema string // quoted
	info   store.Info
	label  []byte      // the id that calls name
	enter  []statement // what the functions need set, such as the search path, for one transaction
	// seed keys the stored hashes, so that no client can make its ids collide.
	seed uint64
	// confirmed holds, by partition, a position up to which the synchronous standbys are known to have the log. A
	// commit whose wait for the standbys was cancelled is still visible, so a read that finds a later record waits
	// for the standbys itself. This node's own appends advance the position, so reading them needs no wait.
	confirmed []atomic.Uint64

	// taken is the highest order number that this node knows to be in use.
	taken atomic.Uint64

	shares shares

	life   sync.RWMutex // shared by calls, and taken by Close
	closed bool
}

// Info implements [store.Store].
func (s *Store) Info() store.Info { return s.info }

// Close implements [store.Store].
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	s.closed = true
	s.pool.Close()
	return nil
}

var errClosed = errors.New("closed")

// acquire takes a connection for one call, which lasts until release is called.
func (s *Store) acquire(ctx context.Context, within share) (_ *pgx.Conn, release func(), _ error) {
	if err := within.acquire(ctx); err != nil {
		return nil, nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	s.life.RLock()
	end := func() {
		s.life.RUnlock()
		within.release()
	}
	conn, err := (*pgxpool.Conn)(nil), errClosed
	if !s.closed {
		conn, err = s.pool.Acquire(ctx)
	}
	if err != nil {
		end()
		return nil, nil, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return conn.Conn(), func() {
		conn.Release() // which discards a connection that is broken or left in a transaction
		end()
	}, nil
}
