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
	"github.com/troupe/troupe/internal/harness/chaos/proxy"
	"github.com/troupe/troupe/internal/harness/pgtest"
)

// lags are the numbers of commands by which the standbys fall behind, in turn. A long lag loses
// saved progress along with the commits. A short one leaves the progress as the nodes know it,
// so that only the heads it rests on can show them the loss.
var lags = [...]int64{2000, 200, 0}

// regrowth is how many commands follow a failover, to take the logs past the positions that were lost.
const regrowth = 3000

// failOver replaces the database with an asynchronous standby that lacks at least its last commands.
func (r *run) failOver(ctx context.Context, lag int64) error {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	standby, err := r.postgres().NewStandby(ctx)
	if err != nil {
		return err
	}
	from, err := r.holdBack(ctx, standby, lag)
	var doomed domain.FeedCursor
	if err == nil && lag > 0 { // with no lag, there may be nothing to lose
		doomed, err = r.resume(ctx, 0, domain.FeedNow)
	}
	if err == nil {
		err = r.switchTo(standby.Server, from)
	}
	if err != nil {
		return errors.Join(err, standby.Close())
	}
	former := r.server
	r.server = standby.Server
	if err = errors.Join(former.Close(), r.awaitCommands(ctx, regrowth)); err == nil && lag > 0 {
		r.checkLost(ctx, doomed)
	}
	return err
}

// holdBack lets a standby fall behind, and returns a time up to which it has every commit. It does so
// by promoting the standby, which no node knows of yet. So the takeover is as quick as one can be.
func (r *run) holdBack(ctx context.Context, standby *pgtest.Standby, lag int64) (from time.Duration, err error) {
	for range 2 { // the first takes long, and no answer after from is trusted
		from = time.Since(r.start)
		if err := standby.CatchUp(ctx); err != nil {
			return 0, err
		}
	}
	if err := standby.Promote(ctx); err != nil {
		return 0, err
	}
	return from, r.awaitCommands(ctx, lag)
}

// switchTo crashes the database, and has the proxies lead to another. They hold new connections meanwhile.
func (r *run) switchTo(successor *pgtest.Server, from time.Duration) error {
	rule := proxy.Rule{Planes: proxy.Database, To: []int{proxy.Server}, Effect: proxy.Effect{Silent: true}}
	for node := range r.fleet.Size() {
		rule.From = append(rule.From, node)
	}
	defer r.network.Impose(rule)()
	if err := r.server.Crash(); err != nil {
		return err
	}
	r.failovers = append(r.failovers, check.Failover{From: from, Until: time.Since(r.start)})
	rule.Effect = proxy.Effect{Redirect: successor.Address()}
	r.network.Impose(rule) // for good
	return nil
}

// awaitCommands waits until some more commands have been decided.
func (r *run) awaitCommands(ctx context.Context, count int64) error {
	for due := r.clients.Commands() + count; r.clients.Commands() < due; {
		if !async.Sleep(ctx, 5*time.Millisecond) {
			return fmt.Errorf("the cluster does not decide %d more commands: %w", count, ctx.Err())
		}
	}
	return nil
}
