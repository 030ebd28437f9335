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
	// All nodes lock in the order of the partitions, so none can deadlock.
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(appends[a].Partition, appends[b].Partition) })
	call := appendCalls.Get().(*appendCall)
	defer appendCalls.Put(call)
	for _, i := range order {
		call.add(s, &appends[i])
	}

	var starts, tokens []int64
	var drawn *int64
	if err := s.transact(ctx, nil, beginWrite, s.call("*", "append", call.take(s.info.ID)...).scan(nil, &starts, &tokens, &drawn)); err != nil {
		return nil, err
	}
	for n, i := range order {
		switch a := &appends[i]; {
		case starts[n] < 0:
			results[i].Err = store.ErrConflict
		case len(a.Records) == 0:
			results[i].Head = store.Head{Position: uint64(starts[n]), Token: uint64(tokens[n])}
		default:
			token, _ := a.Stamp(len(a.Records)-1, 0)
			if results[i].Head = (store.Head{Position: uint64(starts[n]) + uint64(len(a.Records)), Token: token}); !a.Copy {
				results[i].Number = uint64(*drawn)
			}
			s.confirmed[a.Partition].Store(results[i].Head.Position)
		}
	}
	return results, nil
}

// appendCall gathers the arguments of the function "append", column by column.
type appendCall struct {
	// An element for each append.
	partitions           smallints
	bases, baseTokens    bigints
	written, touchedEnds integers
	touched              bigints
	// For each record.
	appends                                                              smallints
	offsets                                                              integers
	aggregateKeys, requestKeys, versions, times, digests, checksums      bigints
	contexts, aggregates, tenants, ids, commands, commandIDs, requestIDs texts
	origins, rejections, names, data                                     texts
	tokens, numbers                                                      bigints
	legacies                                                             smallints
	// For each snapshot.
	snapshotAppends            smallints
	snapshotOffsets            integers
	snapshotAggregates, states byteas
	shapes                     bigints
}

var appendCalls = sync.Pool{New: func() any { return new(appendCall) }}

// take returns the arguments, and leaves the call empty.
func (c *appendCall) take(storeID string) [][]byte {
	return [][]byte{
		text(storeID), c.written.take(),
		c.partitions.take(), c.bases.take(), c.baseTokens.take(), c.touchedEnds.take(), c.touched.take(),
		c.appends.take(), c.offsets.take(), c.aggregateKeys.take(), c.requestKeys.take(), c.versions.take(), c.times.take(),
		c.digests.take(), c.checksums.take(), c.tokens.take(), c.numbers.take(), c.legacies.take(),
		c.contexts.take(), c.aggregates.take(), c.tenants.take(), c.ids.take(), c.commands.take(), c.commandIDs.take(),
		c.requestIDs.take(), c.origins.take(), c.rejections.take(), c.names.take(), c.data.take(),
		c.snapshotAppends.take(), c.snapshotOffsets.take(), c.snapshotAggregates.take(), c.shapes.take(), c.states.take(),
	}
}

func (c *appendCall) add(s *Store, a *store.Append) {
	if len(a.Records) > 0 {
		c.written.add(a.Partition)
	}
	c.partitions.add(a.Partition)
	c.bases.add(a.Base.Position)
	c.baseTokens.add(a.Base.Token)
	for i := range a.Records {
		c.addRecord(a, i, s.aggregateKey(a.Partition, a.Records[i].Ref))
	}
	for _, ref := range a.Reads {
		c.touched.add(s.aggregateKey(a.Partition, ref))
	}
	c.touchedEnds.add(c.touched.count)
	c.addSnapshots(a.Records)
}

func (c *appendCall) addRecord(a *store.Append, index int, key uint64) {
	r := &a.Records[index]
	c.touched.add(key)
	c.appends.add(c.partitions.count)
	c.offsets.add(index + 1)
	c.versions.add(uint64(r.Version))
	c.times.add(uint64(r.Time))
	c.digests.add(r.Digest)
	token, number := a.Stamp(index, 0)
	if c.tokens.add(token); a.Copy {
		c.numbers.add(number)
	} else {
		c.numbers.addNull()
	}
	if r.Legacy {
		c.legacies.add(1)
	} else {
		c.legacies.add(0)
	}
	if isEarly(r) {
		c.aggregateKeys.add(key)
		c.requestKeys.addNull()
	} else {
		c.aggregateKeys.add(key + 1)
		c.requestKeys.add(requestKey(a.Partition, key, r.RequestID))
	}
	c.contexts.add(r.Ref.Kind.Context)
	c.aggregates.add(r.Ref.Kind.Name)
	c.tenants.add(r.Ref.Tenant)
	c.ids.add(r.Ref.ID)
	c.commands.add(r.Command)
	c.commandIDs.add(r.CommandID)
	c.requestIDs.add(r.RequestID)
	c.origins.addJSON(r.Origin)
	c.rejections.addJSON(r.Rejection)
	names, data := joinEvents(r.Events)
	c.names.add(names)
	c.data.addJSON(data)
	c.checksums.add(uint64(sumOutcome(r, token))<<32 | uint64(sumEvents(names, data)))
}

// addSnapshots adds the last snapshot of each aggregate.
func (c *appendCall) addSnapshots(records []store.Record) {
	saved := map[domain.Ref]bool{}
	for i := len(records) - 1; i >= 0; i-- {
		if r := &records[i]; r.Snapshot != nil && r.Snapshot.Data != nil && !saved[r.Ref] {
			saved[r.Ref] = true
			c.snapshotAppends.add(c.partitions.count)
			c.snapshotOffsets.add(i + 1)
			c.snapshotAggregates.add(r.Ref.AppendKey(nil))
			c.shapes.add(r.Snapshot.Shape)
			c.states.add(r.Snapshot.Data)
		}
	}
}
