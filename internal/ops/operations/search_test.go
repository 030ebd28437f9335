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
