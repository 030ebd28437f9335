package projector

import (
	"context"
	"fmt"
	"net/url"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// A projection that is kept per owner puts the owner of a commit's aggregate before each row's key. A commit
// names only its sender, who may be an administrator. So the owner is read from the aggregate's first commit.

// maxOwnerSegment is the length beyond which an owner is hashed, so that a cell's key stays short.
const maxOwnerSegment = 256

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
	var refs []domain.Ref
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
			refs = append(refs, commit.Ref)
		}
	}
	ctx, cancel := context.WithTimeout(w.ctx, storeTimeout)
	defer cancel()
	return store.FirstCommits(ctx, w.store, refs, w.noteOwner)
}

func (w *workspace) noteOwner(first *store.Record) error {
	owner, err := message.AggregateOwner(first.Origin)
	if err != nil {
		return fmt.Errorf("the owner of %s: %w", first.Ref, err)
	}
	w.remember(ownerKey(first), []byte(OwnerPrefix(owner)))
	return nil
}
