package aggregate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// clockSlack is how far an entry's time may be ahead of the node's clock.
const clockSlack = 2 * time.Second

// ImportRequestID is the request id of the imported commit that has a version.
func ImportRequestID(version int64) string {
	return message.SagaPrefix + "import/" + strconv.FormatInt(version, 10)
}

// Entry is an entry of an import, with its declarations.
type Entry struct {
	*domain.Entry
	// Stored is its Ref under the name that the store has.
	Stored domain.Ref
	Type   *Type
	event  *entryEvent
}

// entryEvent is one revision of an event, as an import reads it.
type entryEvent struct {
	emitted
	decode func(data []byte, pointer any) error
	digest func(pointer any) uint64
}

// EntryResolver finds the declarations of entries, and remembers them.
type EntryResolver struct {
	catalog *Catalog
	events  map[entryEventKey]*entryEvent
}

type entryEventKey struct {
	of   *Type
	name string
}

// NewEntryResolver returns a resolver for the catalog's aggregates.
func (c *Catalog) NewEntryResolver() *EntryResolver {
	return &EntryResolver{c, map[entryEventKey]*entryEvent{}}
}

// Resolve checks an entry. It takes any name that the aggregate or the event has had.
func (r *EntryResolver) Resolve(e *domain.Entry) (Entry, error) {
	if err := message.CheckEntry(e); err != nil {
		return Entry{}, err
	}
	t := r.catalog.types[e.Ref.Kind]
	if t == nil {
		return Entry{}, fmt.Errorf("this service has no aggregate %.200q", e.Ref.Kind.Context+"/"+e.Ref.Kind.Name)
	}
	key := entryEventKey{t, e.Event}
	event := r.events[key]
	if event == nil {
		found, err := t.findEvent(e.Event)
		if err != nil {
			return Entry{}, err
		}
		event = &entryEvent{found, strictjson.CommandDecoderFor(found.Type), strictjson.DigesterFor(found.Type)}
		r.events[key] = event
	}
	return Entry{e, domain.Ref{Kind: t.stored, Tenant: e.Ref.Tenant, ID: e.Ref.ID}, t, event}, nil
}

// findEvent takes a name without a revision only if it has had just one. A body
// may fit several revisions, and mean something else in each.
func (t *Type) findEvent(name string) (found emitted, _ error) {
	var all, fitting []string
	for _, stored := range slices.Sorted(maps.Keys(t.events)) {
		event := t.events[stored]
		full := event.Name + "@" + strconv.Itoa(event.Revision)
		if all = append(all, event.Name); name == full || name == event.Name {
			found, fitting = event, append(fitting, full)
		}
	}
	switch len(fitting) {
	case 0:
		return found, fmt.Errorf("%s has no event or revision %.200q; its events are %s", t.name, name, strings.Join(slices.Compact(all), ", "))
	case 1:
		return found, nil
	default:
		return found, fmt.Errorf("the event %q has several revisions; name that of the body: %s", name, strings.Join(fitting, " or "))
	}
}

// Decode returns the entry's record and the value of its event. The body is read as strictly as
// a command's, and stored as a decide function's event would be. It may run users' code.
func (e *Entry) Decode() (record store.Record, value any, err error) {
	record = store.Record{Ref: e.Stored, Version: e.Version, Time: e.Time.UnixMilli(), RequestID: ImportRequestID(e.Version)}
	body, event := e.Body, store.Event{Name: e.event.written}
	if len(body) == 0 {
		body = []byte("{}")
	}
	value = e.event.New()
	if err := panics.Catch(func() (err error) {
		if err = e.event.decode(body, value); err == nil {
			record.Digest = e.digest(value)
			event.Data, err = e.event.Encode(value)
		}
		return err
	}); err != nil {
		return record, nil, fmt.Errorf("its body: %w", err)
	}
	record.Events = []store.Event{event}
	if e.Owner != "" || e.Space != "" || e.Operator != "" {
		origin := domain.Origin{Owner: e.Owner, Space: e.Space}
		if e.Operator != "" {
			origin.Operator = &domain.Operator{ID: e.Operator, Tenant: e.Ref.Tenant}
		}
		record.Origin, err = strictjson.MarshalBody(&origin)
	}
	return record, value, err
}

// digest tells a repeat of the entry from another with its version. It is part of the stored format.
func (e *Entry) digest(value any) uint64 {
	var buffer [256]byte
	data := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(buffer[:0], e.event.digest(value)), uint64(e.Time.UnixMilli()))
	for _, text := range [...]string{e.event.written, e.Owner, e.Space, e.Operator} {
		data = codec.AppendField(data, text)
	}
	return xxh3.Hash(data)
}

// Import moves the instance past what [Entry.Decode] has returned, and gives the record a snapshot
// if one is due. It runs users' code. After an error the instance must be dropped.
func (a *Instance) Import(e *Entry, record *store.Record, value any, now time.Time, options *Options) error {
	switch {
	case e.Version != a.version+1:
		return fmt.Errorf("it has version %d, and the aggregate's next is %d", e.Version, a.version+1)
	case e.Time.After(now.Add(clockSlack)):
		return fmt.Errorf("its time %s is in the future", showTime(record.Time))
	case a.version > 0 && record.Time < a.lastTime: // a read of a past state stops at the first later commit
		return fmt.Errorf("its time %s is before that of the aggregate's previous event, %s; sort the input by time", showTime(record.Time), showTime(a.lastTime))
	case a.version > 0 && e.Owner != "" && e.Owner != a.owner:
		return fmt.Errorf("its owner is %.200q, and the aggregate's first entry had %.200q", e.Owner, a.owner)
	}
	a.unsaved++ // no command can have its request id, so that need not grow the filter
	commit := func() error { return a.commit(record.Time, record.Origin, record.Events, []any{value}) }
	if err := panics.Catch(func() error { return a.withinLimit(commit) }); err != nil {
		if public, ok := errors.AsType[publicError](err); ok {
			return errors.New(public.err.Message)
		}
		return fmt.Errorf("it cannot be applied: %w", err)
	}
	if a.snapshotDue(options.SnapshotInterval) {
		record.Snapshot, _ = a.snapshot() // the aggregate's owner reports a state that has none
	}
	return nil
}

func showTime(unixMilli int64) string {
	return time.UnixMilli(unixMilli).UTC().Format(time.RFC3339Nano)
}
