package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
)

const (
	// maxFirstQueries bounds the aggregates of one call to the store.
	maxFirstQueries = 256
	// laterPage is how many records are read at a time once an aggregate's first has turned out to be no commit.
	laterPage = 64
)

// FirstCommits calls found with the first commit of each aggregate, in any order, until that fails.
// Each of them is known to have one, so the error wraps [ErrLost] if it has none.
func FirstCommits(ctx context.Context, from Store, refs []domain.Ref, found func(*Record) error) error {
	queries := make([]Query, 0, len(refs))
	for _, ref := range refs {
		queries = append(queries, Query{Partition: PartitionOf(ref, from.Info().Partitions), Ref: ref, Limit: 1})
	}
	for len(queries) > 0 {
		asked := queries[:min(len(queries), maxFirstQueries)]
		queries = queries[len(asked):]
		pages, err := from.Load(ctx, asked)
		for i := 0; err == nil && i < len(pages); i++ {
			records := pages[i].Records
			switch query, first := asked[i], slices.IndexFunc(records, func(r Record) bool { return len(r.Events) > 0 }); {
			case first >= 0:
				err = found(&records[first])
			case pages[i].More:
				query.After, query.Limit = records[len(records)-1].Head.Position, laterPage
				queries = append(queries, query)
			default:
				err = fmt.Errorf("%w: the first commit of %s", ErrLost, query.Ref)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
