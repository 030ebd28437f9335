package saga

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// handle makes one attempt at a commit: it runs the handlers of its events, in order.
func (e *Engine) handle(ctx context.Context, s *Saga, commit *store.Record) error {
	origin, err := partition.DecodeOrigin(commit.Origin)
	if err != nil {
		return Unrecoverable(err)
	}
	source, version := commit.Ref.String(), strconv.FormatInt(commit.Version, 10)
	run := &Run{
		Source: commit.Ref, Version: commit.Version, Time: time.UnixMilli(commit.Time).UTC(),
		// With the command's id, a version that is made anew after a restore is another commit.
		ID:   partition.DeriveID(s.context, s.name, source, version, commit.CommandID),
		saga: s, engine: e, called: map[string]bool{},
		origin: domain.Origin{
			Owner: origin.Owner, Space: origin.Space, Operator: origin.Operator,
			CorrelationID: cmp.Or(origin.CorrelationID, commit.CommandID), CausationID: source + "@" + version, Depth: origin.Depth + 1,
			Facts: domain.PropagatedFacts(origin.Facts), Trace: origin.Trace, Wait: wait.Beyond(origin.Wait, s.hop()),
		},
	}
	err = partition.Guard(func() error {
		for _, event := range commit.Events {
			if r := s.reactionTo(commit.Ref.Kind, event.Name); r != nil {
				if err := r.handle(ctx, run, event.Data); err != nil {
					return err
				}
			}
		}
		return nil
	})

	run.mu.Lock()
	defer run.mu.Unlock()
	if run.failure != nil {
		return run.failure
	}
	run.failure = Unrecoverable(context.Canceled) // for a goroutine that the handler left behind
	if waiting := run.origin.Wait; waiting != nil && err == nil {
		report := handledReport(s, commit, &origin)
		report.Derived = slices.Concat(run.carriers, run.others)
		report.Derived = report.Derived[:min(len(report.Derived), maxDerived)]
		if len(run.carriers) == 0 {
			report.Pending = waiting.Remaining
		}
		e.config.Waits.Signal(waiting, report)
	}
	return err
}

// endWait tells a client that waits for the saga to handle a commit that it
// will not: with err if the commit is parked, and otherwise because the saga
// has no handler for it.
func (e *Engine) endWait(s *Saga, commit *store.Record, err *domain.Error) {
	origin, _ := partition.DecodeOrigin(commit.Origin) // an unreadable one holds no wait
	waiting := wait.Beyond(origin.Wait, s.hop())
	// Further down a chain, the wait may be meant for another call of the same saga.
	if waiting == nil || err == nil && origin.Depth > 0 {
		return
	}
	report := handledReport(s, commit, &origin)
	if report.Err = err; err == nil {
		report.Pending = waiting.Remaining
	}
	e.config.Waits.Signal(waiting, report)
}

func handledReport(s *Saga, commit *store.Record, origin *domain.Origin) wait.Report {
	cmd := &partition.Command{Ref: commit.Ref, Name: commit.Command, ID: commit.CommandID, RequestID: commit.RequestID, Origin: origin}
	report := wait.ReportOf(cmd, partition.Outcome{Version: commit.Version})
	report.Hop = s.hop()
	return report
}

// call takes a command to its context, when it is its turn there.
func (e *Engine) call(ctx context.Context, contract *domain.Contract, cmd *partition.Command) wait.Report {
	target := e.targets[contract.Kind.Context]
	if err := target.turns.Acquire(ctx, 1); err != nil {
		return wait.ReportOf(cmd, partition.Failure(domain.ErrWaitTimeout.Withf("the call did not get its turn").WithCause(err)))
	}
	defer target.turns.Release(1)
	if !target.local {
		return e.config.Caller.Call(ctx, contract, cmd)
	}
	cmd.Deadline = time.Now().Add(e.config.CallTimeout)
	return wait.ReportOf(cmd, e.config.Route(ctx, cmd))
}
