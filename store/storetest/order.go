package storetest

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/store"
)

// creation returns an append that goes past all others.
func creation(partition int, id string) store.Append {
	a := on(store.Head{}, commit(id, 1))
	a.Partition = partition
	return a
}

func numbersFollowRealTime(f *fixture) {
	var mu sync.Mutex
	var highest uint64 // of the appends that have returned
	numbers := map[store.Head]uint64{}
	f.concurrently(func(writer, round int) error {
		mu.Lock()
		before := highest
		mu.Unlock()
		results, err := f.Store.Append(f.Context(), []store.Append{creation((writer*round)%partitions, strconv.Itoa(writer*rounds+round))})
		if err != nil {
			return err
		}
		result := results[0]
		mu.Lock()
		defer mu.Unlock()
		if highest, numbers[result.Head] = max(highest, result.Number), result.Number; result.Number <= before {
			return errors.Join(result.Err, fmt.Errorf("an append got the number %d after another had returned with %d", result.Number, before))
		}
		return nil
	})
	for partition := range partitions {
		var before uint64
		for _, record := range f.log(partition) {
			require.Equal(f, numbers[record.Head], record.Number)
			require.Greater(f, record.Number, before)
			before = record.Number
		}
	}
}

func copyKeepsTokensAndNumbers(f *fixture) {
	const high = 1 << 40
	log := []store.Record{commit("a", 1), commit("a", 2), commit("b", 1)}
	log[0].Head, log[0].Number, log[0].Legacy = store.Head{Position: 1, Token: 7}, 5, true
	log[1].Head, log[1].Number = store.Head{Position: 2, Token: 8}, high
	log[2].Head, log[2].Number = store.Head{Position: 3, Token: 8}, high
	beside := creation(2, "c")
	beside.Records = append(beside.Records, commit("d", 1))

	results := f.try(store.Append{Token: 99, Records: log, Copy: true}, beside)
	require.Equal(f, store.Appended{Head: log[2].Head}, results[0])
	require.Equal(f, stored(beside, results[1]), f.log(2))
	between := f.put(creation(2, "e"))[0].Number
	require.Greater(f, between, uint64(high))
	// A later part of the copy, with lower numbers, does not move the counter back.
	require.NoError(f, f.try(store.Append{Partition: 1, Records: log[:1], Copy: true})[0].Err)

	require.Equal(f, log, f.log(0))
	require.Equal(f, log[:2], f.load(store.Query{Ref: log[0].Ref, Limit: all}).Records)
	require.NoError(f, f.swapOne(store.Swap{RestsOn: []store.Mark{{Head: log[0].Head}}}))
	require.Greater(f, f.put(creation(1, "f"))[0].Number, between)
}

// logsAreReadAtOneMoment has a writer go round the partitions. So at any one
// moment, no log is longer than one before it, or shorter by more than a record.
func logsAreReadAtOneMoment(f *fixture) {
	var spans []store.Span // many, so that appends fall within a read
	for i := range 20 * partitions {
		spans = append(spans, store.Span{Partition: i % partitions, Limit: all})
	}
	var done atomic.Bool
	var group errgroup.Group
	group.Go(func() (err error) {
		defer done.Store(true)
		for i := 0; i < 30*partitions && err == nil; i++ {
			err = f.appendErr(creation(i%partitions, strconv.Itoa(i)))
			runtime.Gosched()
		}
		return err
	})
	for range 2 {
		group.Go(func() (err error) {
			for ; err == nil && !done.Load(); runtime.Gosched() {
				err = f.checkOneMoment(spans)
			}
			return err
		})
	}
	require.NoError(f, group.Wait())
}

func (f *fixture) checkOneMoment(spans []store.Span) error {
	heads, headsErr := f.Store.Heads(f.Context())
	tails, tailsErr := f.Store.Tails(f.Context(), spans)
	if err := errors.Join(headsErr, tailsErr); err != nil {
		return err
	}
	for i, tail := range tails {
		if tail.Head != tails[i%partitions].Head || tail.Head != headOf(tail.Records) {
			return fmt.Errorf("one read of a log has the heads %v and %v, and %d records", tails[i%partitions].Head, tail.Head, len(tail.Records))
		}
	}
	for _, h := range [][]store.Head{heads, {tails[0].Head, tails[1].Head, tails[2].Head}} {
		if h[1].Position > h[0].Position || h[2].Position > h[1].Position || h[0].Position > h[2].Position+1 {
			return fmt.Errorf("the logs never had these heads together: %v", h)
		}
	}
	return nil
}
