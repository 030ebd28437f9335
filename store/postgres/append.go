package postgres

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/internal/bounds"
)

const (
	// counterLock is the number of the lock that is shared by all who draw an order number.
	counterLock = -1 - cellLocks
	// counterBehind is the code of the error with which "append" asks for "advance".
	counterBehind = "TR002"
)

// Append implements [store.Store].
func (s *Store) Append(ctx context.Context, appends []store.Append) ([]store.Appended, error) {
	if err := bounds.Appends(s.info, appends); err != nil {
		return nil, err
	}
	results, order := make([]store.Appended, len(appends)), make([]int, 0, len(appends))
	for i := range appends {
		for j := 0; j < len(appends[i].Records) && results[i].Err == nil; j++ {
			results[i].Err = checkText(&appends[i].Records[j])
		}
		if results[i].Err == nil {
			order = append(order, i)
		}
	}
	if store.FailTogether(appends, results) {
		return results, nil
	}
	// All nodes lock the partitions in ascending order, so they cannot deadlock.
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(appends[a].Partition, appends[b].Partition) })
	call := appendCalls.Get().(*appendCall)
	defer appendCalls.Put(call)
	for _, i := range order {
		call.add(s, &appends[i])
	}

	starts, tokens, drawn, err := s.sendAppend(ctx, call)
	if err != nil {
		return nil, err
	}
	for n, i := range order {
		switch a, result := &appends[i], &results[i]; {
		case starts[n] < 0:
			result.Err = store.ErrConflict
		case len(a.Records) == 0:
			result.Head = store.Head{Position: uint64(starts[n]), Token: uint64(tokens[n])}
		default:
			token, _ := a.Stamp(len(a.Records)-1, drawn)
			if result.Head = (store.Head{Position: uint64(starts[n]) + uint64(len(a.Records)), Token: token}); !a.Copy {
				result.Number = drawn
			}
			s.confirmed[a.Partition].Store(result.Head.Position)
		}
	}
	return results, nil
}

// sendAppend first moves the counter on if the call is a copy, or if the counter turns out to be behind.
func (s *Store) sendAppend(ctx context.Context, call *appendCall) (starts, tokens []int64, drawn uint64, err error) {
	copied, taken := call.highestCopied, s.taken.Load()
	advance := s.call("*", "advance", nil, s.label, integer(counterLock), bigint(max(copied, taken)))
	statements := []statement{s.call("*", "append", func(r row) error {
		starts, tokens, drawn = r.numbers(0), r.numbers(1), r.unsigned(2)
		return nil
	}, call.take(s.label, taken)...)}
	if copied > 0 {
		statements = []statement{advance, statements[0]}
	}
	err = s.transact(ctx, nil, beginWrite, statements...)
	if _, behind := hasCode(err, counterBehind); behind {
		err = s.transact(ctx, nil, beginWrite, advance, statements[len(statements)-1])
	}
	for taken < drawn && !s.taken.CompareAndSwap(taken, drawn) {
		taken = s.taken.Load()
	}
	return starts, tokens, drawn, err
}

// appendCall gathers the arguments of the function "append", column by column.
type appendCall struct {
	locks integers
	reads bigints
	// For each aggregate that must be absent: its key, and the number of its append.
	absentKeys bigints
	absentIn   smallints
	// The numbers of the appends that must go at the end.
	atEnd smallints
	// These have an element for each append.
	partitions                smallints
	bases, baseTokens, tokens bigints
	recordEnds, readEnds      integers
	// These have an element for each record.
	appends, flags                                                  smallints
	aggregateKeys, requestKeys, versions, times, digests, checksums bigints
	copiedTokens, copiedNumbers                                     bigints
	fields, data                                                    texts
	// These have an element for each snapshot.
	snapshotRecords            integers
	snapshotAggregates, states byteas
	shapes                     bigints

	atomic        bool
	highestCopied uint64
	scratch       []byte
}

// isFalse and isTrue are booleans in the binary form of arguments.
var isFalse, isTrue = []byte{0}, []byte{1}

