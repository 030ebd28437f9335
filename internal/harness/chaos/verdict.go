//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
	"github.com/troupe/troupe/internal/harness/chaos/check"
	"github.com/troupe/troupe/store/anystore"
)

// shownViolations is how many violations an error spells out.
const shownViolations = 12

// audit lets the subscriptions finish and rebuilds the projections. Then it stops the nodes, and checks what they leave behind.
func (r *run) audit(ctx context.Context) (err error) {
	evidence := check.Evidence{Histories: r.archive.All, Failovers: r.failovers, Start: r.start}
	if evidence.Live, err = r.catchUp(ctx); err != nil {
		return err
	}
	if evidence.Feed, err = r.finishFeed(ctx); err != nil {
		return err
	}
	r.say("a rebuild of the projections begins")
	if err := r.fleet.Rebuild(ctx); err != nil {
		return err
	}
	if evidence.Rebuilt, err = r.catchUp(ctx); err != nil {
		return err
	}
	for node := range r.fleet.Size() {
		r.fleet.Stop(node)
	}
	if evidence.Store, err = anystore.Open(ctx, r.server.URL(), anystore.Options{}); err != nil {
		return err
	}
	defer evidence.Store.Close()
	report, err := check.Audit(ctx, evidence)
	r.violations = append(r.violations, report.Violations...)
	r.say("checked %d faults and %d commands: %d attempts on %d accounts, %d records, %d commits, %d saga calls, %d timers that rang",
		r.faults, r.clients.Commands(), report.Attempts, report.Accounts, report.Records, report.Commits, report.Notes, report.Rings)
	if err == nil && len(r.failovers) > 0 {
		r.say("%d failovers put %d answers in doubt, and lost %d acknowledged commits; the saga noted %d lost commits, and %d others out of order",
			len(r.failovers), report.Discounted, report.Lost, report.Orphans, report.Overtaken)
		if report.Lost == 0 {
			r.violations = append(r.violations, errors.New("no failover lost a commit, so they showed nothing"))
		}
	}
	return err
}

// catchUp waits until the saga, the projections and the timers have nothing left
// to do, and returns the projections' rows.
func (r *run) catchUp(ctx context.Context) (bank.Views, error) {
	parked := map[string]int{}
	for deadline := time.Now().Add(patience); ; {
		progress, err := r.fleet.CatchUp(ctx)
		for _, p := range progress.Resumed {
			parked[p.Subscription+" after "+p.Code]++
		}
		if err != nil {
			progress.Behind = err.Error()
		}
		if progress.Behind == "" {
			r.say("the subscriptions have caught up; resumed from parking: %v", parked)
			return r.fleet.Views(ctx)
		}
		if time.Now().After(deadline) || !async.Sleep(ctx, 500*time.Millisecond) {
			r.violations = append(r.violations, fmt.Errorf("the subscriptions do not catch up: %s", progress.Behind))
			return r.fleet.Views(ctx)
		}
	}
}

func summarize(violations []error) error {
	if len(violations) == 0 {
		return nil
	}
	return fmt.Errorf("%d violations, the first of which are:\n%w", len(violations), errors.Join(violations[:min(len(violations), shownViolations)]...))
}
