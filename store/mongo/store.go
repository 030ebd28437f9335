package mongo

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/time/rate"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store"
)

// The store's two collections. Only data is sharded.
const data, labels = "data", "label"

// Store implements [store.Store]. The package's design note says how.
type Store struct {
	db      *mongo.Database
	info    store.Info
	sharded bool
	// seed keys the stored hashes, so that no client can make its ids collide.
	seed     uint64
	patience time.Duration

	placement atomic.Pointer[placement]
	// counter stands for the shard that has the label.
	counter *shard
	// underWay holds each *appending by the mark that it means to end at.
	underWay sync.Map
	// transacting holds the ids of the sessions in which this store is running a transaction.
	transacting sync.Map
	yield       atomic.Pointer[yield]
	// These pace what slow calls ask for: a search for abandoned transactions, and a new placement.
	reaping, refreshes rate.Sometimes
	tasks              *async.Tasks

	life   sync.RWMutex // shared by calls, and taken by Close
	closed bool
}

// Info implements [store.Store].
func (s *Store) Info() store.Info { return s.info }

// Close implements [store.Store].
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	<-s.tasks.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second) // to end the sessions, which would expire anyway
	defer cancel()
	return s.db.Client().Disconnect(ctx)
}

// Purge implements [store.Store]. The store keeps no files of its own.
func (s *Store) Purge(context.Context) error { return s.whileOpen(func() error { return nil }) }

// whileOpen runs a call, and gives its error the meaning that [store.Store] asks for.
func (s *Store) whileOpen(call func() error) error {
	s.life.RLock()
	defer s.life.RUnlock()
	if s.closed {
		return fmt.Errorf("%w: closed", store.ErrUnavailable)
	}
	return s.explain(call())
}

// doubtError marks the failure of a call that may have written something. It does not unwrap, so it matches no refusal.
type doubtError struct{ cause error }

func (e doubtError) Error() string { return "the write is in doubt: " + e.cause.Error() }

func inDoubt(err error) bool { return errors.As(err, new(doubtError)) }

// explain makes any failure that is not in doubt match [store.ErrUnavailable], unless it is damage.
func (s *Store) explain(err error) error {
	if err == nil || inDoubt(err) || errors.Is(err, store.ErrDamaged) {
		return err
	}
	if errors.As(err, new(shardDownError)) {
		if out := s.placement.Load().unreachable(); len(out) > 0 && len(out) < s.info.Partitions {
			return &store.OutageError{Partitions: out, Cause: err}
		}
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
