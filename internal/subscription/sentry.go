package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// patience is how long a projection's functions may take for one commit. It outlasts
// two calls to the store, and the statements of a commit.
const patience = 25 * time.Second

var errExited = fmt.Errorf("the handler %w", actor.ErrExited)

// sentry keeps a projection's function that never returns from holding up all aggregates.
type sentry = actor.Sentry[store.Record]

// draft is the projector's drafter under a sentry. If a commit's functions do not return, it
// applies only what came before that commit on its track, and leaves the other tracks to the next batch.
func (pr *projector) draft(ctx context.Context, batch []*work, whole bool) (changes draft, err error) {
	var guard sentry
	culprit, cause := guard.Watch(patience, func() { changes, err = pr.drafter(ctx, &guard, batch, whole) })
	if cause == nil {
		return changes, err
	}
	cause = fmt.Errorf("the projection's function %w", cause)
	if culprit == nil { // it was a row's own encoding
		return nil, cause
	}
	if errors.Is(cause, actor.ErrOverdue) {
		cause = saga.Unrecoverable(cause)
	}
	var guilty *work
	for _, w := range batch {
		if w.applied, w.failed = 0, nil; slices.Contains(w.commits, culprit) {
			guilty = w
		}
	}
	before := &work{commits: guilty.commits[:slices.Index(guilty.commits, culprit)]}
	changes, err = pr.draft(ctx, []*work{before}, true)
	guilty.applied, guilty.failed = before.applied, cmp.Or(before.failed, classify(cause))
	return changes, err
}
