package openapi

import (
	"fmt"
	"net/http"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/remote/wire"
)

// addFeed adds nothing for a service that publishes no event.
func (b *builder) addFeed(aggregates []domain.Definition) {
	var kinds, names []any
	var events []*schema.Schema
	add := func(name string, data *schema.Schema) {
		events = append(events, &schema.Schema{Ref: b.schemas.Add(name+".cloud-event", wire.CloudEventSchema(b.schemas, name, data))})
	}
	for _, aggregate := range aggregates {
		declared, _ := aggregate.Model() // it has no faults
		if len(declared.Published) == 0 {
			continue
		}
		kind := aggregate.Kind()
		kinds = append(kinds, kind.String())
		for _, event := range declared.Published {
			names = append(names, kind.String()+"."+event.Name)
			add(kind.String()+"."+event.Name, b.schemas.Output(kind.Context, event.Type))
		}
		for _, erasure := range []string{model.ForgottenEvent, model.DeletedEvent} {
			add(kind.String()+"."+erasure, &schema.Schema{Type: "object"})
		}
	}
	if len(events) == 0 {
		return
	}
	page := &schema.Schema{Type: "array", Items: &schema.Schema{Ref: b.schemas.Add("wow.feed.event", &schema.Schema{OneOf: events})}}
	stream := &schema.Schema{Type: "string", Description: "Server-sent events. An unnamed one has a CloudEvent as its data, and its cursor as its id. " +
		"One named `cursor` only moves the id on, and one named `problem` ends the stream."}
	b.add(http.MethodGet, wire.PathFeed, operation{
		ID: "wow.feed", Tags: []string{"wow.feed"}, Summary: "Read the feed",
		Description: "The published events that the sender may read, in CloudEvents 1.0 form. If one command was acknowledged before another was sent, its events come first.",
		Parameters:  append(feedParameters(kinds, names), shared(wire.HeaderWaitTimeout)...),
		Responses: map[string]response{
			"200": {
				Description: "A page, which may be empty although more follows, or a stream.",
				Headers: map[string]parameter{
					wire.HeaderCursor:   {Description: "The cursor after the page.", Schema: text()},
					wire.HeaderCaughtUp: {Description: "Whether the page ends at the end of the feed.", Schema: &schema.Schema{Type: "boolean"}},
				},
				Content: content{wire.TypeCloudEvents: {page}, wire.TypeJSON: {page}, wire.TypeEventStream: {stream}},
			},
			"403": b.problem(refusedByRule + " Only a privileged sender may read other tenants."),
			"410": b.problem(fmt.Sprintf("`%s`: the cursor is from another store, or from the lost end of a log.", domain.ErrCursorLost)),
		},
	})
}

func feedParameters(kinds, events []any) []parameter {
	anyOf := func(names []any) *schema.Schema {
		return &schema.Schema{Type: "array", Items: &schema.Schema{Type: "string", Enum: names}}
	}
	query := func(name string, s *schema.Schema, description string) parameter {
		return parameter{Name: name, In: "query", Description: description, Schema: s}
	}
	return []parameter{
		query("after", text(), "A cursor, or `now`. Without one the feed starts at the first commit."),
		query("aggregate", anyOf(kinds), "Asks for all that these publish. With neither this nor `event`, it is all aggregates."),
		query("event", anyOf(events), "Asks for these events."),
		query("tenant", text(), "The sender's own by default."),
		query("allTenants", &schema.Schema{Type: "boolean"}, "Asks for the events of every tenant."),
		query("follow", &schema.Schema{Type: "boolean"}, "Makes a page wait for an event, for up to `"+wire.HeaderWaitTimeout+"`."),
		query("limit", &schema.Schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(wire.MaxFeedPage))},
			fmt.Sprintf("The most events of a page: %d by default.", wire.DefaultFeedPage)),
		{Name: "Last-Event-ID", In: "header", Description: "A cursor, which takes the place of `after`.", Schema: text()},
	}
}
