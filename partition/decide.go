package partition

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/store"
)

// decide works out a job's outcome and moves the image past it, with no I/O.
// After [errMeddled] nothing is decided. After any other error the decision is a
// failure. The image is of no use after errMeddled and [errSpoiled].
func (d *decision) decide(m *image, now time.Time) error {
	cmd := d.job.cmd
	d.time, d.basis = now.UnixMilli(), onState
	sealed := !m.kind.State.Plain() && d.job.handler.vigil.affords(m.seal, now)
	if sealed && !m.reseal() {
		return errMeddled
	}
	switch {
	case cmd.IsRead():
		d.outcome = m.read(cmd.Ref, cmd.owner())
		return nil
	case d.job.first != nil && m.hiddenFrom(cmd.owner()) && !sentBy(d.job.first, cmd.owner()):
		d.outcome = Failure(errNotFound(cmd.Ref)) // the first outcome is another owner's
		return nil
	case d.job.first != nil:
		d.outcome, d.basis = repeat(cmd, d.job.first), onHead
		return nil
	case isFiring(cmd.Name) && m.isStale(cmd):
		d.outcome.Version = m.version
		return nil
	}

	var room [4]any
	sources := room[:0]
	err := Guard(func() error {
		events, err := judge(m, d.job)
		if err != nil {
			return d.reject(err)
		}
		sources, err = d.encodeEvents(m, events, sources, now)
		return err
	})
	if sealed && !m.reseal() {
		d.job.handler.vigil.caught.Store(true)
		err = errors.Join(errSpoiled, errMutated(cmd), err)
	}
	if err == nil && (len(d.events) > 0 || !cmd.Anonymous) {
		err = d.apply(m, sources)
	}
	if sealed && err == nil && len(d.events) > 0 {
		m.reseal()
	}
	if err != nil {
		d.outcome, d.events, d.trial = Failure(failure(cmd, err)), nil, nil
	} else if !m.hiddenFrom(cmd.owner()) {
		d.outcome.Version = m.version
	}
	return err
}

var errSpoiled = errors.New("the state in memory is dropped")

// apply makes the decision one that is recorded.
func (d *decision) apply(m *image, sources []any) error {
	m.note(d.job.cmd.Name, d.job.cmd.RequestID)
	if len(d.events) > 0 {
		commit := func() error { return m.commit(d.time, d.job.origin, d.events, sources) }
		if err := Guard(func() error { return m.withinLimit(commit) }); err != nil {
			return errors.Join(errSpoiled, err)
		}
	}
	d.basis = recorded
	return nil
}

// judge applies the contract's rules, then the aggregate's own.
func judge(m *image, j *job) (domain.Events, error) {
	cmd, creation := j.cmd, j.handler.contract.Creation
	switch {
	case m.hiddenFrom(cmd.owner()), m.version == 0 && creation == domain.CreationNone:
		return nil, errNotFound(cmd.Ref)
	case cmd.Expected != nil && *cmd.Expected != m.version:
		return nil, domain.ErrVersionMismatch.Withf("expected version %d, but it is %d", *cmd.Expected, m.version)
	case m.version > 0 && creation == domain.CreationRequired:
		return nil, domain.ErrExists.Withf("%s %q exists already", cmd.Ref.Kind.Name, cmd.Ref.ID)
	}
	return j.handler.Decide(m.state, j.body)
}

// reject makes err the decision's outcome if it is a rejection, and otherwise returns it.
func (d *decision) reject(err error) error {
	rejection, ok := errors.AsType[*domain.Error](err)
	if !ok || !rejection.Decided() {
		return err
	}
	if d.rejection, err = strictjson.MarshalBody(rejection); err != nil {
		return fmt.Errorf("encode rejection %s: %w", rejection.Code, err)
	}
	if len(d.rejection) > maxRejection {
		return plainError{domain.ErrFailed.Withf("the rejection %.200s is larger than %d bytes", rejection.Code, maxRejection)}
	}
	d.outcome.Err = rejection
	return nil
}

// encodeEvents gives the decision the stored form of events, and appends to sources what
// each that changes no timer was made from.
func (d *decision) encodeEvents(m *image, events domain.Events, sources []any, now time.Time) (_ []any, err error) {
	if len(events) > maxEvents {
		return nil, plainError{domain.ErrFailed.Withf("the command has %d events, and the limit is %d", len(events), maxEvents)}
	}
	size, onTrial := 0, false
	if len(events) > 0 {
		d.events = make([]store.Event, 0, len(events))
	}
	for _, event := range lastChanges(events) {
		stored := store.Event{Name: TimerEvent}
		if event.Timer != nil {
			stored.Data, err = m.encodeTimer(event, now)
		} else {
			var declared *emitted
			stored.Name, sources = event.Type.Stored, append(sources, event.Value)
			if declared, stored.Data, err = m.kind.encode(event); err == nil && declared.dueForTrial(d.time) {
				onTrial = true
			}
		}
		if err != nil {
			return nil, err
		}
		if size += len(stored.Name) + len(stored.Data); size > maxCommit {
			return nil, plainError{domain.ErrFailed.Withf("the command's events are larger than %d bytes", maxCommit)}
		}
		if stored.Data != nil {
			d.events = append(d.events, stored)
		}
	}
	if onTrial {
		d.trial = newTrial(m, d.events)
	}
	return sources, nil
}

func (k *kind) encode(event model.Event) (*emitted, []byte, error) {
	name := event.Type.Stored
	declared := k.emitted[name]
	if declared == nil || event.Kind != k.name || !declared.Holds(event.Value) {
		return nil, nil, plainError{domain.ErrUndeclaredEvent.Withf("%s does not apply the event %s.%s", k.name, event.Kind, name)}
	}
	data, err := declared.Encode(event.Value)
	if err != nil {
		return nil, nil, fmt.Errorf("encode event %q: %w", name, err)
	}
	return declared, data, nil
}

// plainError is a failure in troupe's own words, which a client may see.
type plainError struct{ err *domain.Error }

func (f plainError) Error() string { return f.err.Error() }

// failure tells the client that a handler failed, but not what it said.
func failure(cmd *Command, err error) *domain.Error {
	if fault, ok := errors.AsType[plainError](err); ok {
		return fault.err
	}
	// The cause is cut off from errors.Is, or a failure could pass for a rejection.
	return domain.ErrFailed.Withf("the handler of %s failed", cmd.Name).WithCause(errors.New(fmt.Sprint(err)))
}

func sentBy(record *store.Record, owner string) bool {
	origin, err := DecodeOrigin(record.Origin)
	return err == nil && origin.Owner == owner
}

// repeat answers a command whose request id was decided before.
func repeat(cmd *Command, first *store.Record) Outcome {
	if first.Command != cmd.Name {
		return Failure(domain.ErrRequestIDReused.Withf("the request id was used for another command"))
	}
	// A saga's id already says what the call is for, and a newer build may word its body otherwise.
	if first.Digest != cmd.Digest && !strings.HasPrefix(cmd.RequestID, SagaPrefix) {
		return Failure(domain.ErrRequestIDReused.Withf("the request id was used with another body"))
	}
	outcome := Outcome{Version: first.Version, Duplicate: true, Position: first.Head.Position}
	if len(first.Rejection) > 0 {
		outcome.Err = new(domain.Error)
		if err := strictjson.Unmarshal(first.Rejection, outcome.Err); err != nil {
			return Failure(domain.ErrFailed.Withf("the stored rejection cannot be read").WithCause(err))
		}
	}
	return outcome
}
