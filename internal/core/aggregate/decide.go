package aggregate

import (
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// ErrNondeterministic is a mistake of users' code that fails no command.
var ErrNondeterministic = errors.New("applying the same events twice gave different states; does an apply function use the clock, chance or the order of a map?")

// Decide works out the outcome of a decision's command, and moves the instance past it. It runs users'
// code. If the decision then has [Decision.Spoiled] set, the instance must be dropped.
func (a *Instance) Decide(d *Decision, now time.Time, options *Options) {
	cmd := d.Command
	d.verdict = verdict{time: now.UnixMilli(), Condition: OnState}
	if !a.checkBefore(d, options.StateCheck) {
		d.Spoiled, a.unverified = true, true
		return
	}
	if cmd.IsRead() {
		d.Outcome, a.unverified = a.Read(cmd), !d.Suspect && a.keptTwice()
		return
	}
	if a.erased != nil {
		var err error
		if cmd, err = a.maskedFiring(cmd); err != nil {
			d.Outcome.Err, d.Condition = LoadFailure(cmd.Ref, err), Unconditional
			return
		}
	}
	body, digest, refusal := d.Handler.Decode(cmd)
	if d.digest = digest; refusal == nil && cmd.Origin != nil {
		var err error
		if d.origin, err = strictjson.MarshalBody(a.originOf(cmd)); err != nil {
			refusal = domain.ErrMalformed.Withf("the scope, operator or trace holds NUL or is not valid UTF-8")
		}
	}
	switch hidden, anothers := a.hiddenFrom(cmd), d.isAnothers(); {
	case refusal != nil:
		d.Outcome.Err, d.Condition = refusal, Unconditional
	case anothers && hidden:
		d.Outcome.Err = errNotFound(cmd.Ref)
	case anothers:
		d.Outcome.Err = domain.ErrRequestIDReused.Withf("the request id was used by another sender")
	case d.First != nil:
		a.repeat(d)
	case isFiring(cmd.Name) && a.isStale(cmd):
		d.Outcome.Version = a.version
	default:
		if err := a.decideAfresh(d, body, cmd.Recurrence, now); err != nil {
			d.fail(err)
			return
		}
		if !hidden {
			d.Outcome.Version = a.version
		}
		if d.Condition == OnRecord && !d.Spoiled && a.snapshotDue(options.SnapshotInterval) {
			d.snapshot, d.NoSnapshot = a.snapshot()
		}
	}
}

func (a *Instance) decideAfresh(d *Decision, body any, recurrence *message.Recurrence, now time.Time) error {
	if a.isDeleted() {
		if err := d.keepAsTombstone(); err != nil {
			return err
		}
	}
	if d.Handler.decider == eraser {
		return a.erase(d)
	}
	var room [4]any
	sources := room[:0]
	err := panics.Catch(func() error {
		events, err := a.judge(d, body)
		if err != nil {
			return d.reject(err)
		}
		if events, err = d.takeReply(events); err != nil {
			return err
		}
		sources, err = a.encodeEvents(d, events, sources, now)
		return err
	})
	if err == nil && recurrence != nil {
		err = panics.Catch(func() error { return a.recur(d, recurrence) })
	}
	if a.unverified = !d.Suspect && a.keptTwice(); (d.Suspect || d.Last) && !a.Verify() {
		if d.Spoiled = true; !d.Suspect {
			return nil
		}
		return errors.Join(publicError{domain.ErrFailed.Withf("the decide function of %s changed the state that it was given", d.Command.Name)}, err)
	}
	if err != nil || len(d.events) == 0 && d.Command.Anonymous {
		return err
	}
	a.noteRequest(d.Command.Name, d.Command.RequestID)
	if len(d.events) > 0 {
		commit := func() error { return a.commit(d.time, d.origin, d.events, sources) }
		if err := panics.Catch(func() error { return a.withinLimit(commit) }); err != nil {
			d.Spoiled = true
			return err
		}
	}
	if a.checkApply(d); a.version == 1 && !d.Suspect {
		a.unverified = a.keptTwice() // verifying also finds the size of a state, which may get no further command
	}
	d.Condition = OnRecord
	return nil
}

// checkBefore settles whether a decision is verified by itself. It reports false if the two copies differ already.
// Only a fresh load can tell whether a kept reference or an apply function is the cause of that.
func (a *Instance) checkBefore(d *Decision, check StateCheck) bool {
	if check == CheckEachCommand && !d.Suspect {
		d.Suspect = a.Verify()
		return d.Suspect
	}
	d.Suspect = d.Suspect && !a.unverified // or it would be blamed for another's change
	a.checkApply(d)
	return true
}

// checkApply looks for a difference between the copies that no decide function can have made. An apply function
// is then not deterministic, so comparing them is pointless, and the instance goes on with one copy.
func (a *Instance) checkApply(d *Decision) {
	if d.Suspect && !a.Verify() {
		a.working, d.Mistake = a.state, ErrNondeterministic
	}
}

// judge applies the contract's rules, then the aggregate's own.
func (a *Instance) judge(d *Decision, body any) (domain.Events, error) {
	cmd, creation := d.Command, d.Handler.Contract.Creation
	switch {
	case a.hiddenFrom(cmd), a.version == 0 && creation == domain.CreationNone:
		return nil, errNotFound(cmd.Ref)
	case a.isDeleted():
		return nil, errDeleted(domain.ErrDeleted, cmd.Ref)
	case cmd.Expected != nil && *cmd.Expected != a.version:
		return nil, errVersionMismatch(*cmd.Expected, a.version)
	case a.version > 0 && creation == domain.CreationRequired:
		return nil, domain.ErrExists.Withf("%s %q exists already", cmd.Ref.Kind.Name, cmd.Ref.ID)
	}
	if d.Handler.decider.TakesDecision {
		body = a.withDecision(d, body)
	}
	return d.Handler.decider.Decide(a.working, body)
}

// encodeEvents gives the decision the stored form of events. It appends to sources
// the values that they were made from, without the changes to timers.
func (a *Instance) encodeEvents(d *Decision, events domain.Events, sources []any, now time.Time) (_ []any, err error) {
	if len(events) > maxEvents {
		return nil, publicError{domain.ErrFailed.Withf("the command has %d events, and the limit is %d", len(events), maxEvents)}
	}
	if len(events) > 0 {
		d.events = make([]store.Event, 0, len(events))
	}
	size := 0
	for _, event := range lastChanges(events) {
		stored := store.Event{Name: TimerEvent}
		if event.Timer != nil {
			stored.Data, err = a.encodeTimer(event, now)
		} else {
			sources = append(sources, event.Value)
			stored, err = a.declared.encode(event)
		}
		if err != nil {
			return nil, err
		}
		if size += len(stored.Name) + len(stored.Data); size > maxCommit {
			return nil, publicError{domain.ErrFailed.Withf("the command's events are larger than %d bytes", maxCommit)}
		}
		if stored.Data != nil {
			d.events = append(d.events, stored)
		}
	}
	return sources, nil
}

func (t *Type) encode(event model.Event) (store.Event, error) {
	name := event.Type.Stored
	declared, found := t.events[name]
	if !found || event.Kind != t.name || !declared.Holds(event.Value) {
		return store.Event{}, publicError{domain.ErrUndeclaredEvent.Withf("%s does not apply the event %s.%s", t.name, event.Kind, name)}
	}
	data, err := declared.Encode(event.Value)
	if err != nil {
		return store.Event{}, fmt.Errorf("encode event %q: %w", name, err)
	}
	return store.Event{Name: declared.written, Data: data}, nil
}

func sentBy(record *store.Record, owner string) bool {
	origin, err := message.DecodeOrigin(record.Origin)
	return err == nil && origin.Owner == owner
}
