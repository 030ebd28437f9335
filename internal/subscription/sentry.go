package subscription

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// sentryRound outlasts a call to the store, and the statements of a commit.
const sentryRound = 15 * time.Second

var (
	errExited = errors.New("the handler ended its goroutine")
	errStuck  = saga.Unrecoverable(fmt.Errorf("the projection's function did not return within %s", sentryRound))
)

// sentry keeps a projection's function that never returns from holding up all
// aggregates. Go cannot end a goroutine, so a batch is drafted on one that can
// be left behind. If that ever comes back, it ends before it touches the batch again.
type sentry struct {
	// inside is the commit that users' code has, or nil. Whoever takes it out decides what happens next.
	inside atomic.Pointer[store.Record]
}

// lend runs users' code for a commit.
func (s *sentry) lend(commit *store.Record, run func() error) error {
	s.inside.Store(commit)
	err := run()
	if s.inside.Swap(nil) == nil {
		runtime.Goexit()
	}
	return err
}

// watch runs a draft. If users' code keeps that from returning, it names the commit and the cause.
func (s *sentry) watch(draft func()) (culprit *store.Record, cause error) {
	ended, rounds := make(chan struct{}), time.NewTicker(sentryRound)
	defer rounds.Stop()
	go func() {
		defer close(ended)
		draft()
	}()
	for seen := (*store.Record)(nil); ; seen = s.inside.Load() {
		select {
		case <-ended:
			return s.inside.Load(), errExited
		case <-rounds.C:
			if seen != nil && s.inside.CompareAndSwap(seen, nil) {
				return seen, errStuck
			}
		}
	}
}

// draft is the projector's drafter under a sentry. If a commit's functions do not return, it
// applies only what came before that commit on its track, and leaves the other tracks to the next batch.
func (pr *projector) draft(ctx context.Context, batch []*work, whole bool) (changes draft, err error) {
	var guard sentry
	err = errExited // which stays if a row's own encoding does that
	culprit, cause := guard.watch(func() { changes, err = pr.drafter(ctx, &guard, batch, whole) })
	if culprit == nil {
		return changes, err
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
