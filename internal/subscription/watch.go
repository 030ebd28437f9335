package subscription

import (
	"context"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// Attempt is one run of a saga's handlers for a commit, or one firing of a timer.
type Attempt struct {
	// Context and Name are those of the subscription.
	Context, Name string
	// Commit is the commit being handled or, for a Timer, the one that set it. Trace was stored with it.
	Commit *store.Record
	Trace  domain.Trace
	Timer  bool
}

// Watcher follows attempts, on their own goroutines.
type Watcher interface {
	// Begin returns the context that the attempt runs in, and what to call when it has ended.
	Begin(ctx context.Context, attempt Attempt) (_ context.Context, end func(error))
}

// Watch is a list of watchers, the innermost first.
type Watch []Watcher

func (w Watch) around(ctx context.Context, attempt Attempt, run func(context.Context) error) error {
	if len(w) == 0 {
		return run(ctx)
	}
	ctx, end := w[len(w)-1].Begin(ctx, attempt)
	err := w[:len(w)-1].around(ctx, attempt, run)
	end(err)
	return err
}
