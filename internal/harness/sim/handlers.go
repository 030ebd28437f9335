package sim

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/internal/core/aggregate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// attempt is a saga's handler, or a timer's firing, while it runs.
type attempt struct {
	*core.Attempt
	node    *node
	process *process
	ended   bool
}

func (n *node) attempt(p *process, effect *core.Attempt) {
	a := &attempt{Attempt: effect, node: n, process: p}
	n.checkAttempt(a)
	p.running = append(p.running, a)
	n.after(n.latency(), a.proceed)
}

// proceed is the handler's body.
func (a *attempt) proceed() {
	n, s := a.node, a.node.service
	switch name := a.Subscription.Name; {
	case a.ended || n.process != a.process:
	case slices.Contains(s.hung, a.Commit.Ref.ID):
		n.after(time.Second, a.proceed)
	case a.fault() != nil:
		a.finish(a.fault())
	case s.clumsy && n.oneIn(3):
		a.finish(&core.Failure{Code: "clumsy", Reason: "it slipped", Overload: n.oneIn(2)})
	case name == progress.Timers:
		a.call(fireTimer(a.Commit, must(aggregate.DecodeTimerChange(a.Commit.Events[0].Data)).Slot))
	case name == notes:
		a.call(note(a.Commit))
	default:
		a.finish(nil)
	}
}

// fault returns the failure that every attempt at the commit meets for now, if any.
func (a *attempt) fault() *core.Failure {
	if a.Subscription.Name == mail && a.node.service.mailDown {
		return &core.Failure{Code: domain.ErrPeerUnavailable.Error(), Reason: "the mail is down", Explained: "the mail is down", Awaits: "mail"}
	}
	return a.node.service.fault(a.process, a.Commit)
}

func (s *service) fault(p *process, commit *store.Record) *core.Failure {
	switch {
	case p.build < 2 && has(commit, refunded):
		return &core.Failure{Code: core.CodeUnknownEvent, Reason: "an unknown event", Explained: "an unknown event", Final: true}
	case slices.Contains(s.poisoned, commit.Ref.ID):
		return &core.Failure{Code: "poisoned", Reason: "poisoned", Explained: "poisoned"}
	}
	return nil
}

func (a *attempt) call(c command) {
	a.node.send([]command{c}, func(basis core.Basis, err error) {
		switch {
		case errors.Is(err, store.ErrUnavailable):
			a.finish(&core.Failure{Code: "unavailable", Reason: err.Error(), Outage: true})
		case err != nil:
			a.finish(&core.Failure{Code: "unknown", Reason: err.Error(), Awaits: "bank"})
		case !a.ended:
			a.Bases = a.node.breakBases([]core.Basis{basis})
			if d := a.node.service.afterCall[a.Commit.Ref.ID]; d > 0 {
				a.node.after(d, func() { a.finish(nil) })
			} else {
				a.finish(nil)
			}
		}
	})
}

func (a *attempt) finish(failure *core.Failure) {
	n, p := a.node, a.process
	if a.ended || n.process != p {
		return
	}
	a.ended, a.Failure = true, failure
	if failure == nil {
		n.say(n.name, "%s handles %s", a.Subscription.Name, nameOf(a.Commit))
		n.checkHandled(a)
	} else {
		n.say(n.name, "%s fails at %s: %s", a.Subscription.Name, nameOf(a.Commit), failure.Reason)
	}
	n.deliver(p, func() {
		p.running = slices.DeleteFunc(p.running, func(other *attempt) bool { return other == a })
		p.core.Done(n.now, a.Attempt)
	})
}

func rowOf(name progress.Name) string { return name.Rows() + domain.DefaultTenant + "/trail" }

// project reads the row unless it is cached, applies some of the commits, and stores that with the progress.
func (n *node) project(p *process, batch *core.Project) {
	key := rowOf(batch.Name)
	if _, cached := batch.Rows.Values[key]; cached || len(batch.Commits) == 0 {
		n.after(0, func() { n.applyBatch(p, batch) })
		return
	}
	var cells []store.Cell
	n.db.call(func() { cells = must(n.db.Get(context.Background(), []string{key, batch.Progress.Key})) }, func(err error) {
		if err == nil && !progress.Same(cells[1], batch.Progress) {
			err = store.ErrConflict
		}
		if batch.Err = err; err != nil {
			n.done(p, batch)
			return
		}
		batch.Rows.Values = map[string][]byte{key: cells[0].Value}
		n.applyBatch(p, batch)
	})
}

func (n *node) applyBatch(p *process, batch *core.Project) {
	if n.process != p {
		return
	}
	key, commits := rowOf(batch.Name), batch.Commits
	if !n.Steady && len(commits) > 1 && n.oneIn(3) { // its time is up
		commits = commits[:1+n.random.IntN(len(commits))]
	}
	row := string(batch.Rows.Values[key])
	var names []string
	var failure *core.Failure
	for _, commit := range commits {
		if failure = n.service.fault(p, commit); failure == nil && n.service.clumsy && n.oneIn(8) {
			failure = &core.Failure{Code: "clumsy", Reason: "it slipped"}
		}
		if failure != nil {
			break
		}
		row, names = row+" "+commit.CommandID, append(names, nameOf(commit))
	}
	swap := batch.Settle(n.now, len(names), failure)
	if len(names) > 0 {
		swap.Cells, batch.Rows.Values[key] = append(swap.Cells, progress.Overwrite(key, []byte(row))), []byte(row)
	}
	n.db.write([]store.Swap{swap}, func() {
		switch batch.Err = store.SwapOne(context.Background(), n.db, swap); {
		case batch.Err != nil:
			n.say(n.name, "%s is refused a batch", batch.Name)
		case failure != nil:
			n.say(n.name, "%s applies [%s] and fails at %s", batch.Name, strings.Join(names, " "), nameOf(commits[len(names)]))
		case len(names) > 0:
			n.say(n.name, "%s applies [%s]", batch.Name, strings.Join(names, " "))
		}
	}, func(err error) {
		if err != nil {
			batch.Err = err
		}
		n.done(p, batch)
	})
}
