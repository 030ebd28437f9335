package feed

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/store"
)

// show gives a wanted event of a commit the names and the shape that this build declares. It runs users' code.
func (s *Selection) show(partition int, m match) (domain.FeedEvent, *domain.Error) {
	commit, k, stored := m.commit, m.of, m.commit.Events[m.index]
	var applier *model.Applier
	if k != nil {
		applier = k.Appliers[stored.Name]
	}
	event := domain.FeedEvent{
		ID: eventID(partition, commit.Head, m.index), Ref: commit.Ref, Version: commit.Version,
		Time: time.UnixMilli(commit.Time).UTC(), Erased: commit.Erased,
	}
	var err error
	switch {
	case k != nil && model.IsErasureEvent(stored.Name):
		event.Name, event.Revision, event.Data = stored.Name, 1, []byte("{}")
	case applier == nil || !slices.Contains(k.events, applier.Lineage):
		err = fmt.Errorf("%w the event %q of %s", declarations.ErrOutdated, stored.Name, commit.Ref)
	default:
		event.Name, event.Revision = applier.Name, applier.Revision
		event.Data, err = s.upcast(k, applier.Lineage, stored)
	}
	switch {
	case errors.Is(err, declarations.ErrOutdated): // the message names nothing, since the event may not be published
		return event, domain.ErrOutdated.Withf("the feed has reached an event that only another build can read").WithCause(err)
	case err != nil:
		return event, domain.ErrFailed.Withf("the event %q of %s, version %d, cannot be read", event.Name, commit.Ref, commit.Version).WithCause(err)
	}
	event.Ref.Kind = k.Kind()
	return event, nil
}

// upcast also goes by way of the Go type for an event of today's revision. So the consumer gets each field
// that is declared, also one that was added or erased since, and no other.
func (s *Selection) upcast(k *selected, lineage *model.Lineage, stored store.Event) (data []byte, err error) {
	err = panics.Catch(func() error {
		body, err := lineage.Read(stored.Name, stored.Data, nil)
		if err != nil {
			body, err = s.catalog.Binding().Reread(k.Kind(), lineage, stored.Name, stored.Data)
		}
		if err == nil {
			data, err = lineage.Encode(body)
		}
		return err
	})
	return data, err
}

// eventID rests on the commit's head, and not on its version: that can be given again after a lost log tail.
func eventID(partition int, head store.Head, index int) string {
	var room [48]byte
	key := headKey(partition, head)
	sum := xxh3.Hash128(key[:]).Bytes()
	return string(strconv.AppendInt(append(hex.AppendEncode(room[:0], sum[:]), '-'), int64(index), 10))
}