var appendCalls = sync.Pool{New: func() any { return new(appendCall) }}

// take returns the arguments, and leaves the call empty.
func (c *appendCall) take(label []byte, taken uint64) [][]byte {
	atomic := isFalse
	if c.atomic {
		atomic = isTrue
	}
	c.highestCopied, c.atomic = 0, false
	return [][]byte{
		label, c.locks.take(), bigint(taken),
		c.partitions.take(), c.bases.take(), c.baseTokens.take(), c.tokens.take(), c.recordEnds.take(), c.readEnds.take(), c.reads.take(),
		c.appends.take(), c.aggregateKeys.take(), c.requestKeys.take(), c.versions.take(), c.times.take(), c.digests.take(),
		c.checksums.take(), c.fields.take(), c.data.take(),
		c.copiedTokens.take(), c.copiedNumbers.take(), c.flags.take(),
		c.snapshotRecords.take(), c.snapshotAggregates.take(), c.shapes.take(), c.states.take(),
		c.absentKeys.take(), c.absentIn.take(), c.atEnd.take(), atomic,
	}
}

func (c *appendCall) add(s *Store, a *store.Append) {
	if len(a.Records) > 0 {
		if c.locks.count == 0 {
			c.locks.add(counterLock)
		}
		c.locks.add(a.Partition)
	}
	c.atomic = c.atomic || a.Atomic
	c.partitions.add(a.Partition)
	c.bases.add(a.Base.Position)
	c.baseTokens.add(a.Base.Token)
	c.tokens.add(a.Token)
	c.addSnapshots(a.Records)
	for i := range a.Records {
		c.addRecord(a, i, s.aggregateKey(a.Partition, a.Records[i].Ref))
	}
	for _, ref := range a.Reads {
		c.reads.add(s.aggregateKey(a.Partition, ref))
	}
	for _, ref := range a.Absent {
		c.absentKeys.add(s.aggregateKey(a.Partition, ref))
		c.absentIn.add(c.partitions.count)
	}
	if a.AtEnd {
		c.atEnd.add(c.partitions.count)
	}
	c.recordEnds.add(c.appends.count)
	c.readEnds.add(c.reads.count)
}

func (c *appendCall) addRecord(a *store.Append, index int, key uint64) {
	r, before := &a.Records[index], c.appends.count
	c.appends.add(c.partitions.count)
	c.aggregateKeys.add(key)
	c.versions.add(uint64(r.Version))
	c.times.add(uint64(r.Time))
	c.digests.add(r.Digest)
	if !isEarly(r) {
		c.requestKeys.pad(before)
		c.requestKeys.add(requestKey(a.Partition, key, r.RequestID))
	}
	token, number := a.Stamp(index, 0)
	if a.Copy {
		c.copiedTokens.pad(before)
		c.copiedTokens.add(token)
		c.copiedNumbers.pad(before)
		c.copiedNumbers.add(number)
		c.highestCopied = max(c.highestCopied, number)
	}
	flags := flagsOf(r)
	if flags != 0 {
		c.flags.pad(before)
		c.flags.add(flags)
	}
	names, data := joinEvents(r.Events)
	c.scratch = appendFields(c.scratch[:0], r, names)
	c.fields.addBytes(c.scratch)
	c.data.addBytes(data)
	c.checksums.add(sumOutcome(r, token, flags) | sumEvents(names, data))
}

// addSnapshots adds the last snapshot of each aggregate, among records that are about to be added.
func (c *appendCall) addSnapshots(records []store.Record) {
	saved := map[domain.Ref]bool{}
	for i := len(records) - 1; i >= 0; i-- {
		if r := &records[i]; r.Snapshot != nil && r.Snapshot.Data != nil && !saved[r.Ref] {
			saved[r.Ref] = true
			c.snapshotRecords.add(c.appends.count + i + 1)
			c.snapshotAggregates.add(r.Ref.AppendKey(nil))
			c.shapes.add(r.Snapshot.Shape)
			c.states.add(r.Snapshot.Data)
		}
	}
}
