package domain

// Range picks a page of a projection's rows.
type Range struct {
	// Prefix is what the keys start with, and After a key that they sort after.
	Prefix, After string
	// Limit is the most rows to return: 100 if 0, and at most 1,000. A page of large rows has fewer.
	Limit int
}

// Page is some of a projection's rows, in the byte order of their keys.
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
