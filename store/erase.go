package store

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/troupe/troupe/domain"
)

// Erasure replaces the content of some of an aggregate's records, all or none, and removes
// its snapshot. With no records it only removes the snapshot.
//
// A record's content is its Digest, Origin, Events, Rejection, Reply and Erased. All else stays,
// and so does the head of the log. The new content may be larger than the old.
type Erasure struct {
	Partition int
	Ref       domain.Ref
	// Records name distinct positions, in any order.
	Records []Replacement
}

// Replacement gives the record at Was.Head the content of Now, if it is still as Was.
// So of two who erase at once, neither can bring back what the other has removed.
//
// Was is the record as a read returned it, with its events. Now has events if Was has, and
// otherwise none. Only its content counts.
type Replacement struct{ Was, Now Record }

// Result returns Was with the content of Now.
func (r *Replacement) Result() Record { return r.Was.withContent(&r.Now) }

func (r *Record) withContent(from *Record) Record {
	result := *r
	result.Digest, result.Origin, result.Events = from.Digest, from.Origin, from.Events
	result.Rejection, result.Reply, result.Erased = from.Rejection, from.Reply, from.Erased
	return result
}

// Apply returns the records that the erasure stores, or the error that refuses it: [ErrLost] if
// one of its heads is not in the log, or else [ErrConflict] if a record there has other content
// or belongs to another aggregate. Stored has, for each replacement, the record that the log
// holds at its position, with its events, or the zero Record.
func (e *Erasure) Apply(stored []Record) ([]Record, error) {
	for i := range e.Records {
		if head := e.Records[i].Was.Head; stored[i].Head != head {
			return nil, e.Refusal(head.Position, ErrLost)
		}
	}
	records := slices.Clone(stored)
	for i := range records {
		record := &records[i]
		if record.Ref != e.Ref || !record.SameContent(&e.Records[i].Was) {
			return nil, e.Refusal(record.Head.Position, ErrConflict)
		}
		records[i] = record.withContent(&e.Records[i].Now)
	}
	return records, nil
}

// Refusal wraps [ErrLost] or [ErrConflict] with the record that is at fault.
func (e *Erasure) Refusal(position uint64, cause error) error {
	return fmt.Errorf("partition %d, position %d: %w", e.Partition, position, cause)
}

// SameContent reports whether two records agree in all that an [Erasure] can change.
func (r *Record) SameContent(other *Record) bool {
	return r.Digest == other.Digest && r.Erased == other.Erased &&
		bytes.Equal(r.Origin, other.Origin) && bytes.Equal(r.Rejection, other.Rejection) && bytes.Equal(r.Reply, other.Reply) &&
		slices.EqualFunc(r.Events, other.Events, func(a, b Event) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) })
}

// EraseOne is [Store.Erase] for one erasure, whose refusal is then the error.
func EraseOne(ctx context.Context, in Store, erasure Erasure) error {
	refusals, err := in.Erase(ctx, []Erasure{erasure})
	if err != nil {
		return err
	}
	return refusals[0]
}
