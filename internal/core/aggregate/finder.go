package aggregate

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/codec"
	"github.com/troupe/troupe/store"
)

// ErasureFinder looks for an aggregate's latest erasure, a page at a time. A snapshot spares it the records before that.
type ErasureFinder struct {
	// Query asks the store for the next page.
	Query   store.Query
	Erasure Erasure
}

// FindErasure begins to look beyond a position. The ref has its stored name, and may be of a kind that the build lacks.
func (c *Catalog) FindErasure(ref domain.Ref, partition int, after uint64) ErasureFinder {
	f := ErasureFinder{Query: store.Query{Partition: partition, Ref: ref, After: after, Limit: PageSize}}
	if t := c.types[ref.Kind]; t != nil {
		f.Query.Shape = t.shape
	}
	return f
}

// Take takes in the answer to the query, and reports whether there is more to ask for.
func (f *ErasureFinder) Take(page *store.History) (more bool) {
	if f.Query.Shape = 0; page.Snapshot != nil {
		data, err := checkedSnapshot(page.Snapshot)
		if err != nil {
			return true
		}
		f.Erasure, _ = decodeErased(&codec.Decoder{Data: data})
	}
	if f.Erasure = f.Erasure.Then(page.Records); page.More {
		f.Query.After = page.Records[len(page.Records)-1].Head.Position
	}
	return page.More
}
