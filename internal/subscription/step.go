package subscription

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// The most bytes of a step's name, and of its result's JSON.
const maxStepName, maxStepResult = 200, 1 << 20

// Step implements [spec.Handling].
func (h *handling) Step(ctx context.Context, step spec.Step) error {
	if step.Name == "" || len(step.Name) > maxStepName || !utf8.ValidString(step.Name) {
		return h.fail(saga.Unrecoverable(fmt.Errorf("a step's name is 1 to %d bytes of UTF-8, not %.200q", maxStepName, step.Name)))
	}
	what, id := fmt.Sprintf("the step %q", step.Name), message.DeriveID(step.RunID, "step", step.Name)
	if err := strictjson.CheckType(reflect.TypeOf(step.Result).Elem()); err != nil {
		return h.failStep(what, err)
	}
	entry, err := h.beginStep(ctx, what, h.source.Ref, id)
	if err != nil {
		return err
	}
	guard := h.guard.Load()
	if !entry.IsStored() {
		inDoubt := guard.wasOpen(id)
		if err := h.fail(guard.open(ctx, id)); err != nil {
			return err
		}
		var result any
		if err := panics.Catch(func() (err error) { result, err = step.Do(ctx, id); return err }); err != nil {
			if _, final := errors.AsType[spec.UnrecoverableError](err); !mayHaveActed(err) && (final || !inDoubt) {
				guard.close(id)
			}
			return fmt.Errorf("%s: %w", what, err)
		}
		if err := panics.Catch(func() (err error) { entry.Result, err = strictjson.MarshalExact(result); return err }); err != nil {
			return h.failStep(what, err)
		}
		entry.Step = step.Name
		if entry, err = h.endStep(ctx, what, h.source.Ref, id, entry); err != nil {
			return err
		}
	}
	guard.close(id)
	return h.decodeResult(what, entry, step.Result)
}

// unanswered are the errors of a request that was cut off before its answer.
var unanswered = []error{context.Canceled, context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF, domain.ErrUnknown, domain.ErrWaitTimeout}

// mayHaveActed reports whether a step has failed without a word from the outside system, which may have acted all the same.
func mayHaveActed(err error) bool {
	// Even a failure to connect proves nothing: net/http sends a request with an idempotency key again if its connection breaks.
	_, ofNetwork := errors.AsType[*net.OpError](err)
	_, ofHTTP := errors.AsType[*url.Error](err)
	var timeout interface{ Timeout() bool }
	return ofNetwork || ofHTTP || errors.As(err, &timeout) && timeout.Timeout() || panics.Caused(err) ||
		slices.ContainsFunc(unanswered, func(target error) bool { return errors.Is(err, target) })
}

// State implements [spec.Handling].
func (h *handling) State(ctx context.Context, runID string, kind domain.Kind, id string, value any) (domain.Lifetime, error) {
	ref := domain.Ref{Kind: kind, Tenant: h.source.Ref.Tenant, ID: id}
	stored := h.engine.binding().StoredRef(ref)
	what, entryID := fmt.Sprintf("the state of %s %.200q", kind, id), message.DeriveID(runID, "state", stored.Kind.Context, stored.Kind.Name, id)
	if domain.CheckID(id) != nil { // no such aggregate can exist, and its id fits no key
		stored = h.source.Ref
	}
	entry, err := h.beginStep(ctx, what, stored, entryID)
	if err == nil && !entry.IsStored() {
		entry, err = h.readState(ctx, what, entryID, ref, entry)
	}
	switch {
	case err != nil:
		return domain.Lifetime{}, err
	case entry.Lifetime == nil:
		return domain.Lifetime{}, domain.ErrNotFound.Withf("there is no %s %.200q", kind.Name, id)
	}
	return *entry.Lifetime, h.decodeResult(what, entry, value)
}

// readState reads an aggregate as a call would reach it, and stores the answer.
func (h *handling) readState(ctx context.Context, what, id string, ref domain.Ref, entry *progress.Entry) (*progress.Entry, error) {
	if domain.CheckID(ref.ID) != nil { // no such aggregate can exist
		return entry, nil
	}
	read := &message.Command{Ref: ref, ID: message.SagaPrefix + id, RequestID: message.SagaPrefix + id, Origin: new(h.origin)}
	read.Origin.Wait = nil
	outcome, basis := h.engine.reads.call(ctx, nil, read)
	switch {
	case outcome.Err == nil:
		entry.Result, entry.Lifetime = outcome.State.Value, &outcome.State.Lifetime
	case outcome.Err.Is(domain.ErrStorageUnavailable):
		return nil, h.fail(outageError{fmt.Errorf("%s: %w", what, outcome.Err)})
	case !outcome.Err.Is(domain.ErrNotFound):
		return nil, h.fail(fmt.Errorf("%s: %w", what, outcome.Err))
	}
	stored := h.engine.binding().StoredRef(ref)
	if basis.Head.Position == 0 {
		return h.endStep(ctx, what, stored, id, entry)
	}
	return h.endStep(ctx, what, stored, id, entry, basis.Mark) // a state that a failover has lost must not be kept
}

// beginStep returns a step's entry, stored or not. An error has failed the handling.
func (h *handling) beginStep(ctx context.Context, what string, under domain.Ref, id string) (*progress.Entry, error) {
	if err := h.admit(1); err != nil {
		return nil, err
	}
	h.mu.Lock()
	repeated := h.called[id]
	h.called[id] = true
	h.mu.Unlock()
	if repeated {
		return nil, h.fail(saga.Unrecoverable(fmt.Errorf("%s is asked for twice in one run; keep the first result, or use a step with another name", what)))
	}
	entries, err := h.readJournal(ctx, under, id)
	if err != nil {
		return nil, h.fail(fmt.Errorf("%s: %w", what, err))
	}
	return &entries[0], nil
}

// endStep stores an entry, and returns the one that was stored first. An error has failed the handling.
func (h *handling) endStep(ctx context.Context, what string, under domain.Ref, id string, entry *progress.Entry, restsOn ...store.Mark) (*progress.Entry, error) {
	if len(entry.Result) > maxStepResult {
		return nil, h.failStep(what, fmt.Errorf("its JSON has %d bytes, and the limit is %d", len(entry.Result), maxStepResult))
	}
	var entries []progress.Entry
	err := h.writeJournal(ctx, entry, restsOn...)
	if err == nil {
		entries, err = h.readJournal(ctx, under, id)
	}
	if err == nil && !entries[0].IsStored() {
		err = journalError(store.ErrLost)
	}
	if err != nil {
		return nil, h.fail(fmt.Errorf("%s: %w", what, err))
	}
	return &entries[0], nil
}

// decodeResult skips unknown members, since another build may have stored the result.
func (h *handling) decodeResult(what string, entry *progress.Entry, into any) error {
	if err := panics.Catch(func() error { return strictjson.UnmarshalKnown(entry.Result, into) }); err != nil {
		return h.failStep(what, err)
	}
	return nil
}

func (h *handling) failStep(what string, err error) error {
	return h.fail(saga.Unrecoverable(fmt.Errorf("%s cannot be stored and read back: %w", what, err)))
}
