package domain

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/troupe/troupe/internal/base/query"
)

// Field is a value of type V that an [Index] sorts rows of type R by. Its methods make the conditions of a [Query].
type Field[R, V any] struct {
	declaration query.Field
	faults      []error
	format      func(V) (string, bool, error)
}

// AnyField is a [Field] of rows of type R, with any type of value.
type AnyField[R any] interface {
	field(R) (query.Field, []error) // the argument lets the compiler infer R
}

func (f Field[R, V]) field(R) (query.Field, []error) { return f.declaration, f.faults }

// NewField declares a field, whose name is kebab-case. The function must be pure and quick.
//
// V is a text, a boolean, a number, a decimal of any library, a [time.Time], a [ZonedTime], or a pointer to one.
// Any other type that writes itself as a JSON string, such as a UUID, sorts as that text. Texts sort by their
// bytes, and times by their instants. A row whose value is a nil pointer is left out of the index.
func NewField[R, V any](name string, value func(row R) V) Field[R, V] {
	f := Field[R, V]{faults: []error{CheckName("field", name)}, format: query.FormatterFor[V]()}
	kind, err := query.KindOf(reflect.TypeFor[V]())
	if value == nil {
		err = errors.New("its function is nil")
	}
	if err != nil {
		f.faults = append(f.faults, fmt.Errorf("field %s: %w", name, err))
	}
	f.declaration = query.Field{Name: name, Kind: kind, Value: func(row any) (string, bool, error) { return f.format(value(*row.(*R))) }}
	return f
}

// Condition is what a [Query] asks of one field.
type Condition[R any] struct {
	condition query.Condition
	fault     error
}

// Is selects the rows whose field equals a value.
func (f Field[R, V]) Is(value V) Condition[R] { return f.compare(query.Equal, value) }

// Above selects the rows whose field is greater than a value.
func (f Field[R, V]) Above(value V) Condition[R] { return f.compare(query.Above, value) }

// AtLeast selects the rows whose field is a value or greater.
func (f Field[R, V]) AtLeast(value V) Condition[R] { return f.compare(query.AtLeast, value) }

// Below selects the rows whose field is less than a value.
func (f Field[R, V]) Below(value V) Condition[R] { return f.compare(query.Below, value) }

// AtMost selects the rows whose field is a value or less.
func (f Field[R, V]) AtMost(value V) Condition[R] { return f.compare(query.AtMost, value) }

// HasPrefix selects the rows whose field, which must be a text, starts with a prefix.
func (f Field[R, V]) HasPrefix(prefix string) Condition[R] {
	return Condition[R]{condition: query.Condition{Field: f.declaration.Name, Operator: query.HasPrefix, Value: prefix}}
}

func (f Field[R, V]) compare(operator query.Operator, value V) Condition[R] {
	text, present, err := f.format(value)
	if err == nil && !present {
		err = errors.New("it is nil, and an index leaves out the rows that have no value")
	}
	if err != nil {
		err = fmt.Errorf("the value for %s: %w", f.declaration.Name, err)
	}
	return Condition[R]{query.Condition{Field: f.declaration.Name, Operator: operator, Value: text}, err}
}

// Index sorts a projection's rows by its fields, and rows that are equal in all of them by their keys.
// A projection keeps those that it is declared WithIndexes.
type Index[R any] struct{ spec query.Index }

// NewIndex declares an index of one to four fields, whose name is kebab-case.
func NewIndex[R any](name string, fields ...AnyField[R]) *Index[R] {
	x := query.Index{Name: name, Faults: []error{CheckName("index", name)}}
	if len(fields) < 1 || len(fields) > query.MaxFields {
		x.Faults = append(x.Faults, fmt.Errorf("it has %d fields, and needs 1 to %d", len(fields), query.MaxFields))
	}
	for _, f := range fields {
		var row R
		field, faults := f.field(row)
		if slices.ContainsFunc(x.Fields, func(other query.Field) bool { return other.Name == field.Name }) {
			x.Faults = append(x.Faults, fmt.Errorf("it has two fields with the name %s", field.Name))
		}
		x.Fields, x.Faults = append(x.Fields, field), append(x.Faults, faults...)
	}
	return &Index[R]{x}
}

// Only returns the index with just the rows that pass a test, which must be pure and quick. It
// runs before the fields' functions.
func (x *Index[R]) Only(test func(row R) bool) *Index[R] {
	sparse := *x
	sparse.spec.Only = append(slices.Clip(x.spec.Only), func(row any) bool { return test(*row.(*R)) })
	if test == nil {
		sparse.spec.Faults = append(slices.Clip(x.spec.Faults), errors.New("the function of Only is nil"))
	}
	return &sparse
}

// Spec is the runtime's view of the index.
func (x *Index[R]) Spec() *query.Index { return &x.spec }

// All returns the query for all rows of the index.
func (x *Index[R]) All() Query[R] { return x.Where() }

// Where returns the query for the rows that meet all conditions. These fix any number of the index's
// first fields with [Field.Is], and may then bound the next one or give it a prefix.
func (x *Index[R]) Where(conditions ...Condition[R]) Query[R] {
	read := query.Read{Index: x.spec.Name}
	for _, c := range conditions {
		read.Where, read.Fault = append(read.Where, c.condition), errors.Join(read.Fault, c.fault)
	}
	return Query[R]{read}
}

// Query picks a page of rows from an [Index]. Its methods return a changed copy.
type Query[R any] struct{ read query.Read }

// Descending returns the query that starts at the greatest value.
func (q Query[R]) Descending() Query[R] {
	q.read.Descending = true
	return q
}

// Limit returns the query for a page of at most that many rows: 100 if 0, and at most 1,000. A page of large rows has fewer.
func (q Query[R]) Limit(rows int) Query[R] {
	q.read.Limit = rows
	return q
}

// After returns the query for the page that follows the one whose Next is cursor. An empty one stands for the first page.
func (q Query[R]) After(cursor string) Query[R] {
	q.read.After = cursor
	return q
}

// Spec is the runtime's view of the query.
func (q Query[R]) Spec() query.Read { return q.read }
