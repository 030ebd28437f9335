package async_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/async"
)

func TestTasksStopCancelsAndAwaitsWhatRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tasks := async.NewTasks()
		require.True(t, tasks.Go(func(ctx context.Context) {
			<-ctx.Done()
			<-time.After(time.Minute)
		}))
		start := time.Now()

		<-tasks.Stop()

		require.Equal(t, time.Minute, time.Since(start))
		require.False(t, tasks.Go(func(context.Context) { t.Error("ran after the stop") }))
		require.False(t, async.Sleep(tasks.Context(), 0))
	})
}

func TestTasksStopAwaitsEveryTaskThatRacedWithIt(t *testing.T) {
	for range 200 {
		tasks := async.NewTasks()
		var started, finished atomic.Int32
		var starting sync.WaitGroup
		for range 4 {
			starting.Go(func() {
				if tasks.Go(func(context.Context) { finished.Add(1) }) {
					started.Add(1)
				}
			})
		}
		<-tasks.Stop()
		awaited := finished.Load()
		starting.Wait()
		require.Equal(t, started.Load(), awaited)
	}
}

func TestEveryPausesBetweenRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tasks, start := async.NewTasks(), time.Now()
		var runs []time.Duration
		tasks.Every(time.Second, func(ctx context.Context) {
			runs = append(runs, time.Since(start))
			async.Sleep(ctx, 2*time.Second)
		})
		elapse(8 * time.Second)
		<-tasks.Stop()
		require.Equal(t, []time.Duration{time.Second, 4 * time.Second, 7 * time.Second}, runs)
	})
}
