package sim

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// mailContext is the outside system that the saga mail calls.
const mailContext = "mail"

// attempt is a saga's handler, or a timer's firing, while it runs.
type attempt struct {
	*core.Attempt
	shell *subscriptionShell
	// calling is the command that it waits for, if any.
	calling *command
	// events are those of the commit that it handles.
	events []string
	ended  bool
}

func (s *subscriptionShell) attempt(effect *core.Attempt) {
	a := &attempt{Attempt: effect, shell: s}
	s.checkAttempt(a)
	s.running = append(s.running, a)
	s.after(s.db.delay(), a.proceed)
}

// proceed is the handler's body.
func (a *attempt) proceed() {
	s := a.shell
	var failure *core.Failure
	if !a.ended {
		a.events, failure = s.react(a.Subscription, a.Filter, a.Commit)
	}
	switch name := a.Subscription.Name; {
	case a.ended:
	case slices.Contains(s.service.hung, a.Commit.Ref.ID):
		s.after(time.Second, a.proceed)
	case name == mail && s.service.mailDown:
		a.finish(&core.Failure{Code: domain.ErrPeerUnavailable.Error(), Reason: "the mail is down", Explained: "the mail is down", Awaits: mailContext})
	case failure != nil:
		a.finish(failure)
	case s.service.clumsy && s.oneIn(3):
		a.finish(&core.Failure{Code: "clumsy", Reason: "it slipped", Overload: s.oneIn(2)})
	case name == progress.Timers:
		a.fire()
	case len(a.events) == 0:
		a.finish(nil)
	case name == notes:
		command := s.filter.Binding().StoredMember(deploy.Command, diary, s.build.name(renameCommands, "note"))
		a.call(commandOf(noteOf(a.Commit).ref, note.With(nothing{}).WithRequestID(callID(name, command, a.Commit))))
	default:
		a.finish(nil)
	}
}

// fire sends the command of a timer that is due.
func (a *attempt) fire() {
	binding, change := a.shell.catalog.Binding(), must(aggregate.DecodeTimerChange(a.Commit.Events[0].Data))
	if cmd, err := change.Firing(a.Commit, binding); err != nil {
		a.finish(core.Outdated(binding, err))
	} else {
		a.shell.checkFiring(cmd)
		a.call(*cmd)
	}
}

// react returns the events of a commit that a subscription handles, or else the failure that every attempt at it meets for now.
func (s *subscriptionShell) react(r *core.Subscription, filter *core.Filter, commit *store.Record) (events []string, _ *core.Failure) {
	events, err := s.read(r, filter, commit)
	switch {
	case errors.Is(err, declarations.ErrOutdated):
		return nil, core.Outdated(filter.Binding(), err)
	case err != nil:
		s.violate("%s cannot read %s: %v", r.Name, nameOf(commit), err)
	case slices.Contains(s.service.poisoned, commit.Ref.ID):
		return nil, &core.Failure{Code: "poisoned", Reason: "poisoned", Explained: "poisoned"}
	}
	return events, nil
}

// call sends a command through the node's own router. A rejection is an outcome too.
func (a *attempt) call(cmd message.Command) {
	s := a.shell
	cmd.Deadline = s.now.Add(s.Timeouts.Call)
	a.calling = s.enter(cmd, func(c *command) {
		a.calling = nil
		if err := c.outcome.Err; err != nil && !err.Decided() {
			a.finish(failureOf(err))
			return
		}
		a.Bases = s.breakBases([]core.Basis{{Mark: c.basis(), Epoch: c.outcome.Basis.Generation}})
		s.after(s.service.afterCall[a.Commit.Ref.ID], func() { a.finish(nil) })
	})
	a.calling.cause = a.Commit.CommandID
	s.router.route(a.calling)
}

