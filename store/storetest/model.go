package storetest

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// model is the simplest possible implementation of the logs. Each of its steps makes one random call, and compares
// the store's answer with its own.
type model struct {
	*fixture
	logs   [partitions][]store.Record
	number uint64 // the highest so far
}

var (
	anyPartition = rapid.IntRange(0, partitions-1)
	anyRef       = rapid.Map(rapid.SampledFrom([]string{"a", "b", "c", "d"}), account.Ref)
	anyLimit     = rapid.OneOf(rapid.IntRange(0, 4), rapid.Just(all))
)

// agreesWithModel prints, when it fails, the seed that repeats the run.
func agreesWithModel(t *testing.T, open Open) {
	t.Helper()
	rapid.Check(t, func(run *rapid.T) {
		m := &model{fixture: newFixture(t, run, open)}
		defer m.close()
		for range rapid.IntRange(1, 2).Draw(run, "lives") {
			run.Repeat(map[string]func(*rapid.T){"append": m.stepAppend, "load": m.stepLoad, "tails": m.stepTails})
			switch crash := rapid.Bool().Draw(run, "crash"); {
			case crash && m.Crash != nil:
				m.crash()
			case m.Reopen != nil:
				m.reopen()
			}
			for partition, log := range m.logs {
				same(m.fixture, log, m.log(partition))
			}
		}
	})
}

func (m *model) stepAppend(t *rapid.T) {
	var appends []store.Append
	for _, partition := range rapid.SliceOfNDistinct(anyPartition, 1, partitions, rapid.ID).Draw(t, "partitions") {
		appends = append(appends, m.drawAppend(t, partition))
	}
	before := m.number
	for i, result := range m.try(appends...) {
		a, log := appends[i], &m.logs[appends[i].Partition]
		if !admits(*log, &a) {
			require.ErrorIs(t, result.Err, store.ErrConflict)
			continue
		}
		require.NoError(t, result.Err)
		*log = append(*log, stored(a, result)...)
		require.EqualValues(t, len(*log), result.Head.Position)
		require.Equal(t, headOf(*log), result.Head)
		if m.number = max(m.number, result.Number); len(a.Records) > 0 {
			require.Greater(t, result.Number, before)
		} else {
			require.Zero(t, result.Number)
		}
	}
}

func (m *model) drawAppend(t *rapid.T, partition int) store.Append {
	log := m.logs[partition]
	a := on(headOf(log[:len(log)-rapid.IntRange(0, len(log)).Draw(t, "lag")]))
	if rapid.IntRange(0, 9).Draw(t, "forgery") == 9 {
		a.Base.Token++
	}
	a.Partition, a.Reads = partition, rapid.SliceOfN(anyRef, 0, 1).Draw(t, "reads")
	if rapid.IntRange(0, 3).Draw(t, "stricter") == 3 {
		a.AtEnd, a.Absent = rapid.Bool().Draw(t, "at the end"), rapid.SliceOfN(anyRef, 0, 2).Draw(t, "absent")
	}
	for _, ref := range rapid.SliceOfN(anyRef, 0, 6).Draw(t, "records") {
		// Different aggregates use the same request ids, and the store must keep them apart.
		count := len(recordsOf(log, ref)) + len(recordsOf(a.Records, ref))
		record := commit(ref.ID, int64(count)+1)
		record.RequestID = strconv.Itoa(count)
		a.Records = append(a.Records, record)
	}
	return a
}

func (m *model) stepLoad(t *rapid.T) {
	query := store.Query{Partition: anyPartition.Draw(t, "partition"), Ref: anyRef.Draw(t, "ref"), Limit: anyLimit.Draw(t, "limit")}
	log := m.logs[query.Partition]
	query.After = rapid.Uint64Range(0, uint64(len(log))+1).Draw(t, "after")
	query.RequestIDs = rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 12), strconv.Itoa), 0, 5).Draw(t, "request ids")
	var later, decided []store.Record
	for _, record := range recordsOf(log, query.Ref) {
		if record.Head.Position > query.After {
			later = append(later, record)
		}
		if slices.Contains(query.RequestIDs, record.RequestID) {
			decided = append(decided, record)
		}
	}
	history := m.load(query)
	require.Equal(t, headOf(log), history.Head)
	same(m.fixture, later[:min(query.Limit, len(later))], history.Records)
	require.Equal(t, query.Limit > 0 && len(later) > query.Limit, history.More)
	same(m.fixture, withoutEvents(decided...), inLogOrder(history.Decided))
}

func (m *model) stepTails(t *rapid.T) {
	var spans []store.Span
	for _, partition := range rapid.SliceOfN(anyPartition, 1, 4).Draw(t, "partitions") {
		after := rapid.Uint64Range(0, uint64(len(m.logs[partition]))).Draw(t, "after")
		spans = append(spans, store.Span{Partition: partition, After: after, Limit: anyLimit.Draw(t, "limit")})
	}
	for i, tail := range m.tails(spans...) {
		log, span := m.logs[spans[i].Partition], spans[i]
		rest := log[span.After:]
		same(m.fixture, rest[:min(span.Limit, len(rest))], tail.Records)
		require.Equal(t, headOf(log[:span.After]), tail.Start)
	}
}

func admits(log []store.Record, a *store.Append) bool {
	for ref := range a.Touches {
		if len(recordsOf(log[a.Base.Position:], ref)) > 0 {
			return false
		}
	}
	isPresent := func(ref domain.Ref) bool { return len(recordsOf(log, ref)) > 0 }
	return headOf(log[:a.Base.Position]) == a.Base && (!a.AtEnd || a.Base == headOf(log)) && !slices.ContainsFunc(a.Absent, isPresent)
}

func headOf(log []store.Record) store.Head {
	if len(log) == 0 {
		return store.Head{}
	}
	return log[len(log)-1].Head
}

func recordsOf(log []store.Record, ref domain.Ref) []store.Record {
	return slices.DeleteFunc(slices.Clone(log), func(record store.Record) bool { return record.Ref != ref })
}
