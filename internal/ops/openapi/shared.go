package openapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/schema"
	"github.com/troupe/troupe/remote/wire"
)

// The names of shared parameters and responses.
const (
	id, ifMatch, ifNoneMatch      = "id", "If-Match", "If-None-Match"
	reached, accepted, anyProblem = "Reached", "Accepted", "Problem"
)

func text() *schema.Schema { return &schema.Schema{Type: "string"} }

func sharedParameters() map[string]parameter {
	all := map[string]parameter{}
	add := func(in, name string, s *schema.Schema, description string) {
		all[name] = parameter{Name: name, In: in, Required: in == "path", Description: description, Schema: s}
	}
	short := &schema.Schema{Type: "string", MinLength: new(1), MaxLength: new(256)}
	positive := &schema.Schema{Type: "integer", Format: "int64", Minimum: new(1.0)}

	add("path", id, short, "The aggregate's id. It holds no control character, `/`, `;` or `\\`, and is not padded.")
	add("path", "key", text(), "The row's key.")

	add("header", wire.HeaderRequestID, short,
		"Makes the request safe to repeat: the aggregate decides each id once, for ever. It may not start with `wow:`.")
	add("header", wire.HeaderIdempotencyKey, text(), "The same as `"+wire.HeaderRequestID+"`, in quotes or not. If both are sent, they must agree.")
	add("header", ifMatch, text(), "The expected version, as `\"3\"` or as a state's `ETag`; otherwise 412. `\"0\"` expects no aggregate.")
	add("header", wire.HeaderWait, text(),
		"What to wait for: `accepted`, `committed` (the default) or `handled(name)`, or a chain of these joined by `>`.")
	add("header", wire.HeaderWaitTimeout, text(), "How long to wait, as `1500ms`, `10s` (the default) or `PT10S`; at most a minute.")
	add("header", wire.HeaderScope, text(), "For privileged callers: `tenant=\"t1\", owner=\"ann\", space=\"eu\"`.")
	add("header", ifNoneMatch, text(), "An `ETag` of this state, for a 304.")

	add("query", "version", positive, "Asks for that version.")
	add("query", "at", &schema.Schema{Type: "string", Format: "date-time"}, "Asks for the last version at that instant.")
	add("query", "minVersion", positive, "Waits briefly for the state to have that version; otherwise 409.")
	add("query", "prefix", text(), "What the keys start with.")
	add("query", "after", text(), "The `next` of the page before: a key, or for an index a cursor of the same query.")
	add("query", "order", &schema.Schema{Type: "string", Enum: []any{"asc", "desc"}}, "The direction of a page: `asc` by default.")
	add("query", "limit", positive, "The most rows: 100 by default, and never more than 1,000.")
	return all
}

func shared(names ...string) (references []parameter) {
	for _, name := range names {
		references = append(references, parameter{Ref: "#/components/parameters/" + name})
	}
	return references
}

func sharedResponse(name string) response { return response{Ref: "#/components/responses/" + name} }

func (b *builder) sharedResponses() map[string]response {
	result := wire.ResultSchema(b.schemas)
	events := &schema.Schema{Type: "string", Description: "Server-sent events. Each hop is an event `accepted`, `committed` or " +
		"`handled` whose data is a result, as in JSON. An error is the last of them. A stream without the event `end` leaves the outcome unknown."}

	var problems strings.Builder
	problems.WriteString("A problem. If `retry` is `same-request`, send the request again under its request id. " +
		"A rejection's details are further members. Besides a service's own rejections, `code` may be:\n")
	own := codesByStatus(domain.ServedCodes())
	for _, status := range slices.Sorted(maps.Keys(own)) {
		fmt.Fprintf(&problems, "\n- %d: %s", status, own[status])
	}
	return map[string]response{
		reached: {
			Description: "The result of the last hop that was waited for: by default, the command is synced to disk.",
			Content:     content{wire.TypeJSON: {result}, wire.TypeEventStream: {events}},
		},
		accepted:   {Description: "The command is admitted, and a crash can still lose it.", Content: content{wire.TypeJSON: {result}}},
		anyProblem: b.problem(problems.String()),
	}
}

func (b *builder) problem(description string) response {
	return response{
		Description: description,
		Headers:     map[string]parameter{"Retry-After": {Description: "Seconds, unless `retry` is `none`.", Schema: &schema.Schema{Type: "integer"}}},
		Content:     content{wire.TypeProblem: {wire.ProblemSchema(b.schemas)}},
	}
}

// codesByStatus lists the codes of each status, in Markdown.
func codesByStatus(codes []domain.Code) map[int]string {
	lists := map[int]string{}
	for _, code := range codes {
		status := code.Withf("").Status
		lists[status] = strings.TrimPrefix(lists[status]+", `"+code.Error()+"`", ", ")
	}
	return lists
}
