package storetest

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	partitions = 3
	// all is a limit that no check reaches.
	all = 1 << 20
)

var account = domain.Kind{Context: "bank", Name: "account"}

// reporter is the part that [testing.T] and rapid.T have in common.
type reporter interface {
	require.TestingT
	Context() context.Context
	Skip(args ...any)
}

// fixture wraps a subject in calls that fail the test on an error. Those that take no partition use the first.
type fixture struct {
	reporter
	Subject
}

func newFixture(t *testing.T, to reporter, open Open) *fixture {
	t.Helper()
	return &fixture{to, open(t, partitions)}
}

func (f *fixture) close() { require.NoError(f, f.Store.Close()) }

func (f *fixture) reopen() {
	f.close()
	f.Store = f.Reopen()
}

func (f *fixture) crash() {
	survivor := f.Crash()
	_ = f.Store.Close() // a crashed store may fail to close
	f.Store = survivor
}

// commit returns a record of the account with the given id, under a new request id.
func commit(id string, version int64) store.Record {
	return store.Record{
		Ref: account.Ref(id), Version: version, Time: 1_700_000_000_000, Command: "deposit", CommandID: rand.Text(),
		RequestID: rand.Text(), Events: []store.Event{{Name: "deposited", Data: []byte(`{"amount":1}`)}},
	}
}

// on returns an append to the first partition, with a new token.
func on(base store.Head, records ...store.Record) store.Append {
	var token [8]byte
	rand.Read(token[:])
	return store.Append{Base: base, Token: binary.BigEndian.Uint64(token[:]), Records: records}
}

// stored returns the records of an append as reads give them, if it had the given result.
func stored(a store.Append, result store.Appended) []store.Record {
	records := slices.Clone(a.Records)
	for i := range records {
		records[i].Head = store.Head{Position: result.Head.Position - uint64(len(records)-1-i), Token: a.Token}
		records[i].Number = result.Number
	}
	return records
}

func (f *fixture) try(appends ...store.Append) []store.Appended {
	results, err := f.Store.Append(f.Context(), appends)
	require.NoError(f, err)
	require.Len(f, results, len(appends))
	return results
}

// put requires an append to go to the end of its log, and returns its records as reads give them.
func (f *fixture) put(a store.Append) []store.Record {
	end := f.heads()[a.Partition].Position + uint64(len(a.Records))
	result := f.try(a)[0]
	require.NoError(f, result.Err)
	require.Equal(f, store.Head{Position: end, Token: a.Token}, result.Head)
	return stored(a, result)
}

// add puts records after the head.
func (f *fixture) add(records ...store.Record) []store.Record {
	return f.put(on(f.heads()[0], records...))
}

func (f *fixture) heads() []store.Head {
	heads, err := f.Store.Heads(f.Context())
	require.NoError(f, err)
	return heads
}

func (f *fixture) tails(spans ...store.Span) []store.Tail {
	tails, err := f.Store.Tails(f.Context(), spans)
	require.NoError(f, err)
	require.Len(f, tails, len(spans))
	heads := f.heads()
	for i, span := range spans {
		require.Equal(f, heads[span.Partition], tails[i].Head)
	}
	return tails
}

// log returns a partition's first page.
func (f *fixture) log(partition int) []store.Record {
	return f.tails(store.Span{Partition: partition, Limit: all})[0].Records
}

func (f *fixture) tail(after uint64, limit int) []store.Record {
	return f.tails(store.Span{After: after, Limit: limit})[0].Records
}

func (f *fixture) load(query store.Query) store.History {
	histories, err := f.Store.Load(f.Context(), []store.Query{query})
	require.NoError(f, err)
	require.Len(f, histories, 1)
	require.Equal(f, f.heads()[query.Partition], histories[0].Head)
	return histories[0]
}

func (f *fixture) swapOne(swap store.Swap) error { return store.SwapOne(f.Context(), f.Store, swap) }

func (f *fixture) swap(cells ...store.Cell) error { return f.swapOne(store.Swap{Cells: cells}) }

func (f *fixture) cells(prefix, after string, limit int) []store.Cell {
	cells, err := f.Store.Cells(f.Context(), []store.Range{{Prefix: prefix, After: after, Limit: limit}})
	require.NoError(f, err)
	require.Len(f, cells, 1)
	return cells[0]
}

func cell(key, value string, revision uint64) store.Cell {
	return store.Cell{Key: key, Value: []byte(value), Revision: revision}
}

// same is like require.Equal, but treats nil and empty slices as equal.
func same[T any](f *fixture, want, got []T, message ...any) {
	if len(want)+len(got) > 0 {
		require.Equal(f, want, got, message...)
	}
}

func withoutEvents(records ...store.Record) []store.Record {
	records = slices.Clone(records)
	for i := range records {
		records[i].Events = nil
	}
	return records
}
