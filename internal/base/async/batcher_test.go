package async_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/troupe/troupe/internal/base/async"

	"github.com/stretchr/testify/require"
)

// handOver returns a batcher whose workers are busy until their batch is received.
func handOver(workers, size int) (*async.Batcher[int], <-chan []int) {
	batches := make(chan []int)
	return async.NewBatcher(workers, size, func(batch []int) { batches <- slices.Clone(batch) }), batches
}

func TestBatcherGathersWhatArrivesWhileItWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batcher, batches := handOver(1, 3)
		defer batcher.Close()
		for item := range 6 {
			batcher.Add(item)
			synctest.Wait()
		}
		require.Equal(t, [][]int{{0}, {1, 2, 3}, {4, 5}}, [][]int{<-batches, <-batches, <-batches})
	})
}

func TestBatcherCloseDropsTheQueueAndAwaitsEachWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		batcher, batches := handOver(2, 3)
		for item := range 4 {
			batcher.Add(item)
			synctest.Wait()
		}
		stopped := batcher.Close()
		first := <-batches
		synctest.Wait()
		require.False(t, isClosed(stopped))
		require.ElementsMatch(t, []int{0, 1}, append(first, <-batches...))
		<-stopped
	})
}

func TestBatcherWorksOnEachItemOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times [4][500]atomic.Int32
		batcher := async.NewBatcher(3, 7, func(batch []*atomic.Int32) {
			for _, item := range batch {
				item.Add(1)
			}
		})
		defer batcher.Close()
		var adding sync.WaitGroup
		for adder := range times {
			adding.Go(func() {
				for i := range times[adder] {
					batcher.Add(&times[adder][i])
				}
			})
		}
		adding.Wait()
		synctest.Wait()
		for adder := range times {
			for i := range times[adder] {
				require.EqualValues(t, 1, times[adder][i].Load())
			}
		}
	})
}
