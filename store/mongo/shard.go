package mongo

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/internal/base/async"
)

// probePause is the time between two probes of a shard that fails them at once.
const probePause = 50 * time.Millisecond

// shard is the circuit breaker of one replica set.
//
// A router waits long for a shard that has no primary, and a call with several shards would hold up the
// commands of all. A time limit on calls would also fail those that are merely large. So a call that takes
// long has the shard probed. If that gets no answer either, the shard is down: its calls are cancelled,
// and new ones fail before they send anything, until a probe succeeds.
type shard struct {
	name     string
	probe    func(context.Context) error
	patience time.Duration
	tasks    *async.Tasks

	// probing is set while a task probes. Only that task changes uptime.
	probing atomic.Bool
	uptime  atomic.Pointer[uptime]
}

// uptime is a context that ends when its shard is found to be down.
type uptime struct {
	context.Context //nolint:containedctx // it is one
	end             context.CancelCauseFunc
}

// shardDownError is the cause of that.
type shardDownError struct {
	name  string
	cause error
}

func (e shardDownError) Error() string {
	return fmt.Sprintf("the shard %s has no primary that answers: %v", e.name, e.cause)
}

func (s *Store) newShard(name string, probe func(context.Context) error) *shard {
	made := &shard{name: name, probe: probe, patience: s.patience, tasks: s.tasks}
	made.markUp()
	return made
}

func (s *shard) markUp() {
	ctx, end := context.WithCancelCause(context.Background())
	s.uptime.Store(&uptime{ctx, end})
}

func (s *shard) reachable() context.Context { return s.uptime.Load() }

// suspect probes the shard until it answers, unless that is under way.
func (s *shard) suspect() {
	if !s.probing.CompareAndSwap(false, true) {
		return
	}
	s.tasks.Go(func(ctx context.Context) {
		defer s.probing.Store(false)
		for err := s.awaitAnswer(ctx); err != nil && ctx.Err() == nil; err = s.awaitAnswer(ctx) {
			s.uptime.Load().end(shardDownError{s.name, err})
		}
		if s.reachable().Err() != nil {
			s.markUp()
		}
	})
}

func (s *shard) awaitAnswer(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	for err = s.probe(ctx); err != nil && async.Sleep(ctx, probePause); {
		err = s.probe(ctx)
	}
	return err
}

// watch runs a call that needs some shards, and ends its context when one of them is down.
func watch(ctx context.Context, shards []*shard, call func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, s := range shards {
		up := s.reachable()
		if up.Err() != nil {
			return context.Cause(up)
		}
		defer context.AfterFunc(up, func() { cancel(context.Cause(up)) })()
		defer every(s.patience/4, s.suspect)()
	}
	err := call(ctx)
	if cause := context.Cause(ctx); err != nil && errors.As(cause, new(shardDownError)) {
		if inDoubt(err) {
			return doubtError{cause}
		}
		return cause
	}
	return err
}

// every calls a function at intervals until stop is called. Until the first call it costs only a timer.
func every(interval time.Duration, call func()) (stop func()) {
	stopped, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(interval, func() {
		for call(); async.Sleep(stopped, interval); {
			call()
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}
