package postgres

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

// Erase implements [store.Store].
func (s *Store) Erase(ctx context.Context, erasures []store.Erasure) ([]error, error) {
	if err := bounds.Erasures(s.info, erasures); err != nil {
		return nil, err
	}
	call, refusals := eraseCall{locks: map[int]bool{}}, make([]error, len(erasures))
	var sent []int
	for i := range erasures {
		for j := 0; j < len(erasures[i].Records) && refusals[i] == nil; j++ {
			replacement := &erasures[i].Records[j]
			refusals[i] = cmp.Or(checkText(&replacement.Was), checkText(new(replacement.Result())))
		}
		if refusals[i] == nil {
			call.add(&erasures[i])
			sent = append(sent, i)
		}
	}
	erase := s.call("*", "erase", func(r row) error {
		i, cause := sent[r.number(0)-1], store.ErrConflict
		if slices.Equal(r[2], isTrue) {
			cause = store.ErrLost
		}
		refusals[i] = erasures[i].Refusal(r.unsigned(1), cause)
		return nil
	}, call.take(s.label)...)
	if err := s.transact(ctx, s.shares.swaps, beginWrite, erase); err != nil {
		return nil, err
	}
	return refusals, nil
}

// Purge implements [store.Store]. The tables hold nothing that was replaced, and the server's files
// are its own, so this only makes sure that the store can be reached.
func (s *Store) Purge(ctx context.Context) error {
	_, err := s.Erase(ctx, nil)
	return err
}

// eraseCall gathers the arguments of the function "erase", column by column.
type eraseCall struct {
	locks map[int]bool
	// These have an element for each erasure.
	partitions smallints
	aggregates byteas
	prefixes   texts
	recordEnds integers
	// These have an element for each record.
	positions, tokens bigints
	was, now          contents
}

// contents are the columns that an erasure changes.
type contents struct {
	digests, checksums bigints
	flags              smallints
	fields, data       texts
}

func (c *eraseCall) add(e *store.Erasure) {
	c.locks[e.Partition] = true
	c.partitions.add(e.Partition)
	c.aggregates.add(e.Ref.AppendKey(nil))
	c.prefixes.addBytes(appendPrefix(nil, e.Ref))
	for i := range e.Records {
		replacement := &e.Records[i]
		c.positions.add(replacement.Was.Head.Position)
		c.tokens.add(replacement.Was.Head.Token)
		c.was.add(&replacement.Was)
		c.now.add(new(replacement.Result()))
	}
	c.recordEnds.add(c.positions.count)
}

func (c *eraseCall) take(label []byte) [][]byte {
	var locks integers
	for _, partition := range slices.Sorted(maps.Keys(c.locks)) {
		locks.add(partition)
	}
	return slices.Concat([][]byte{
		label, locks.take(), c.partitions.take(), c.aggregates.take(), c.prefixes.take(), c.recordEnds.take(), c.positions.take(), c.tokens.take(),
	}, c.was.take(), c.now.take())
}

func (c *contents) add(r *store.Record) {
	flags := flagsOf(r)
	names, data := joinEvents(r.Events)
	c.digests.add(r.Digest)
	c.checksums.add(sumOutcome(r, r.Head.Token, flags) | sumEvents(names, data))
	c.flags.add(flags)
	c.fields.addBytes(appendFields(nil, r, names))
	c.data.addBytes(data)
}

func (c *contents) take() [][]byte {
	return [][]byte{c.digests.take(), c.checksums.take(), c.flags.take(), c.fields.take(), c.data.take()}
}
