//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/internal/base/async"

	"github.com/troupe/troupe/internal/chaos/bank"
	"github.com/troupe/troupe/internal/chaos/check"
	"github.com/troupe/troupe/store/postgres"
)

// shownViolations is how many violations an error spells out.
const shownViolations = 12

// audit lets the subscriptions finish, stops the nodes, and checks what they leave behind.
func (r *run) audit(ctx context.Context) error {
	rows := r.catchUp(ctx)
	for node := range r.fleet.Size() {
		r.fleet.Stop(node)
	}
	shared, err := postgres.Open(ctx, r.database, postgres.Options{})
	if err != nil {
		return err
	}
	defer shared.Close()
	report, err := check.Audit(ctx, shared, r.archive.All, rows)
	r.violations = append(r.violations, report.Violations...)
	r.say("checked %d faults and %d commands: %d attempts on %d accounts, %d records, %d commits, %d saga calls, %d timers that rang",
		r.faults, r.clients.Commands(), report.Attempts, report.Accounts, report.Records, report.Commits, report.Notes, report.Rings)
	return err
}

// catchUp waits until the saga, the projection and the timers have nothing left
// to do, and returns the projection's rows.
func (r *run) catchUp(ctx context.Context) map[string]bank.Tally {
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
			return progress.Rows
		}
		if time.Now().After(deadline) || !async.Sleep(ctx, 500*time.Millisecond) {
			r.violations = append(r.violations, fmt.Errorf("the subscriptions do not catch up: %s", progress.Behind))
			return progress.Rows
		}
	}
}

func summarize(violations []error) error {
	if len(violations) == 0 {
		return nil
	}
	return fmt.Errorf("%d violations, the first of which are:\n%w", len(violations), errors.Join(violations[:min(len(violations), shownViolations)]...))
}
