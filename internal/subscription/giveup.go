package subscription

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/spec"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription/core"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

var errGivenUp = errors.New("another node has begun to give up on the event")

// guard keeps an event's ordinary handler and its give-up handler apart, across attempts, crashes and nodes.
//
// Both change one entry of the journal, by compare-and-swap. The ordinary handler lists each call and step
// there as open before it begins, which fails once the saga has given up. The saga can give up only while none
// is open and the handler has never succeeded. The last attempt alone could not tell that: it may have failed
// before it came to a call that an earlier one left in doubt.
//
// A nil guard, for an event with no give-up handler, does nothing.
type guard struct {
	handling *handling
	id       string

	// writing is held while entry is used.
	writing sync.Mutex
	entry   progress.Entry

	mu sync.Mutex
	// isOpen has this attempt's calls and steps. One that has ended is taken off the entry with the next write.
	isOpen map[string]bool
}

// HandleOrGiveUp implements [spec.Handling].
func (h *handling) HandleOrGiveUp(ctx context.Context, event int, handle func() error, giveUp func(cause error) error) error {
	if err := h.admit(0); err != nil {
		return err
	}
	g := &guard{handling: h, id: message.DeriveID(h.seed, "guard", strconv.Itoa(event)), isOpen: map[string]bool{}}
	err := g.read(ctx)
	if request := h.attempt.GiveUp; err == nil && request != nil && request.Event == event {
		err = g.update(ctx, func(e *progress.Entry) bool {
			if !mayGiveUp(e) {
				return false
			}
			e.GaveUp = &progress.Cause{Reason: request.Reason, Rejection: request.Rejection}
			return true
		})
	}
	if err != nil {
		return h.fail(err)
	}
	if cause := g.entry.GaveUp; cause != nil {
		return giveUp(causeError{cause})
	}

	h.guard.Store(g)
	failure := panics.Catch(handle)
	h.guard.Store(nil)
	return g.end(ctx, event, failure)
}

// handleUnlessGivenUp guards the ordinary handler in a build that cannot give up, since another can.
func (h *handling) handleUnlessGivenUp(ctx context.Context, r *spec.Reaction, d spec.Delivery) error {
	defer func() { h.attempt.MayGiveUp = nil }()
	return h.HandleOrGiveUp(ctx, d.Index, func() error { return r.Handle(ctx, d) }, func(error) error {
		lack := fmt.Errorf("%w the give-up handler that another has begun", declarations.ErrOutdated)
		return outdatedError{core.Outdated(h.attempt.Filter.Binding(), lack)}
	})
}

func mayGiveUp(e *progress.Entry) bool { return len(e.Open) == 0 && !e.Handled && e.GaveUp == nil }

// end stores how the ordinary handler has ended, and tells the core if the saga may give up.
func (g *guard) end(ctx context.Context, event int, failure error) error {
	h := g.handling
	broken := h.admit(0) != nil
	g.writing.Lock()
	defer g.writing.Unlock()
	err := g.update(ctx, func(e *progress.Entry) bool {
		if failure != nil || broken || e.Handled || e.GaveUp != nil {
			return g.listOpen(e)
		}
		e.Open, e.Handled = nil, true
		return true
	})
	switch {
	case err != nil:
		return h.fail(err)
	case g.entry.GaveUp != nil: // the commit is not finished until that has been carried out
		return h.fail(errGivenUp)
	case failure == nil || broken || !mayGiveUp(&g.entry):
		return failure
	}
	// The handler may have gone to a node by itself, and met an outage or an unknown outcome there.
	cause, _ := errors.AsType[*domain.Error](failure)
	if !errors.Is(failure, store.ErrUnavailable) && (cause == nil || !cause.Retryable()) {
		if h.attempt.MayGiveUp = (&core.GiveUp{Event: event}); cause != nil && cause.Decided() {
			h.attempt.MayGiveUp.Rejection = cause
		}
	}
	return failure
}

// open returns once the entry lists a call or a step. Concurrent ones share a write.
func (g *guard) open(ctx context.Context, id string) error {
	if g == nil {
		return nil
	}
	g.note(id, true)
	g.writing.Lock()
	defer g.writing.Unlock()
	err := g.update(ctx, func(e *progress.Entry) bool { return !slices.Contains(e.Open, id) && g.listOpen(e) })
	if err == nil && g.entry.GaveUp != nil {
		return errGivenUp
	}
	return err
}

// wasOpen reports whether an earlier attempt has left a step in doubt.
func (g *guard) wasOpen(id string) bool {
	if g == nil {
		return false
	}
	g.writing.Lock()
	defer g.writing.Unlock()
	return slices.Contains(g.entry.Open, id)
}

// close notes that a call was decided, or that a step has certainly failed or is stored.
func (g *guard) close(id string) {
	if g != nil {
		g.note(id, false)
	}
}

func (g *guard) note(id string, open bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.isOpen[id] = open
}

// listOpen brings an entry up to date with this attempt's calls and steps, and reports whether it has changed.
func (g *guard) listOpen(e *progress.Entry) bool {
	if e.Handled || e.GaveUp != nil {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	before := e.Open
	e.Open = slices.DeleteFunc(slices.Clone(before), func(id string) bool { _, known := g.isOpen[id]; return known })
	for id, open := range g.isOpen {
		if open {
			e.Open = append(e.Open, id)
		} else if !slices.Contains(before, id) {
			delete(g.isOpen, id)
		}
	}
	slices.Sort(e.Open)
	return !slices.Equal(before, e.Open)
}

// update writes the entry until change finds nothing to do in what is stored.
func (g *guard) update(ctx context.Context, change func(*progress.Entry) (changed bool)) error {
	for next := g.entry; change(&next); next = g.entry {
		if err := g.handling.writeJournal(ctx, &next); err != nil {
			return err
		}
		if err := g.read(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (g *guard) read(ctx context.Context) error {
	entries, err := g.handling.readJournal(ctx, g.handling.source.Ref, g.id)
	if err == nil {
		g.entry = entries[0]
	}
	return err
}

// causeError is the stored reason for giving up.
type causeError struct{ *progress.Cause }

func (e causeError) Error() string { return e.Reason }

func (e causeError) Unwrap() error {
	if e.Rejection == nil {
		return nil
	}
	return e.Rejection
}
