package wire

import (
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/schema"
)

// The schemas of answers are derived from their Go types, so the two cannot diverge.

func describe[T any](set *schema.Set) *schema.Schema {
	return set.Message("wow", reflect.TypeFor[T](), map[reflect.Type]schema.Schema{
		reflect.TypeFor[nullable]():     {Types: []string{"string", "null"}},
		reflect.TypeFor[domain.Retry](): {Type: "string", Enum: []any{domain.RetryNone, domain.RetrySameRequest, domain.RetryNewRequest}},
		reflect.TypeFor[[]rawRow]():     {Type: "array"},
	})
}

type rawRow = domain.Row[jsontext.Value]

// ResultSchema describes a command's result.
func ResultSchema(set *schema.Set) *schema.Schema { return describe[result](set) }

// ReplySchema describes the result of a command with the given reply.
func ReplySchema(set *schema.Set, reply *schema.Schema) *schema.Schema {
	own := describe[struct{ result }](set) // a type with no name gets a schema of its own
	own.Properties["results"] = &schema.Schema{Type: "object", Properties: map[string]*schema.Schema{replyMember: reply}}
	return own
}

// ProblemSchema describes a problem.
func ProblemSchema(set *schema.Set) *schema.Schema {
	reference := describe[problem](set)
	set.Resolve(reference).Properties["result"] = ResultSchema(set)
	return reference
}

// StateSchema describes the answer to a read of the given state.
func StateSchema(set *schema.Set, state *schema.Schema) *schema.Schema {
	record := describe[struct{ stateRecord }](set) // a type with no name gets a schema of its own
	record.Properties["state"] = state
	return record
}

// PageSchema describes a page of the given rows.
func PageSchema(set *schema.Set, value *schema.Schema) *schema.Schema {
	page, row := describe[struct{ domain.Page[jsontext.Value] }](set), describe[struct{ rawRow }](set)
	page.Properties["rows"].Items, row.Properties["value"] = row, value
	return page
}
