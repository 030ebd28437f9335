package saga

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// Step calls do and stores its result, so that every run for the event sees the same one. The first
// result that is stored wins, and later runs get it without calling do.
//
// Do can still be called more than once: after an error, after a crash before its result was stored, and
// by two nodes at a time. Its key is the same each time, so give that to the outside system as an idempotency key.
//
// An error of do is returned and not stored. Return it from the handler, and put an answer that the
// handler acts on, such as "declined", in the result. Any other error fails the handling, as a call
// without a decision does. The name is 1 to 200 bytes, and is used once in a run. The result's JSON is at most 1 MiB.
func Step[T any](ctx context.Context, run *Run, name string, do func(ctx context.Context, key string) (T, error)) (result T, _ error) {
	var stored T
	err := run.handling.Step(ctx, spec.Step{RunID: run.ID, Name: name, Result: &stored, Do: func(ctx context.Context, key string) (any, error) {
		value, err := do(ctx, key)
		return &value, err
	}})
	if err != nil {
		return result, err
	}
	return stored, nil
}

// State reads the latest state of one of the service's aggregates, in the commit's tenant, as a [Step]:
// every later run for the event sees the state that the first one read. A run reads an aggregate once.
//
// The error is [domain.ErrNotFound] if there was no such aggregate, and that is stored too.
// Any other error fails the handling.
func State[S any](ctx context.Context, run *Run, aggregate *domain.Aggregate[S], id string) (domain.State[S], error) {
	var state domain.State[S]
	lifetime, err := run.handling.State(ctx, run.ID, aggregate.Kind(), id, &state.Value)
	if err != nil {
		return domain.State[S]{}, err
	}
	state.Lifetime = lifetime
	return state, nil
}
