package storetest

import (
	"errors"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

func newStoreIsEmpty(f *fixture) {
	require.Equal(f, partitions, f.Store.Info().Partitions)
	require.Equal(f, make([]store.Head, partitions), f.heads())
	require.Empty(f, f.log(0))
	require.Empty(f, f.cells("", "", all))
	history := f.load(store.Query{Ref: account.Ref("a"), Limit: all, RequestIDs: []string{"r"}})
	require.Empty(f, history.Records)
	require.Empty(f, history.Decided)
	require.False(f, history.More)
	require.Empty(f, f.try())
}

func idsDiffer(t *testing.T, open Open) {
	t.Helper()
	one, other := newFixture(t, t, open), newFixture(t, t, open)
	defer one.close()
	defer other.close()
	require.NotEqual(t, one.Store.Info().ID, other.Store.Info().ID)
}

func appendsMakeGaplessLog(f *fixture) {
	misleading := commit("a", 2)
	misleading.Head, misleading.Number = store.Head{Position: 99, Token: 99}, 99
	log := append(f.add(commit("a", 1), commit("b", 1)), f.add(misleading)...)

	require.Equal(f, log, f.log(0))
	require.Equal(f, []store.Head{log[2].Head, {}, {}}, f.heads())
}

func foreignBaseConflicts(f *fixture) {
	log := append(f.add(commit("a", 1)), f.add(commit("a", 2))...)
	first, last := log[0].Head, log[1].Head
	for _, base := range []store.Head{
		{Position: 0, Token: first.Token},
		{Position: 1, Token: last.Token},
		{Position: 2, Token: first.Token},
		{Position: 3, Token: last.Token},
		{Position: math.MaxUint64, Token: last.Token},
	} {
		require.ErrorIs(f, f.try(on(base, commit("b", 1)))[0].Err, store.ErrConflict, "on %v", base)
		require.ErrorIs(f, f.try(on(base))[0].Err, store.ErrConflict, "only checking %v", base)
	}
	require.Equal(f, log, f.log(0))
}

// A writer expects its first append to end at position 2. That goes past another's record, so position 2 has its token, in its middle.
func laterRecordConflictsAtEnd(f *fixture) {
	log := append(f.add(commit("other", 1)), f.add(commit("a", 1), commit("b", 1))...)
	for _, a := range []store.Append{on(log[1].Head, commit("a", 2)), on(log[1].Head), on(store.Head{}, commit("c", 1))} {
		a.AtEnd = true
		require.ErrorIs(f, f.try(a)[0].Err, store.ErrConflict, "on %v", a.Base)
	}
	next := on(log[2].Head, commit("a", 2))
	next.AtEnd = true
	require.Equal(f, append(log, stored(next, f.try(next)[0])...), f.log(0))
}

func presentAggregateConflicts(f *fixture) {
	log := f.add(commit("a", 1), withoutEvents(commit("rejected", 0))[0])
	create := on(log[1].Head, commit("new", 1))
	for _, id := range []string{"a", "rejected"} {
		create.Absent = []domain.Ref{account.Ref("new"), account.Ref(id)}
		require.ErrorIs(f, f.try(create)[0].Err, store.ErrConflict, id)
	}
	create.Absent = create.Absent[:1]
	require.Equal(f, append(log, stored(create, f.try(create)[0])...), f.log(0))
}

func laterRecordConflicts(f *fixture) {
	rejection := withoutEvents(commit("b", 0))[0]
	log := f.add(commit("a", 1), commit("a", 2), rejection, commit("c", 1))
	reading := on(log[0].Head, commit("d", 1))
	reading.Reads = []domain.Ref{account.Ref("e"), account.Ref("a")}
	for name, a := range map[string]store.Append{
		"on the empty log":   on(store.Head{}, commit("a", 1)),
		"in a second record": on(log[0].Head, commit("d", 1), commit("a", 2)),
		"with a rejection":   on(log[0].Head, commit("b", 1)),
		"through a read":     reading,
	} {
		require.ErrorIs(f, f.try(a)[0].Err, store.ErrConflict, name)
	}
	require.Equal(f, log, f.log(0))
}

func conflictIsFoundFarBehindTheHead(f *fixture) {
	log := f.add(commit("early", 1), withoutEvents(commit("refused", 0))[0], commit("late", 1000))
	var others []store.Record
	for version := range int64(100) {
		others = append(others, commit("other", version+1))
	}
	f.add(others...)
	base := store.Head{}
	for _, record := range log {
		require.ErrorIs(f, f.try(store.Append{Base: base, Reads: []domain.Ref{record.Ref}})[0].Err, store.ErrConflict, record.Ref)
		base = record.Head
		require.NoError(f, f.try(store.Append{Base: base, Reads: []domain.Ref{record.Ref}})[0].Err, record.Ref)
	}
}

func appendGoesPastOthers(f *fixture) {
	log := f.add(commit("a", 1), commit("b", 1), commit("b", 2))
	for _, a := range []store.Append{on(log[0].Head, commit("a", 2)), on(store.Head{}, commit("c", 1))} {
		log = append(log, f.put(a)...)
	}
	require.Equal(f, log, f.log(0))
}

func emptyAppendOnlyChecks(f *fixture) {
	log := f.add(commit("a", 1), commit("b", 1))
	check := on(log[0].Head)
	check.Reads = []domain.Ref{account.Ref("a")}
	require.Equal(f, store.Appended{Head: log[1].Head}, f.try(check)[0])
	check.Reads = []domain.Ref{account.Ref("b")}
	require.ErrorIs(f, f.try(check)[0].Err, store.ErrConflict)
	require.Equal(f, log, f.log(0))
}

func conflictSparesOthers(f *fixture) {
	log := f.add(commit("a", 1))
	before, stale, after := on(store.Head{}, commit("b", 1)), on(store.Head{}, commit("a", 1)), on(store.Head{}, commit("c", 1))
	before.Partition, after.Partition = 2, 1

	results := f.try(before, stale, after)

	require.NoError(f, results[0].Err)
	require.ErrorIs(f, results[1].Err, store.ErrConflict)
	require.NoError(f, results[2].Err)
	require.Equal(f, []store.Head{log[0].Head, results[2].Head, results[0].Head}, f.heads())
	require.Equal(f, stored(before, results[0]), f.log(2))
	require.Equal(f, stored(after, results[2]), f.log(1))
}

const writers, rounds = 4, 10

// concurrently runs each writer's rounds in order, and all writers at once.
func (f *fixture) concurrently(round func(writer, round int) error) {
	var group errgroup.Group
	for writer := range writers {
		group.Go(func() (err error) {
			for i := 0; i < rounds && err == nil; i++ {
				err = round(writer, i)
			}
			return err
		})
	}
	require.NoError(f, group.Wait())
}

func competingAppendsNeverBothWin(f *fixture) {
	query := store.Query{Ref: account.Ref("a"), Limit: all}
	f.concurrently(func(int, int) error {
		for {
			histories, err := f.Store.Load(f.Context(), []store.Query{query})
			if err != nil {
				return err
			}
			next := commit("a", int64(len(histories[0].Records))+1)
			if err := f.appendErr(on(histories[0].Head, next)); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	})
	log := f.log(0)
	require.Len(f, log, writers*rounds)
	for i, record := range log {
		require.EqualValues(f, i+1, record.Version)
	}
}

// disjointAppendsAllWin has the writers name the partitions in different orders. That deadlocks a store that locks
// them in the order given.
func disjointAppendsAllWin(f *fixture) {
	f.concurrently(func(writer, round int) error {
		appends := make([]store.Append, partitions)
		for i := range appends {
			appends[i] = on(store.Head{}, commit(strconv.Itoa(writer*rounds+round), 1))
			appends[i].Partition = (writer + i) % partitions
		}
		return f.appendErr(appends...)
	})
	for partition := range partitions {
		refs := map[domain.Ref]bool{}
		for i, record := range f.log(partition) {
			require.EqualValues(f, i+1, record.Head.Position)
			refs[record.Ref] = true
		}
		require.Len(f, refs, writers*rounds)
	}
}

// appendErr returns the errors of a call and its appends. Any goroutine may call it.
func (f *fixture) appendErr(appends ...store.Append) error {
	results, err := f.Store.Append(f.Context(), appends)
	for _, result := range results {
		err = errors.Join(err, result.Err)
	}
	return err
}

func wrongPartitionFails(f *fixture) {
	good := on(store.Head{}, commit("a", 1))
	for _, partition := range []int{-1, partitions} {
		_, err := f.Store.Append(f.Context(), []store.Append{good, {Partition: partition}})
		require.Error(f, err)
		_, err = f.Store.Load(f.Context(), []store.Query{{Partition: partition}})
		require.Error(f, err)
		_, err = store.ReadTail(f.Context(), f.Store, store.Span{Partition: partition, Limit: 1})
		require.Error(f, err)
		_, err = f.Store.Swap(f.Context(), []store.Swap{{Cells: []store.Cell{cell("key", "", 0)}}, {RestsOn: []store.Mark{{Partition: partition}}}})
		require.Error(f, err)
	}
	require.Empty(f, f.cells("", "", all))
	_, err := f.Store.Append(f.Context(), []store.Append{good, good})
	require.Error(f, err)
	require.Equal(f, make([]store.Head, partitions), f.heads())
}
