package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// The contract of the feed.
const (
	PathFeed = "/wow/feed"
	// TypeCloudEvents is that of a page: the JSON batch format of CloudEvents 1.0.
	TypeCloudEvents = "application/cloudevents-batch+json"
	// HeaderCursor has the cursor after a page, and HeaderCaughtUp is "true" if that was the end of the feed.
	HeaderCursor, HeaderCaughtUp = "Wow-Cursor", "Wow-Caught-Up"
	// EventCursor names the server-sent event whose id is a cursor that has moved without an event.
	EventCursor = "cursor"

	// DefaultFeedPage and MaxFeedPage are numbers of events.
	DefaultFeedPage, MaxFeedPage = 100, 10_000
)

// FeedQuery is the parameters of a read of the feed. Limit is 0 if there is none.
type FeedQuery struct {
	message.Feed
	Limit int
}

// Encode leaves out the cursor, which is safer in [HeaderLastEventID]: it may be too long for a URL.
func (q *FeedQuery) Encode() string {
	values := url.Values{"aggregate": q.Aggregates, "event": q.Events, "limit": {strconv.Itoa(q.Limit)}}
	if q.Tenant != "" {
		values.Set("tenant", q.Tenant)
	}
	if q.AllTenants {
		values.Set("allTenants", "true")
	}
	if q.Follow {
		values.Set("follow", "true")
	}
	return values.Encode()
}

// ParseFeedQuery reads the query of a URL.
func ParseFeedQuery(raw string) (q FeedQuery, err error) {
	parameters, err := url.ParseQuery(raw)
	if err != nil {
		return q, fmt.Errorf("the query is unreadable: %w", err)
	}
	for name, values := range parameters {
		if err := q.set(name, values); err != nil {
			return q, err
		}
	}
	return q, nil
}

func (q *FeedQuery) set(name string, values []string) (err error) {
	switch value := values[0]; {
	case name == "aggregate":
		q.Aggregates = values
	case name == "event":
		q.Events = values
	case len(values) > 1:
		return fmt.Errorf("the parameter %.100q is repeated", name)
	case name == "after":
		q.After = domain.FeedCursor(value)
	case name == "tenant":
		q.Tenant = value
	case name == "allTenants":
		q.AllTenants, err = parseFlag(name, value)
	case name == "follow":
		q.Follow, err = parseFlag(name, value)
	case name == "limit":
		if q.Limit, err = strconv.Atoi(value); err != nil || q.Limit < 1 || q.Limit > MaxFeedPage {
			return fmt.Errorf("the limit is a number from 1 to %d, not %.100q", MaxFeedPage, value)
		}
	default:
		return fmt.Errorf("a feed takes after, aggregate, event, tenant, allTenants, follow and limit, not %.100q", name)
	}
	return err
}

func parseFlag(name, value string) (bool, error) {
	if value != "true" && value != "false" {
		return false, fmt.Errorf("%s is true or false, not %.100q", name, value)
	}
	return value == "true", nil
}

// cloudEvent is an event in the JSON format of CloudEvents 1.0. The members from tenant on are extensions.
type cloudEvent struct {
	SpecVersion string         `json:"specversion"`
	ID          string         `json:"id"`
	Source      string         `json:"source"`
	Type        string         `json:"type"`
	Subject     string         `json:"subject"`
	Time        time.Time      `json:"time"`
	ContentType string         `json:"datacontenttype"`
	Tenant      string         `json:"tenant"`
	Version     int64          `json:"version"`
	Revision    int            `json:"revision"`
	Erased      bool           `json:"erased,omitzero"`
	Cursor      string         `json:"cursor,omitzero"`
	Data        jsontext.Value `json:"data"`
}

// AppendCloudEvent appends an event of the feed, with its cursor unless that is empty. It writes
// a [cloudEvent] by hand, since reflection would take longer than all else that the feed does for it.
func AppendCloudEvent(to []byte, event *domain.FeedEvent) []byte {
	kind := event.Ref.Kind // names are kebab-case, and need no escapes
	w := strictjson.Writer(to).Raw(`{"specversion":"1.0","id":"`).Raw(event.ID).
		Raw(`","source":"/`).Raw(kind.Context).Raw("/").Raw(kind.Name).
		Raw(`","type":"`).Raw(kind.Context).Raw(".").Raw(kind.Name).Raw(".").Raw(event.Name).
		Text(`","subject":`, event.Ref.ID).Raw(`,"time":"`)
	w = strictjson.Writer(event.Time.AppendFormat(w, time.RFC3339Nano)).
		Text(`","datacontenttype":"application/json","tenant":`, event.Ref.Tenant).
		Int(`,"version":`, event.Version).Int(`,"revision":`, int64(event.Revision))
	if event.Erased {
		w = w.Raw(`,"erased":true`)
	}
	if event.Cursor != "" {
		w = w.Raw(`,"cursor":"`).Raw(string(event.Cursor)).Raw(`"`)
	}
	return w.Value(`,"data":`, event.Data).Raw("}")
}

// DecodeCloudEvents reads a page of the feed.
func DecodeCloudEvents(page []byte) ([]domain.FeedEvent, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(page), jsontext.AllowDuplicateNames(true)) // it is slow to look for them
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '[' {
		return nil, cmp.Or(err, errors.New("it is no array"))
	}
	events := make([]domain.FeedEvent, 0, bytes.Count(page, newline)) // a node writes one to a line
	var e cloudEvent
	for decoder.PeekKind() != ']' {
		e = cloudEvent{}
		if err := json.UnmarshalDecode(decoder, &e); err != nil {
			return nil, err
		}
		context, rest, _ := strings.Cut(e.Type, ".")
		aggregate, name, _ := strings.Cut(rest, ".")
		if name == "" || e.Cursor == "" {
			return nil, errors.New("an event lacks its type or its cursor")
		}
		events = append(events, domain.FeedEvent{
			Cursor: domain.FeedCursor(e.Cursor), ID: e.ID, Version: e.Version, Time: e.Time, Erased: e.Erased,
			Ref:  domain.Ref{Kind: domain.Kind{Context: context, Name: aggregate}, Tenant: e.Tenant, ID: e.Subject},
			Name: name, Revision: e.Revision, Data: []byte(e.Data),
		})
	}
	return events, nil
}

// CloudEventSchema describes an event of the feed with the given type and data.
func CloudEventSchema(set *schema.Set, eventType string, data *schema.Schema) *schema.Schema {
	own := describe[struct{ cloudEvent }](set) // a type with no name gets a schema of its own
	own.Properties["type"], own.Properties["data"] = &schema.Schema{Type: "string", Enum: []any{eventType}}, data
	return own
}
