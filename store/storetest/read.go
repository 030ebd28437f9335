package storetest

import (
	"math"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

func readsPageByCount(f *fixture) {
	log := f.add(commit("a", 1), commit("b", 1), commit("a", 2), commit("a", 3), commit("b", 2))

	require.Equal(f, log[:2], f.tail(0, 2))
	require.Equal(f, log[1:4], f.tail(1, 3))
	require.Equal(f, log[4:], f.tail(4, 3))
	require.Empty(f, f.tail(0, 0))
	require.Empty(f, f.tail(5, all))
	require.Empty(f, f.tail(math.MaxUint64, all))

	for _, page := range []struct {
		after uint64
		limit int
		want  []store.Record
		more  bool
	}{
		{after: 0, limit: 2, want: []store.Record{log[0], log[2]}, more: true},
		{after: 1, limit: 2, want: log[2:4]},
		{after: 2, limit: 1, want: log[2:3], more: true},
		{after: 0, limit: 0},
		{after: 4, limit: all},
		{after: math.MaxUint64, limit: all},
	} {
		history := f.load(store.Query{Ref: account.Ref("a"), After: page.after, Limit: page.limit})
		same(f, page.want, history.Records, "%d after %d", page.limit, page.after)
		require.Equal(f, page.more, history.More, "%d after %d", page.limit, page.after)
	}
}

func tailSaysWhereItStarts(f *fixture) {
	log := append(f.add(commit("a", 1), commit("a", 2)), f.add(commit("a", 3))...)
	for after, want := range map[uint64]store.Head{0: {}, 1: log[0].Head, 2: log[1].Head, 3: log[2].Head, 4: {}, math.MaxUint64: {}} {
		tails := f.tails(store.Span{After: after, Limit: all}, store.Span{After: after}, store.Span{Partition: 1, After: after, Limit: all})
		require.Equal(f, want, tails[0].Start, "after %d", after)
		require.Equal(f, want, tails[1].Start, "after %d, with no records", after)
		require.Zero(f, tails[2].Start)
	}
}

func spansHaveTheirOwnBounds(f *fixture) {
	log := f.add(commit("a", 1), commit("a", 2), commit("a", 3), commit("a", 4))
	other, size := f.put(creation(2, "b")), log[0].Size()

	tails := f.tails(
		store.Span{Partition: 2, Limit: all},
		store.Span{After: 1, Limit: all, Bytes: 1},
		store.Span{Limit: all, Bytes: 2*size - 1},
		store.Span{Limit: all, Bytes: 2 * size},
		store.Span{Limit: 1, Bytes: 2 * size},
		store.Span{After: 2, Limit: math.MaxInt, Bytes: math.MaxInt},
	)

	for i, want := range [][]store.Record{other, log[1:2], log[:2], log[:3], log[:1], log[2:]} {
		require.Equal(f, want, tails[i].Records, "span %d", i)
	}
	require.Empty(f, f.tails())
}

func readsPageByBytes(f *fixture) {
	sized := func(version int64, size int) store.Record {
		record := commit("a", version)
		record.Events[0].Data = []byte(`""`)
		record.Events[0].Data = []byte(`"` + strings.Repeat("x", size-record.Size()) + `"`)
		return record
	}
	// The first two fill a page exactly, so it is the third that goes past.
	f.add(sized(1, store.PageBytes-500), sized(2, 500), commit("a", 3), commit("a", 4))

	require.Equal(f, 3, len(f.log(0))) // Len would print megabytes
	require.Equal(f, 3, len(f.tail(1, all)))
	query := store.Query{Ref: account.Ref("a"), Limit: all}
	histories, err := f.Store.Load(f.Context(), []store.Query{query, query})
	require.NoError(f, err)
	require.Equal(f, 2, len(histories))
	for _, history := range histories {
		require.Equal(f, 3, len(history.Records), "each query has a page of its own")
		require.True(f, history.More)
	}
}

func requestIDsAreFound(f *fixture) {
	const versions = 300
	var log []store.Record
	for version := int64(1); version <= versions; version += 3 {
		log = append(log, f.add(commit("a", version), commit("a", version+1), commit("a", version+2))...)
	}
	for range 10 {
		// This is a rejection for a sender who may not see the aggregate.
		log = append(log, f.add(withoutEvents(commit("a", 0))...)...)
	}
	log = append(log, f.add(withoutEvents(commit("a", 0))[0], commit("a", versions+1), commit("a", versions+2), commit("a", versions+3))...)
	other := f.add(commit("b", 1))[0]
	ids := []string{"unknown", other.RequestID, log[0].RequestID}
	for _, record := range log {
		ids = append(ids, record.RequestID)
	}

	history := f.load(store.Query{Ref: account.Ref("a"), After: versions / 2, Limit: 1, RequestIDs: ids})

	require.Equal(f, withoutEvents(log...), inLogOrder(history.Decided))
	require.Equal(f, log[versions/2:][:1], history.Records)
	var queries []store.Query
	for after := range uint64(len(log)) {
		queries = append(queries, store.Query{Ref: account.Ref("a"), After: after, Limit: 2})
	}
	histories, err := f.Store.Load(f.Context(), queries)
	require.NoError(f, err)
	for after, history := range histories {
		require.Equal(f, log[after:min(after+2, len(log))], history.Records, "a page may start anywhere")
	}
}

func inLogOrder(records []store.Record) []store.Record {
	slices.SortFunc(records, func(a, b store.Record) int { return int(a.Head.Position) - int(b.Head.Position) })
	return records
}

func recordsComeBackExactly(f *fixture) {
	var records []store.Record
	for i, text := range []string{
		`{ "z" : 1.0,` + "\n\t" + `"a":1e400, "n": 12345678901234567890123 }`,
		`{"nul":"\u0000","escaped":"\u00e9\/\ud83d\ude00"}`,
		"{\"raw\":\"é😀\u2028\ufffd\x7f<&>\"}",
		`{"sql":"'); --\\ %_ $1"}`,
	} {
		commit, rejection := commit("a", int64(i)+1), commit("a", int64(i)+1)
		commit.Origin, commit.Digest = []byte(text), math.MaxUint64
		commit.Events = []store.Event{{Name: "first", Data: []byte(text)}, {Name: "second", Data: []byte(`{}`)}}
		rejection.Events, rejection.Rejection, rejection.Time = nil, []byte(text), -1
		commit.Reply = []byte(text)
		records = append(records, commit, rejection)
	}
	a := on(store.Head{}, append(records, commit("a", math.MaxInt64))...)
	a.Token = math.MaxUint64
	log := f.put(a)

	require.Equal(f, log, f.log(0))
	require.Equal(f, log, f.load(store.Query{Ref: account.Ref("a"), Limit: all}).Records)
}

func similarNamesAreDistinct(f *fixture) {
	names := []string{"a", "A", "aa", "a a", "a%20a", "a+a", "%", "_", "%25", "'", `"`, "\u00e9", "e\u0301", "e", "ß", "ss", "\x1f", "\x1b", "\x1bs", "\x1e"}
	refs := []domain.Ref{
		{Kind: account, Tenant: "ab", ID: "c"},
		{Kind: account, Tenant: "a", ID: "bc"},
		{Kind: account, Tenant: "A", ID: "bc"},
		{Kind: account, Tenant: "a\x1fb", ID: "c"},
		{Kind: account, Tenant: "a", ID: "b\x1fc"},
		{Kind: domain.Kind{Context: "bank", Name: "card"}, Tenant: "a", ID: "bc"},
		{Kind: domain.Kind{Context: "shop", Name: "card"}, Tenant: "a", ID: "bc"},
	}
	for _, name := range names {
		refs = append(refs, account.Ref(name))
	}
	var logs [][]store.Record
	for _, ref := range refs {
		a := on(store.Head{})
		for i, name := range names {
			record := commit("", int64(i)+1)
			record.Ref, record.RequestID = ref, name
			a.Records = append(a.Records, record)
		}
		result := f.try(a)[0]
		require.NoError(f, result.Err, "%s is taken for another aggregate", ref)
		logs = append(logs, stored(a, result))
	}
	for i, want := range logs {
		asked := i % len(names)
		history := f.load(store.Query{Ref: refs[i], Limit: all, RequestIDs: []string{names[asked]}})
		require.Equal(f, want, history.Records)
		require.Equal(f, withoutEvents(want[asked]), history.Decided)
	}
}

func slicesBelongToCaller(f *fixture) {
	a := on(store.Head{}, commit("a", 1))
	want := f.put(a)
	want[0].Events = slices.Clone(want[0].Events)
	cells := []store.Cell{cell("key", "value", 0)}
	require.NoError(f, f.swap(cells...))
	require.Zero(f, a.Records[0].Head, "the store changed an argument")
	require.Zero(f, cells[0].Revision, "the store changed an argument")

	for _, records := range [][]store.Record{a.Records, f.log(0), f.load(store.Query{Ref: want[0].Ref, Limit: all}).Records} {
		clear(records[0].Events)
		clear(records)
	}
	clear(cells)
	clear(f.cells("", "", all))
	clear(f.heads())

	require.Equal(f, want, f.log(0))
	require.Equal(f, want[0].Head, f.heads()[0])
	require.Equal(f, []store.Cell{cell("key", "value", 1)}, f.cells("", "", all))
}
