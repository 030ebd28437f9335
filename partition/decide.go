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

// decision is an outcome that waits for the store to confirm what it rests on.
// One with no job is a barrier: it only tells the owner when all decisions
// before it are settled, and makes the lane notice other writers.
type decision struct {
	job      *job
	resident *resident
	sequence uint64
	outcome  Outcome
	basis    basis
	held     int64 // its weight, if that is counted in the host's backlog

	// What the record holds besides the command, if the basis is recorded.
	time      int64
	events    []store.Event
	rejection []byte
	snapshot  *store.Snapshot
}

// basis is what must hold in the store for a decision's outcome to be true.
type basis uint8

const (
	onHead   basis = iota // the head is in the log: enough for what can never change
	onState               // and nobody else has touched the aggregate
	recorded              // and the decision's record is stored
)

func (d *decision) record() store.Record {
	cmd := d.job.cmd
	return store.Record{
		Ref: cmd.Ref, Version: d.outcome.Version, Time: d.time,
		Command: cmd.Name, CommandID: cmd.ID, RequestID: cmd.RequestID, Digest: cmd.Digest,
		Origin: d.job.origin, Events: d.events, Rejection: d.rejection, Snapshot: d.snapshot,
	}
}

// weight is the memory that the decision holds besides its command's.
func (d *decision) weight() (bytes int) {
	for _, event := range d.events {
		bytes += len(event.Data)
	}
	if d.snapshot != nil {
		bytes += len(d.snapshot.Data)
	}
	if d.outcome.State != nil {
		bytes += len(d.outcome.State.Value)
	}
	return bytes
}

// decide works out a job's outcome and moves the image past it, with no I/O.
// After an error the decision is a failure, and if it is [errSpoiled] the image
// is half changed.
func (d *decision) decide(m *image, now time.Time) error {
	cmd := d.job.cmd
	d.time, d.basis = now.UnixMilli(), onState
	switch {
	case cmd.IsRead():
		d.outcome = m.read(cmd.Ref, cmd.owner())
		return nil
	case d.job.first != nil:
		d.outcome, d.basis = repeat(cmd, d.job.first), onHead
		return nil
	case isFiring(cmd.Name) && !m.isLive(cmd.RequestID): // it was cancelled or replaced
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
		d.events, sources, err = m.encodeEvents(events, sources, now)
		return err
	})
	if err == nil && (len(d.events) > 0 || !cmd.Anonymous) {
		err = d.apply(m, sources)
	}
	if err != nil {
		d.outcome = Failure(failure(cmd, err))
	} else if !m.hiddenFrom(cmd.owner()) {
		d.outcome.Version = m.version
	}
	return err
}

var errSpoiled = errors.New("its events could not be applied")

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
	if d.rejection, err = strictjson.Marshal(rejection); err != nil {
		return fmt.Errorf("encode rejection %s: %w", rejection.Code, err)
	}
	if len(d.rejection) > maxRejection {
		return plainError{domain.ErrFailed.Withf("the rejection %.200s is larger than %d bytes", rejection.Code, maxRejection)}
	}
	d.outcome.Err = rejection
	return nil
}

// encodeEvents returns the stored form of events, and appends to sources what each that
// changes no timer was made from.
func (m *image) encodeEvents(events domain.Events, sources []any, now time.Time) (encoded []store.Event, _ []any, err error) {
	if len(events) > maxEvents {
		return nil, nil, plainError{domain.ErrFailed.Withf("the command has %d events, and the limit is %d", len(events), maxEvents)}
	}
	size := 0
	if len(events) > 0 {
		encoded = make([]store.Event, 0, len(events))
	}
	for _, event := range lastChanges(events) {
		stored := store.Event{Name: TimerEvent}
		if event.Timer != nil {
			stored.Data, err = m.encodeTimer(event, now)
		} else {
			stored.Name, sources = event.Type.Stored, append(sources, event.Value)
			stored.Data, err = m.kind.encode(event)
		}
		if err != nil {
			return nil, nil, err
		}
		if size += len(stored.Name) + len(stored.Data); size > maxCommit {
			return nil, nil, plainError{domain.ErrFailed.Withf("the command's events are larger than %d bytes", maxCommit)}
		}
		if stored.Data != nil {
			encoded = append(encoded, stored)
		}
	}
	return encoded, sources, nil
}

func (k *kind) encode(event model.Event) ([]byte, error) {
	name := event.Type.Stored
	applier := k.Appliers[name]
	if applier == nil || applier.Stored != name || event.Kind != k.name || !applier.Holds(event.Value) {
		return nil, plainError{domain.ErrUndeclaredEvent.Withf("%s does not apply the event %s.%s", k.name, event.Kind, name)}
	}
	data, err := applier.Encode(event.Value)
	if err != nil {
		return nil, fmt.Errorf("encode event %q: %w", name, err)
	}
	return data, nil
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
