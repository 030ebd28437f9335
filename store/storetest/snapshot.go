package storetest

import (
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

func snapshotStandsIn(f *fixture) {
	const shape = 7
	records := []store.Record{commit("a", 1), commit("a", 2), commit("b", 1), commit("a", 3)}
	records[0].Snapshot = &store.Snapshot{Shape: shape, Data: []byte("replaced")}
	records[1].Snapshot = &store.Snapshot{Shape: shape, Data: []byte("\x00state")}
	log := f.add(records...)
	log[0].Snapshot, log[1].Snapshot = nil, nil
	whole, ref := []store.Record{log[0], log[1], log[3]}, log[0].Ref
	require.Equal(f, log, f.log(0))

	history := f.load(store.Query{Ref: ref, Limit: all, Shape: shape, RequestIDs: []string{log[0].RequestID}})
	require.Equal(f, store.History{
		Head: log[3].Head, Snapshot: []byte("\x00state"), SnapshotAt: 2, Records: whole[2:], Decided: withoutEvents(log[0]),
	}, history)

	for why, query := range map[string]store.Query{"no shape": {}, "another shape": {Shape: shape + 1}, "no news": {Shape: shape, After: 2}} {
		query.Ref, query.Limit = ref, all
		history := f.load(query)
		require.Nil(f, history.Snapshot, why)
		require.Equal(f, whole[query.After:], history.Records, why)
	}

	refused := commit("a", 2)
	refused.Snapshot = &store.Snapshot{Shape: shape, Data: []byte("refused")}
	require.ErrorIs(f, f.appendErr(on(log[0].Head, refused)), store.ErrConflict)
	require.Equal(f, history.Snapshot, f.load(store.Query{Ref: ref, Limit: all, Shape: shape}).Snapshot)
}
