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

// reporter is what a test and a run of a property have in common.
type reporter interface {
	require.TestingT
	Context() context.Context
	Skip(args ...any)
}

// fixture is a subject with calls that must succeed. Those that take no
// partition use the first.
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
	_ = f.Store.Close() // a crashed store may well complain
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

// stored returns the records of an append as reads give them, if it went after the given position.
func stored(a store.Append, position uint64) []store.Record {
	records := slices.Clone(a.Records)
	for i := range records {
		records[i].Head = store.Head{Position: position + uint64(i) + 1, Token: a.Token}
	}
	return records
}

func (f *fixture) try(appends ...store.Append) []store.Appended {
	results, err := f.Store.Append(f.Context(), appends)
	require.NoError(f, err)
	require.Len(f, results, len(appends))
	return results
}

// add appends at the head, and returns the records as reads give them.
func (f *fixture) add(records ...store.Record) []store.Record {
	a := on(f.heads()[0], records...)
	added := stored(a, a.Base.Position)
	require.Equal(f, store.Appended{Head: added[len(added)-1].Head}, f.try(a)[0])
	return added
}

func (f *fixture) heads() []store.Head {
	heads, err := f.Store.Heads(f.Context())
	require.NoError(f, err)
	return heads
}

func (f *fixture) tail(partition int, from uint64, limit int) []store.Record {
	records, head, err := f.Store.Tail(f.Context(), partition, from, limit)
	require.NoError(f, err)
	require.Equal(f, f.heads()[partition], head)
	return records
}

func (f *fixture) load(query store.Query) store.History {
	histories, err := f.Store.Load(f.Context(), []store.Query{query})
	require.NoError(f, err)
	require.Len(f, histories, 1)
	require.Equal(f, f.heads()[query.Partition], histories[0].Head)
	return histories[0]
}

func (f *fixture) swap(cells ...store.Cell) error { return f.Store.Swap(f.Context(), cells) }

func (f *fixture) cells(prefix, after string, limit int) []store.Cell {
	cells, err := f.Store.Cells(f.Context(), prefix, after, limit)
	require.NoError(f, err)
	return cells
}

func cell(key, value string, revision uint64) store.Cell {
	return store.Cell{Key: key, Value: []byte(value), Revision: revision}
}

// same is require.Equal, except that a list with nothing in it may be nil or not.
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
