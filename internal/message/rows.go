package message

import (
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// RowSource answers the reads of one projection in one tenant, with the JSON of its rows.
// The functions below make the typed reads of it that a node and a client both offer.
type RowSource func(query.Read) (domain.Page[[]byte], error)

// ReadPage decodes leniently, since during a rebuild the rows are another revision's.
func ReadPage[R any](source RowSource, read query.Read) (domain.Page[R], error) {
	encoded, err := source(read)
	if err != nil {
		return domain.Page[R]{}, err
	}
	page := domain.Page[R]{Rows: make([]domain.Row[R], len(encoded.Rows)), Next: encoded.Next}
	for i, row := range encoded.Rows {
		page.Rows[i].Key = row.Key
		if err := strictjson.UnmarshalKnown(row.Value, &page.Rows[i].Value); err != nil {
			return domain.Page[R]{}, fmt.Errorf("the row %q: %w", row.Key, err)
		}
	}
	return page, nil
}

// ReadRow returns the row under a key.
func ReadRow[R any](source RowSource, key string) (row R, found bool, _ error) {
	page, err := ReadPage[R](source, query.Read{Keys: []string{key}})
	if len(page.Rows) == 0 {
		return row, false, err
	}
	return page.Rows[0].Value, true, nil
}

// ReadRows returns those of some keys' rows that exist.
func ReadRows[R any](source RowSource, keys []string) (map[string]R, error) {
	rows := map[string]R{}
	if len(keys) == 0 {
		return rows, nil
	}
	page, err := ReadPage[R](source, query.Read{Keys: keys})
	if err != nil {
		return nil, err
	}
	for _, row := range page.Rows {
		rows[row.Key] = row.Value
	}
	return rows, nil
}
