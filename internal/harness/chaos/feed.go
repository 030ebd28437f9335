//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/check"
	"github.com/troupe/troupe/internal/harness/chaos/load"
)

// follow starts the consumer of the feed.
func (r *run) follow(ctx context.Context) {
	var urls []string
	for node := range r.fleet.Size() {
		urls = append(urls, "http://"+r.fleet.Public(node))
	}
	r.follower = load.Follow(ctx, urls, r.seed, r.start)
}

// resume asks a node's feed to go on from a cursor, until it gives an answer that is not to be retried.
func (r *run) resume(ctx context.Context, node int, after domain.FeedCursor) (domain.FeedCursor, error) {
	for {
		next, err := r.follower.Resume(ctx, node, after)
		if problem, is := errors.AsType[*domain.Error](err); err == nil || is && !problem.Retryable() || !async.Sleep(ctx, 20*time.Millisecond) {
			return next, err
		}
	}
}

// checkLost sees that every node refuses a cursor from a lost tail.
func (r *run) checkLost(ctx context.Context, cursor domain.FeedCursor) {
	for node := range r.fleet.Size() {
		if _, err := r.resume(ctx, node, cursor); !errors.Is(err, domain.ErrCursorLost) {
			r.violations = append(r.violations, fmt.Errorf("feed: node %d answers a cursor from a lost tail with %v", node, err)) //nolint:errorlint // it may be nil
		}
	}
}

// finishFeed returns nil for a run without a consumer of the feed.
func (r *run) finishFeed(ctx context.Context) (feed *check.Feed, err error) {
	if r.follower == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if feed, err = r.follower.Finish(ctx); err == nil {
		r.say("the consumer of the feed has %d events; it was resumed %d times, and told %d times that its cursor was lost", len(feed.Ops), feed.Lives, len(feed.Lost))
	}
	return feed, err
}
