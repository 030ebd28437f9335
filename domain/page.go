package domain

import "github.com/troupe/troupe/internal/base/query"

// Range picks a page of a projection's rows, in the byte order of their keys.
type Range struct {
	// Prefix is what the keys start with, and After a key that they follow in the page's order.
	Prefix, After string
	// Limit is the maximum number of rows to return: 100 if 0, and at most 1,000. A page of large rows has fewer.
	Limit int
	// Descending starts at the greatest key.
	Descending bool
}

// Spec is the runtime's view of the range.
func (r Range) Spec() query.Read {
	return query.Read{Prefix: r.Prefix, After: r.After, Limit: r.Limit, Descending: r.Descending}
}

// Page is some of a projection's rows, all as of one moment, in the order of a [Range] or a [Query].
type Page[R any] struct {
	Rows []Row[R] `json:"rows"`
	// Next is the After of the following page. It is empty on the last one.
	Next string `json:"next,omitzero"`
}

// Row is one row of a projection.
type Row[R any] struct {
	Key   string `json:"key"`
	Value R      `json:"value"`
}
