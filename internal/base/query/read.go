// Package query has the reads of a projection's rows and the indexes that serve them, without their types.
//
// An index is a set of cells, whose keys sort as the values of its fields do. So each query is one
// range of keys. The package does no I/O: it makes those keys from rows, and those ranges from reads.
package query

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// DefaultLimit is how many rows a page has unless the reader says otherwise.
	DefaultLimit = 100
	// MaxLimit is how many it can have.
	MaxLimit = 1000
	// MaxKeys bounds the keys of one read.
	MaxKeys = 100
	// maxBound is the most bytes of a prefix, a start, a cursor or a condition's value.
	maxBound = 4096
)

// Read says which rows of a projection are wanted: those under some keys, a page of an index, or else a page in the order of keys.
type Read struct {
	// Keys, unless it is nil, excludes all else.
	Keys []string
	// Index names the index that Where applies to.
	Index string
	Where []Condition
	// Prefix is what the rows' keys start with, if there is no index.
	Prefix string
	// After is the Next of the page before: a cursor for an index, and otherwise a key.
	After      string
	Descending bool
	// Limit is [DefaultLimit] if it is 0.
	Limit int
	// Fault says why a user's read could not be put in this form.
	Fault error
}

// Condition compares one field of an index with a value, which is written as in JSON but without quotes.
type Condition struct {
	Field    string
	Operator Operator
	Value    string
}

// Operator is a comparison, under the name that it has in a URL.
type Operator string

// The operators.
const (
	Equal     Operator = "eq"
	Above     Operator = "gt"
	AtLeast   Operator = "gte"
	Below     Operator = "lt"
	AtMost    Operator = "lte"
	HasPrefix Operator = "prefix"
)

// PageSize is the most rows of the read's page.
func (r *Read) PageSize() int { return cmp.Or(r.Limit, DefaultLimit) }

// Check refuses a read that no projection could answer.
func (r *Read) Check() error {
	switch {
	case r.Fault != nil:
		return r.Fault
	case len(r.Keys) > MaxKeys:
		return fmt.Errorf("a read takes at most %d keys, not %d", MaxKeys, len(r.Keys))
	case r.Keys != nil && (r.Index != "" || r.Prefix != "" || r.After != "" || r.Descending || r.Limit != 0):
		return errors.New("a read by keys takes no index, prefix, after, order or limit")
	case r.Index == "" && len(r.Where) > 0:
		return fmt.Errorf("the condition on %.80q needs an index", r.Where[0].Field)
	case r.Index != "" && r.Prefix != "":
		return errors.New("a read of an index takes a prefix of one of its fields, not of the rows' keys")
	case r.Limit < 0 || r.Limit > MaxLimit:
		return fmt.Errorf("a page has 1 to %d rows, not %d", MaxLimit, r.Limit)
	case r.Index == "" && (!fitsKey(r.Prefix) || !fitsKey(r.After)):
		return fmt.Errorf("a page's prefix and start are at most %d bytes of UTF-8 without NUL", maxBound)
	}
	return nil
}

func fitsKey(text string) bool {
	return len(text) <= maxBound && utf8.ValidString(text) && strings.IndexByte(text, 0) < 0
}
