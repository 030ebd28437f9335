package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// AnyEvent is an [Event] of any type.
type AnyEvent interface {
	Kind() Kind
	Model() *model.Lineage
	isEvent()
}

func (Event[E]) isEvent() {}

// Publishes returns the aggregate with those of its events in the service's feed, the stored
// ones too. Whoever may read an aggregate's state may read its published events.
func (a *Aggregate[S]) Publishes(events ...AnyEvent) *Aggregate[S] {
	publishing := *a
	publishing.model.Published, publishing.faults = slices.Clip(a.model.Published), slices.Clip(a.faults)
	for _, event := range events {
		if event == nil || event.Model() == nil {
			publishing.note("Publishes", errors.New("needs declared events"))
			continue
		}
		switch applier := a.model.Appliers[event.Model().Stored]; {
		case event.Kind() != a.kind || applier == nil:
			publishing.note("Publishes", fmt.Errorf("the aggregate does not apply %s.%s", event.Kind(), event.Model().Name))
		case !slices.Contains(publishing.model.Published, applier.Lineage):
			publishing.model.Published = append(publishing.model.Published, applier.Lineage)
		}
	}
	return &publishing
}

// FeedCursor is a place in a service's feed. It is opaque ASCII that fits a URL or a header as it is,
// and it holds on every node, for ever. The consumer keeps it.
type FeedCursor string

// The places that need no earlier read.
const (
	// FeedStart is before the service's first commit.
	FeedStart FeedCursor = ""
	// FeedNow is after every commit that was acknowledged before the read begins.
	FeedNow FeedCursor = "now"
)

// ErrCursorLost says that a [FeedCursor] rests on commits that the store does not have: it is
// from another store, or this one has lost the end of a log, as in a restore from a backup.
var ErrCursorLost = Code{"wow.feed.cursor-lost", http.StatusGone, RetryNone}

// Feed says what to read of a service's published events.
type Feed struct {
	After FeedCursor
	// Follow waits for further events, where the read would otherwise end.
	Follow bool
	// Aggregates asks for all that these publish, and Events for these besides. If both are
	// empty, it is all that the reader may see.
	Aggregates []Kind
	Events     []AnyEvent
	// Tenant is the reader's own if empty. Only the service itself and a privileged
	// principal may name another, or set AllTenants.
	Tenant     string
	AllTenants bool
}

// FeedEvent is one event of a feed. If its Name is empty it has only a cursor, which has moved past
// commits that are not for this reader.
type FeedEvent struct {
	// Cursor is the place just after the event.
	Cursor FeedCursor
	// ID is the same in every read, and that of no other event.
	ID string
	// Ref made the commit, at Version and Time.
	Ref     Ref
	Version int64
	Time    time.Time
	// Name, Revision and Data are as the service declares the event today: see [Event.Match].
	Name     string
	Revision int
	Data     json.RawMessage
	// Erased says that its commit has been scrubbed, so that personal fields have their zero values.
	Erased bool
}

// Match reports whether an event of a feed is this one, and returns its body. It skips fields that E lacks,
// since the service may be a newer build. It fails if the service has a revision that this declaration lacks.
func (e Event[E]) Match(event FeedEvent) (body E, ok bool, err error) {
	if event.Ref.Kind != e.kind {
		return body, false, nil
	}
	stored := event.Name
	if event.Revision > 1 {
		stored += "@" + strconv.Itoa(event.Revision)
	}
	switch value, err := e.readPublished(stored, event.Data); {
	case err != nil:
		return body, false, fmt.Errorf("event %q of %s, version %d: %w", stored, event.Ref, event.Version, err)
	case value != nil:
		return *value.(*E), true, nil
	case event.Name == e.lineage.Name:
		return body, false, fmt.Errorf("the feed has revision %d of %s.%s, which this build lacks", event.Revision, e.kind, event.Name)
	}
	return body, false, nil
}

// readPublished returns nil if the event has never had that name.
func (e Event[E]) readPublished(stored string, data []byte) (any, error) {
	if !e.lineage.Knows(stored) {
		return nil, nil
	}
	value, err := e.lineage.Read(stored, data, nil)
	if err != nil && stored == e.lineage.Stored {
		value = new(E)
		err = strictjson.UnmarshalKnown(data, value)
	}
	return value, err
}
