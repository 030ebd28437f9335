package subscription

import (
	"cmp"
	"context"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/store"
)

// maxDerived bounds the calls that a wait is told of.
const maxDerived = 1000

// Waits takes reports to the clients that wait for them, without blocking.
type Waits interface {
	Announce(carried *domain.Wait, report wait.Report)
	Signal(to *domain.Wait, report wait.Report)
}

// relay is what a handling tells the client that waits for it.
type relay struct {
	// The ids of the calls that carried the wait, and of the others.
	carriers, others        []string
	toldSuccess, toldReject bool
}

// note takes in a decided call, and passes on the first success and the first
// rejection. Another service signals its own hops too, but may have no way back,
// and would race with the saga's signal: a rejection must not arrive after the
// wait has ended.
func (r *relay) note(waits Waits, cmd *partition.Command, report wait.Report) {
	told := &r.toldSuccess
	if report.Err != nil {
		told = &r.toldReject
	}
	switch {
	case cmd.Origin.Wait == nil:
		r.others = append(r.others, cmd.ID)
	case *told:
		r.carriers = append(r.carriers, cmd.ID)
	default:
		*told = true
		r.carriers = append([]string{cmd.ID}, r.carriers...) // first, so that it is never cut off
		waits.Announce(cmd.Origin.Wait, report)
	}
}

// report says that a subscription has handled a commit. Beyond is what is left of the wait.
func (r *relay) report(hop domain.Hop, commit *store.Record, origin *domain.Origin, beyond *domain.Wait) wait.Report {
	cmd := &partition.Command{Ref: commit.Ref, Name: commit.Command, ID: commit.CommandID, RequestID: commit.RequestID, Origin: origin}
	report := wait.ReportOf(cmd, partition.Outcome{Version: commit.Version})
	report.Hop, report.Derived = hop, slices.Concat(r.carriers, r.others)
	report.Derived = report.Derived[:min(len(report.Derived), maxDerived)]
	if len(r.carriers) == 0 {
		report.Pending = beyond.Remaining
	}
	return report
}

// endWait tells a client that waits for the consumer to handle a commit that
// nothing follows from it: with err if it is parked.
func (e *Engine) endWait(c *consumer, commit *store.Record, err *domain.Error) {
	if len(commit.Origin) == 0 || !c.isServed() {
		return
	}
	origin, _ := partition.DecodeOrigin(commit.Origin) // an unreadable one holds no wait
	beyond := wait.Beyond(origin.Wait, c.Hop())
	// Further down a chain, the wait may be meant for another call of the same saga.
	if beyond == nil || origin.Depth > 0 && !c.wants(e.config.Catalog, commit) {
		return
	}
	report := new(relay).report(c.Hop(), commit, &origin, beyond)
	if report.Err, report.Projected = err, c.projector != nil; err != nil {
		report.Pending = nil
	}
	e.config.Waits.Signal(beyond, report)
}

// Follower implements [wait.Subscriptions].
func (e *Engine) Follower(hop domain.Hop, kind domain.Kind) (whole domain.Hop, projected, ok bool) {
	for _, c := range e.consumers() {
		if c.Name == hop.Subscription && c.Context == cmp.Or(hop.Context, c.Context) && c.Follows(kind) {
			return c.Hop(), c.projector != nil, true
		}
	}
	return hop, false, false
}

// Passed implements [wait.Subscriptions].
func (e *Engine) Passed(ctx context.Context, hop domain.Hop, ref domain.Ref, position uint64) (bool, *domain.Error) {
	served := named(hop.Context, hop.Subscription, edition{})
	if v := e.views[hop]; v != nil {
		served.edition = v.served()
	}
	stored, err := peekProgress(ctx, e.config.Store, progressKey(served, partition.Of(ref, e.partitions)), ref)
	if err != nil {
		return false, nil // the wait asks again
	}
	if p := stored.parked[ref]; p != nil && position >= p.From && position <= p.Through {
		return true, p.waitError()
	}
	return position <= stored.checkpoint || stored.beyond[position], nil
}
