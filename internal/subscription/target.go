package subscription

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/store"
)

// Caller sends calls to other services.
type Caller interface {
	// Call makes one attempt.
	Call(ctx context.Context, contract *domain.Contract, cmd *message.Command) message.Outcome
	// Probe reports, cheaply, whether a context seems to take calls.
	Probe(ctx context.Context, context string) bool
}

// target is a context that sagas call.
type target struct {
	config *Config
	local  bool
	turns  *semaphore.Weighted
}

func newTarget(e *Engine, local bool) *target {
	return &target{&e.config, local, semaphore.NewWeighted(int64(e.config.CallsInFlight))}
}

// call takes a command to the context, when it is its turn. Only another service needs the
// contract. The basis is zero unless the outcome is in this service's own store.
func (t *target) call(ctx context.Context, contract *domain.Contract, cmd *message.Command) (message.Outcome, core.Basis) {
	if err := t.turns.Acquire(ctx, 1); err != nil {
		return cmd.EndsWith(domain.ErrWaitTimeout.Withf("the call did not get its turn").WithCause(err)), core.Basis{}
	}
	defer t.turns.Release(1)
	if !t.local {
		return t.config.Caller.Call(ctx, contract, cmd), core.Basis{}
	}
	cmd.Deadline = time.Now().Add(t.config.CallTimeout)
	outcome := t.config.Route(ctx, cmd)
	mark := store.Mark{Partition: store.PartitionOf(t.config.Catalog.Binding().StoredRef(cmd.Ref), t.config.Store.Info().Partitions), Head: store.Head{Position: outcome.Basis.Position, Token: outcome.Basis.Token}}
	return outcome, core.Basis{Mark: mark, Epoch: outcome.Basis.Generation}
}

// probe reports whether a context seems to take calls. One that no saga of this build calls does not matter.
func (e *Engine) probe(ctx context.Context, context string) (up bool) {
	if t := e.targets[context]; t == nil || t.local {
		return true
	}
	_ = panics.Catch(func() error { // if a user's resolver or client panics, the context counts as down
		up = e.config.Caller.Probe(ctx, context)
		return nil
	})
	return up
}
