package openapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/base/schema"
)

var comparisons = map[query.Operator]string{
	query.Equal: "equals this", query.HasPrefix: "starts with this",
	query.Above: "is greater than this", query.AtLeast: "is this or greater", query.Below: "is less than this", query.AtMost: "is this or less",
}

// pageParameters lists those of a read of many rows, with a parameter for each condition that an index takes.
func pageParameters(indexes []*query.Index) []parameter {
	parameters := append(shared("prefix", "after", "limit", "order"), parameter{
		Name: "key", In: "query", Schema: &schema.Schema{Type: "array", Items: text()},
		Description: fmt.Sprintf("Asks for the rows under up to %d keys, and excludes all other parameters.", query.MaxKeys),
	})
	if len(indexes) == 0 {
		return parameters
	}
	index := parameter{Name: "index", In: "query", Schema: text()}
	var conditions []parameter
	var orders []string
	for _, x := range indexes {
		var names []string
		for _, field := range x.Fields {
			names, conditions = append(names, "`"+field.Name+"`"), addConditions(conditions, field)
		}
		index.Schema.Enum, orders = append(index.Schema.Enum, x.Name), append(orders, "`"+x.Name+"` sorts by "+strings.Join(names, ", "))
	}
	index.Description = "The index to read: " + strings.Join(orders, "; ") + ". Conditions fix its first fields with `eq`, and may bound the next one."
	return slices.Concat(parameters, []parameter{index}, conditions)
}

// addConditions makes a parameter a plain text if indexes give its field's name to several kinds.
func addConditions(conditions []parameter, field query.Field) []parameter {
	for _, operator := range field.Kind.Operators() {
		p := parameter{
			Name: field.Name + "." + string(operator), In: "query", Schema: valueSchema(field.Kind),
			Description: "Selects the rows whose `" + field.Name + "` " + comparisons[operator] + ".",
		}
		i := slices.IndexFunc(conditions, func(other parameter) bool { return other.Name == p.Name })
		if i < 0 {
			conditions = append(conditions, p)
		} else if other := conditions[i].Schema; other.Type != p.Schema.Type || other.Format != p.Schema.Format {
			conditions[i].Schema = text()
		}
	}
	return conditions
}

func valueSchema(kind query.Kind) *schema.Schema {
	switch kind {
	case query.Number: // a generated client would make a float of a number, and round it
		return &schema.Schema{Type: "string", Format: "decimal"}
	case query.Time:
		return &schema.Schema{Type: "string", Format: "date-time"}
	case query.Boolean:
		return &schema.Schema{Type: "boolean"}
	default:
		return text()
	}
}
