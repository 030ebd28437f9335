package projector

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// A projection that is kept per owner puts the owner of a commit's aggregate before each row's key. A commit
// names only its sender, who may be an administrator. So the owner is read from the aggregate's first commit.

const (
	// maxOwnerSegment is the length beyond which an owner is hashed, so that a cell's key stays short.
	maxOwnerSegment = 256
	// maxOwnerQueries bounds the aggregates of one call to the store.
	maxOwnerQueries = 256
	// laterPage is how many records are read at a time once an aggregate's first has turned out to be no commit.
	laterPage = 64
)

// OwnerPrefix returns what the keys of an owner's rows start with. It is part of the stored format.
func OwnerPrefix(owner string) string {
	if escaped := url.PathEscape(owner); len(escaped) <= maxOwnerSegment {
		return escaped + "/"
	}
	return "%%" + message.DeriveID(owner) + "/" // no escaped text starts so
}

// ownerKey is where the row cache has the prefix of a commit's rows. No cell has such a key.
func ownerKey(commit *store.Record) string { return string(commit.Ref.AppendKey([]byte{0})) }

// readOwners caches the prefix of each commit's rows.
func (w *workspace) readOwners(commits []*store.Record) error {
	var queries []store.Query
	asked := map[string]bool{}
	for _, commit := range commits {
		switch key := ownerKey(commit); {
		case w.cache.Values[key] != nil || asked[key]:
		case commit.Version == 1:
			if err := w.noteOwner(commit); err != nil {
				return err
			}
		default:
			asked[key] = true
			queries = append(queries, store.Query{Partition: store.PartitionOf(commit.Ref, w.store.Info().Partitions), Ref: commit.Ref, Limit: 1})
		}
	}
	for len(queries) > 0 {
		count := min(len(queries), maxOwnerQueries)
		further, err := w.loadOwners(queries[:count])
		if err != nil {
			return err
		}
		queries = append(queries[count:], further...)
	}
	return nil
}

// loadOwners returns the next query of each aggregate whose page has only rejections and no-ops.
func (w *workspace) loadOwners(queries []store.Query) (further []store.Query, _ error) {
	ctx, cancel := context.WithTimeout(w.ctx, storeTimeout)
	defer cancel()
	pages, err := w.store.Load(ctx, queries)
	if err != nil {
		return nil, err
	}
	for i, page := range pages {
		first := slices.IndexFunc(page.Records, func(r store.Record) bool { return len(r.Events) > 0 })
		switch query := queries[i]; {
		case first >= 0:
			err = w.noteOwner(&page.Records[first])
		case page.More:
			query.After, query.Limit = page.Records[len(page.Records)-1].Head.Position, laterPage
			further = append(further, query)
		default:
			err = fmt.Errorf("%w: the first commit of %s", store.ErrLost, query.Ref)
		}
		if err != nil {
			return nil, err
		}
	}
	return further, nil
}

func (w *workspace) noteOwner(first *store.Record) error {
	owner, err := message.AggregateOwner(first.Origin)
	if err != nil {
		return fmt.Errorf("the owner of %s: %w", first.Ref, err)
	}
	w.remember(ownerKey(first), []byte(OwnerPrefix(owner)))
	return nil
}
