package feed

import (
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Read is a read of all logs that a [Reader] asks for. Once it is performed, nothing changes it.
type Read struct {
	// Spans has one for each partition, and Tails answers them.
	Spans []store.Span
	Tails []store.Tail
	// Owners has the owner of each aggregate with a commit that matches one of the confined selections. A commit
	// names only its sender, who may be a saga or an administrator. So the owner comes from the aggregate's first.
	Owners map[domain.Ref]string
	// asker is the selection of the reader that made it. Confined has that and those that have joined, if they are confined.
	asker    *Selection
	confined []*Selection
}

// Join makes the read serve the reader of another too. Both must have caught up, at the same heads.
func (r *Read) Join(other *Read) { r.confined = append(r.confined, other.confined...) }

// Leave undoes a join, or says that the read's own reader no longer waits for it.
func (r *Read) Leave(other *Read) {
	r.confined = slices.DeleteFunc(r.confined, func(s *Selection) bool { return s == other.asker })
}

// Perform carries out reads as of one moment, so readers that catch up by them end at the same heads.
func Perform(ctx context.Context, from store.Store, reads ...*Read) error {
	var spans []store.Span
	for _, r := range reads {
		spans = append(spans, r.Spans...)
	}
	tails, err := from.Tails(ctx, spans)
	for i := 0; err == nil && i < len(reads); i++ {
		r := reads[i]
		r.Tails, tails = slices.Clone(tails[:len(r.Spans)]), tails[len(r.Spans):]
		err = r.findOwners(ctx, from)
	}
	return err
}

func (r *Read) findOwners(ctx context.Context, from store.Store) error {
	if len(r.confined) == 0 {
		return nil
	}
	r.Owners = map[domain.Ref]string{}
	var earlier []domain.Ref
	for commit := range r.matches {
		if _, seen := r.Owners[commit.Ref]; seen {
			continue
		}
		if r.Owners[commit.Ref] = ""; commit.Version > 1 {
			earlier = append(earlier, commit.Ref)
		} else if err := r.noteOwner(commit); err != nil {
			return err
		}
	}
	if len(earlier) == 0 {
		return nil
	}
	if err := store.FirstCommits(ctx, from, earlier, r.noteOwner); err != nil {
		return err
	}
	return r.checkTails(ctx, from)
}

// matches yields the commits that a confined reader would get if they were its owner's.
func (r *Read) matches(yield func(*store.Record) bool) {
	for _, tail := range r.Tails {
		for i := range tail.Records {
			record := &tail.Records[i]
			if slices.ContainsFunc(r.confined, func(s *Selection) bool { _, ok := s.match(record); return ok }) && !yield(record) {
				return
			}
		}
	}
}

func (r *Read) noteOwner(first *store.Record) (err error) {
	if r.Owners[first.Ref], err = message.AggregateOwner(first.Origin); err != nil {
		return fmt.Errorf("%w: the owner of %s: %w", store.ErrDamaged, first.Ref, err)
	}
	return nil
}

// checkTails fails if records were lost while their owners were read. Somebody else may have made such an aggregate anew.
func (r *Read) checkTails(ctx context.Context, from store.Store) error {
	var spans []store.Span
	var ends []store.Head
	for partition, tail := range r.Tails {
		if count := len(tail.Records); count > 0 {
			end := tail.Records[count-1].Head
			spans, ends = append(spans, store.Span{Partition: partition, After: end.Position}), append(ends, end)
		}
	}
	now, err := from.Tails(ctx, spans)
	if err == nil && !slices.EqualFunc(now, ends, func(tail store.Tail, end store.Head) bool { return tail.Start == end }) {
		err = store.ErrLost
	}
	return err
}
