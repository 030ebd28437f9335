package operations

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

const searchedLogs, searchedSeconds = 3, 20_000

var dawn = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func second(n int) time.Time { return dawn.Add(time.Duration(n) * time.Second) }

// longLogs has a record a second in each of some logs. Every hundredth from the
// 10,000th on is in one chain, and those of one log are from a clock that is behind.
func longLogs(t *testing.T) store.Store {
	t.Helper()
	logs := memory.New()
	for partition := range searchedLogs {
		records := make([]store.Record, searchedSeconds)
		for i := range records {
			id := fmt.Sprint(partition, "-", i)
			records[i] = store.Record{Ref: domain.Ref{ID: id}, RequestID: id, Time: second(i - partition%2).UnixMilli()}
			if i >= 10_000 && i%100 == 0 {
				records[i].Origin = []byte(`{"correlationId":"chain"}`)
			}
		}
		_, err := logs.Append(t.Context(), []store.Append{{Partition: partition, Token: 1, Records: records}})
		require.NoError(t, err)
	}
	return logs
}

func TestSearchSeesAllUpToWhereItSaysThatItEnded(t *testing.T) {
	logs := longLogs(t)
	const plenty = 1 << 30
	for want, s := range map[string]*search{
		"":                 {bounds: bounds{searchedLogs * (10_000 + 2*searchPage), plenty, plenty, time.Hour}},
		"too many records": {bounds: bounds{5000, plenty, plenty, time.Hour}},
		"too large":        {bounds: bounds{plenty, 50, plenty, time.Hour}},
		"asked to end":     {bounds: bounds{plenty, plenty, plenty, time.Hour}, within: 10 * time.Minute},
	} {
		s.store, s.correlation, s.from = logs, "chain", second(10_000)
		require.NoError(t, s.run(t.Context()))
		require.Contains(t, s.cutShort, want)
		require.Equal(t, want == "", s.cutShort == "")
		require.False(t, s.until.Before(second(10_600)), want)
		found := map[string]bool{}
		for _, record := range s.found {
			found[record.Ref.ID] = true
		}
		for i := 10_000; i < searchedSeconds && !second(i).After(s.until); i += 100 {
			for partition := range searchedLogs {
				require.True(t, found[fmt.Sprint(partition, "-", i)], "%s: second %d of log %d", want, i, partition)
			}
		}
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, (&search{store: logs, bounds: defaultBounds}).run(ended), context.Canceled)
}

// inParts runs a search and all that go on from it, and returns the ids that they found.
func inParts(t *testing.T, first search, run func(*search, context.Context) error) (found []string, parts int) {
	t.Helper()
	for more := true; more; parts++ {
		s := first
		require.NoError(t, run(&s, t.Context()))
		found = append(found, convert(s.found, func(r *store.Record) string { return r.Ref.ID })...)
		require.Equal(t, s.cutShort == "", s.next == "")
		first.after, more = s.next, s.next != ""
		require.Less(t, parts, 100, "the search does not get on")
	}
	return found, parts
}

func TestASearchThatWasCutShortGoesOnAndFindsEachRecordOnce(t *testing.T) {
	logs := longLogs(t)
	const plenty = 1 << 30
	var want []string
	for partition := range searchedLogs {
		for i := 10_000; i < searchedSeconds; i += 100 {
			want = append(want, fmt.Sprint(partition, "-", i))
		}
	}
	for _, b := range []bounds{{5000, plenty, plenty, time.Hour}, {plenty, 7, plenty, time.Hour}} {
		found, parts := inParts(t, search{store: logs, bounds: b, correlation: "chain", from: second(10_000)}, (*search).run)
		require.ElementsMatch(t, want, found)
		require.Greater(t, parts, 5)
		found, parts = inParts(t, search{store: logs, bounds: b, correlation: "chain"}, (*search).runBackward)
		require.ElementsMatch(t, want, found)
		require.Greater(t, parts, 5)
	}
	for _, cursor := range []string{"!", "AQ", positions{1, 2, 3, 4}.encode()} {
		require.ErrorIs(t, (&search{store: logs, after: cursor}).run(t.Context()), domain.ErrQueryInvalid)
		require.ErrorIs(t, (&search{store: logs, after: cursor}).runBackward(t.Context()), domain.ErrQueryInvalid)
	}
}

func TestAFreshChainIsFoundWithoutATimeHoweverLongTheLogs(t *testing.T) {
	logs := longLogs(t)
	heads, err := logs.Heads(t.Context())
	require.NoError(t, err)
	large := []store.Event{{Name: "e", Data: make([]byte, stepBytes)}}
	at := second(searchedSeconds + 10)
	_, err = logs.Append(t.Context(), []store.Append{{Partition: 1, Base: heads[1], Token: 2, Records: []store.Record{
		{Ref: domain.Ref{ID: "order"}, RequestID: "a", CommandID: "fresh", Time: at.UnixMilli(), Events: large},
		{Ref: domain.Ref{ID: "stock"}, RequestID: "b", Origin: []byte(`{"correlationId":"fresh"}`), Time: at.UnixMilli(), Events: large},
	}}})
	require.NoError(t, err)

	s := &search{store: logs, bounds: bounds{100, 100, 1 << 30, time.Hour}, correlation: "fresh"}
	require.NoError(t, s.runBackward(t.Context()))
	require.Len(t, s.found, 2)
	require.Empty(t, s.cutShort, "it ends at the chain's first command")
	require.True(t, at.Equal(s.began))
}

func FuzzPositions(f *testing.F) {
	f.Add(positions{1, 300}.encode())
	heads := []store.Head{{Position: 5}, {Position: 1 << 40}}
	f.Fuzz(func(t *testing.T, cursor string) {
		p, err := decodePositions(cursor, heads)
		if err != nil {
			return
		}
		require.LessOrEqual(t, p[0], heads[0].Position)
		again, err := decodePositions(p.encode(), heads)
		require.NoError(t, err)
		require.Equal(t, p, again)
	})
}