// failureOf classifies the error of a call to the node's own service, as package subscription does.
func failureOf(err *domain.Error) *core.Failure {
	f := &core.Failure{Code: err.Code, Reason: err.Message, Explained: err.Message, RetryAfter: err.RetryAfter}
	f.Overload, f.Outage = err.Is(domain.ErrBusy) || err.Is(domain.ErrWaitTimeout), err.Is(domain.ErrStorageUnavailable)
	if err.Retryable() && !f.Outage {
		f.Awaits = account.Context
	}
	return f
}

// cancel ends the handler's context.
func (a *attempt) cancel() {
	if a.calling != nil {
		a.calling.giveUp()
	} else {
		a.finish(&core.Failure{Code: "cancelled", Reason: "cancelled"})
	}
}

func (a *attempt) finish(failure *core.Failure) {
	s := a.shell
	if a.ended {
		return
	}
	a.ended, a.Failure = true, failure
	if failure == nil {
		s.say(s.name, "%s handles %s", a.Subscription.Name, nameOf(a.Commit))
		s.checkHandled(a)
	} else {
		s.say(s.name, "%s fails at %s: %s", a.Subscription.Name, nameOf(a.Commit), failure.Reason)
	}
	s.running = slices.DeleteFunc(s.running, func(other *attempt) bool { return other == a })
	s.done(a.Attempt)
}

// idsIn lists the commands in a row of either shape.
func idsIn(row string) []string { return strings.Fields(strings.ReplaceAll(row, rowMark, "")) }

func rowOf(name progress.Name) string { return name.Rows() + domain.DefaultTenant + "/trail" }

// project reads the row unless it is cached, applies some of the commits, and stores that with the progress.
func (s *subscriptionShell) project(batch *core.Project) {
	key := rowOf(batch.Name)
	if _, cached := batch.Rows.Values[key]; cached || len(batch.Commits) == 0 {
		s.after(0, func() { s.applyBatch(batch) })
		return
	}
	var cells []store.Cell
	s.call(func() { cells = must(s.db.Get(context.Background(), []string{key, batch.Progress.Key})) }, func(err error) {
		if err == nil && !progress.Same(cells[1], batch.Progress) {
			err = store.ErrConflict
		}
		if batch.Err = err; err != nil {
			s.done(batch)
			return
		}
		batch.Rows.Values = map[string][]byte{key: cells[0].Value}
		s.applyBatch(batch)
	})
}

func (s *subscriptionShell) applyBatch(batch *core.Project) {
	key, commits := rowOf(batch.Name), batch.Commits
	if len(commits) > 1 && s.sometimes(3) { // its time is up
		commits = commits[:1+s.random.IntN(len(commits))]
	}
	row := slices.Clone(batch.Rows.Values[key])
	var mark string
	if s.build.has(projectionRow) {
		mark = rowMark
	}
	var names []string
	var failure *core.Failure
	for _, commit := range commits {
		var events []string
		if events, failure = s.react(batch.Subscription, batch.Filter, commit); failure == nil && s.service.clumsy && s.oneIn(8) {
			failure = &core.Failure{Code: "clumsy", Reason: "it slipped"}
		}
		if failure != nil {
			break
		}
		if names = append(names, nameOf(commit)); len(events) > 0 {
			row = append(row, " "+commit.CommandID+mark...)
		}
	}
	swap := batch.Settle(s.now, len(names), failure)
	if len(names) > 0 {
		swap.Cells, batch.Rows.Values[key] = append(swap.Cells, progress.Overwrite(key, row)), row
	}
	s.db.write([]store.Swap{swap}, func() {
		switch batch.Err = store.SwapOne(context.Background(), s.db, swap); {
		case batch.Err != nil:
			s.say(s.name, "%s is refused a batch", batch.Name)
		case failure != nil:
			s.say(s.name, "%s applies [%s] and fails at %s", batch.Name, strings.Join(names, " "), nameOf(commits[len(names)]))
		case len(names) > 0:
			s.say(s.name, "%s applies [%s]", batch.Name, strings.Join(names, " "))
		}
	}, func(err error) {
		if err != nil {
			batch.Err = err
		}
		s.done(batch)
	})
}
