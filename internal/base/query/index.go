package query

import (
	"fmt"
	"strings"
)

// MaxIndexes bounds the indexes of a projection, and MaxFields the fields of each.
const (
	MaxIndexes = 8
	MaxFields  = 4
)

// Index is a declared index. Its functions take a pointer to a row.
type Index struct {
	Name   string
	Fields []Field
	// Only has the tests that a row must pass to be in the index.
	Only []func(row any) bool
	// Faults are the mistakes in its declaration. Some may be nil.
	Faults []error
}

// Field is a value that an index sorts rows by.
type Field struct {
	Name string
	Kind Kind
	// Value is written as in a [Condition]. A row for which it is not present is left out of the index.
	Value func(row any) (text string, present bool, _ error)
}

// ID is all that the index's entries depend on, apart from its functions, as in "late(price:number)?".
// The question mark says that it leaves out some rows. An id has no space, and is part of the stored format.
func (x *Index) ID() string {
	fields := make([]string, len(x.Fields))
	for i, field := range x.Fields {
		fields[i] = field.Name + ":" + string(field.Kind)
	}
	id := x.Name + "(" + strings.Join(fields, ",") + ")"
	if len(x.Only) > 0 {
		id += "?"
	}
	return id
}

// SortKey returns a text that sorts as the row does in the index, or "" if the index leaves the row out.
// The key of the row's entry is this text followed by the row's own key.
func (x *Index) SortKey(row any) (string, error) {
	for _, admits := range x.Only {
		if !admits(row) {
			return "", nil
		}
	}
	var key strings.Builder
	for _, field := range x.Fields {
		text, present, err := field.Value(row)
		if err == nil && !present {
			return "", nil
		}
		if err == nil {
			// A function may have cut a text within a character.
			text, err = field.Kind.encode(strings.ToValidUTF8(text, "\uFFFD"))
		}
		if err != nil {
			return "", fmt.Errorf("the field %s of the index %s: %w", field.Name, x.Name, err)
		}
		key.WriteString(shorten(text))
		key.WriteString(endOfField)
	}
	return key.String(), nil
}

// RowKey returns what follows the sort key in the key of an entry.
func (x *Index) RowKey(entry string) string {
	for range x.Fields {
		_, entry, _ = strings.Cut(entry, endOfField)
	}
	return entry
}
