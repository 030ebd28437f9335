package aggregate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Decision is a command with what [Instance.Decide] has made of it.
type Decision struct {
	Command *message.Command
	Handler *Handler
	// First is the record that has decided the command's request id before, if any.
	First *store.Record
	// Suspect has the state verified before and after the decide function, to see whether that is what changes it.
	Suspect bool
	// Last says that no other command of the aggregate waits. The state is then verified right
	// after the decide function, before an apply function can cover up a change.
	Last bool

	verdict
}

// verdict is all that deciding a command again replaces.
type verdict struct {
	// Outcome may be told once the store has confirmed the Condition.
	Outcome   message.Outcome
	Condition Condition
	// Spoiled says that the instance is no longer the fold of its records. If the instance is also
	// unverified, this decision and all since the last verification must be made again.
	Spoiled bool
	// These are for the log: why the command has failed, a mistake that has not failed it, and why a snapshot that was due is missing.
	Failure, Mistake, NoSnapshot error

	time      int64
	digest    uint64
	origin    []byte
	events    []store.Event
	rejection []byte
	reply     []byte
	snapshot  *store.Snapshot
	erased    bool
}

// Condition is what must hold in the store for an outcome to be true.
type Condition uint8

// Each condition includes those before it.
const (
	Unconditional Condition = iota
	OnHead                  // the head that it was decided on is in the log
	OnState                 // no other writer has touched the aggregate since
	OnRecord                // the decision's record is stored
)

// Record returns what is stored of a decision whose condition is [OnRecord].
func (d *Decision) Record() store.Record {
	cmd := d.Command
	return store.Record{
		Ref: cmd.Ref, Version: d.Outcome.Version, Time: d.time,
		Command: cmd.Name, CommandID: cmd.ID, RequestID: cmd.RequestID, Digest: d.digest,
		Origin: d.origin, Events: d.events, Rejection: d.rejection, Snapshot: d.snapshot,
		Reply: d.reply, Erased: d.erased,
	}
}

// Size is the memory that the decision holds besides its command's.
func (d *Decision) Size() (bytes int) {
	for _, event := range d.events {
		bytes += len(event.Data)
	}
	if d.snapshot != nil {
		bytes += len(d.snapshot.Data)
	}
	if d.Outcome.State != nil {
		bytes += len(d.Outcome.State.Value)
	}
	return bytes + len(d.reply)
}

// repeat gives a command the first outcome of its request id, which only an erasure can change.
func (a *Instance) repeat(d *Decision) {
	cmd, outcome := d.Command, &d.Outcome
	if d.Condition = OnHead; len(d.First.Reply)+len(d.First.Rejection) > 0 {
		d.Condition = OnState // another node may have erased them
	}
	first, unreadable := a.masked(d.First)
	var rejection *domain.Error
	switch {
	case unreadable != nil:
		outcome.Err = LoadFailure(cmd.Ref, unreadable)
	case first.Command != cmd.Name && !isFiring(cmd.Name): // a timer may have been retired or revived since
		outcome.Err = domain.ErrRequestIDReused.Withf("the request id was used for another command")
	// Format 1 hashed the body's text. A saga's id says what the call is for, and a newer build may word its body otherwise.
	case first.Digest != d.digest && !first.Legacy && !first.Erased && !cmd.IsCall():
		outcome.Err = domain.ErrRequestIDReused.Withf("the request id was used with another body")
	case len(first.Rejection) > 0 && strictjson.Unmarshal(first.Rejection, &rejection) != nil:
		outcome.Err = domain.ErrFailed.Withf("the stored rejection cannot be read")
	default:
		outcome.Version, outcome.Duplicate, outcome.Position, outcome.Err = first.Version, true, first.Head.Position, rejection
		outcome.Reply = slices.Clone(first.Reply)
	}
}

// reject makes err the outcome if it is a rejection, and otherwise returns it.
func (d *Decision) reject(err error) error {
	rejection, ok := errors.AsType[*domain.Error](err)
	if !ok || !rejection.Decided() {
		return err
	}
	if d.rejection, err = strictjson.MarshalBody(rejection); err != nil {
		return fmt.Errorf("encode rejection %s: %w", rejection.Code, err)
	}
	if len(d.rejection) > maxRejection {
		return publicError{domain.ErrFailed.Withf("the rejection %.200s is larger than %d bytes", rejection.Code, maxRejection)}
	}
	d.Outcome.Err = rejection
	return nil
}

// fail tells the client that a handler has failed, but not what it said.
func (d *Decision) fail(err error) {
	d.Outcome, d.events, d.Failure = message.Outcome{}, nil, err
	if public, ok := errors.AsType[publicError](err); ok {
		d.Outcome.Err = public.err
	} else { // the cause is cut off from errors.Is, or a failure could pass for a rejection
		d.Outcome.Err = domain.ErrFailed.Withf("the handler of %s failed", d.Command.Name).WithCause(errors.New(fmt.Sprint(err)))
	}
}

// publicError is a failure in troupe's own words, which a client may see.
type publicError struct{ err *domain.Error }

func (e publicError) Error() string { return e.err.Error() }
