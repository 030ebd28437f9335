package subscription

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
)

// subscription is a declared one, or that of the timers, at an edition.
type subscription struct {
	*spec.Subscription
	edition
}

func declared(s *spec.Subscription) *subscription {
	return &subscription{s, edition{revision: s.Revision}}
}

// named returns a subscription that is good only for its name and keys.
func named(context, name string, at edition) *subscription {
	return &subscription{&spec.Subscription{Context: context, Name: name}, at}
}

// edition tells apart the sets of rows that a projection has over time. It is zero for all else.
type edition struct {
	revision int // as declared, from 1
	rebuild  int // how often an operator has had that revision built anew
}

func (e edition) before(other edition) bool {
	return cmp.Or(cmp.Compare(e.revision, other.revision), cmp.Compare(e.rebuild, other.rebuild)) < 0
}

// String returns "context/name", followed for a projection by "@" and its edition.
func (s *subscription) String() string {
	name := s.NameAt(s.revision)
	if s.rebuild > 0 {
		name += "." + strconv.Itoa(s.rebuild)
	}
	return name
}

// key is the name in the keys of cells, where editions must sort.
func (s *subscription) key() string {
	if s.revision == 0 {
		return s.String()
	}
	return fmt.Sprintf("%s/%s@%09d.%06d", s.Context, s.Name, s.revision, s.rebuild)
}

// codeNewerEvent is the code of a commit with an event that this build lacks.
const codeNewerEvent = "wow.subscription.unknown-event"

// newerEvent returns the name of a commit's event that only a newer build can
// have stored. It may be a renamed or evolved one that a handler wants, so the
// commit must not be skipped.
func newerEvent(catalog *partition.Catalog, commit *store.Record) (name string, found bool) {
	for _, event := range commit.Events {
		if event.Name != partition.TimerEvent && catalog.Event(commit.Ref.Kind, event.Name) == nil {
			return event.Name, true
		}
	}
	return "", false
}

func (s *subscription) wants(catalog *partition.Catalog, record *store.Record) bool {
	if slices.ContainsFunc(record.Events, func(event store.Event) bool { return s.ReactionTo(record.Ref.Kind, event.Name) != nil }) {
		return true
	}
	if !s.Follows(record.Ref.Kind) {
		return false
	}
	_, newer := newerEvent(catalog, record)
	return newer
}

// react gives a commit's events to their handlers, in order and in today's shape.
func (s *subscription) react(ctx context.Context, catalog *partition.Catalog, commit *store.Record, scope any) error {
	if name, newer := newerEvent(catalog, commit); newer {
		return saga.Unrecoverable(&domain.Error{Code: codeNewerEvent, Message: fmt.Sprintf("this build lacks the event %q", name)})
	}
	return partition.Guard(func() error {
		for i, stored := range commit.Events {
			r := s.ReactionTo(commit.Ref.Kind, stored.Name)
			if r == nil {
				continue
			}
			event, err := r.Event.Read(stored.Name, stored.Data, nil)
			if err != nil {
				return fmt.Errorf("event %q: %w", stored.Name, err)
			}
			if err := r.Handle(ctx, spec.Delivery{Commit: commit, Index: i, Body: event, Scope: scope}); err != nil {
				return err
			}
		}
		return nil
	})
}
