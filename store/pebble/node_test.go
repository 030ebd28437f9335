package pebble_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/wire"
	"github.com/troupe/troupe/store/pebble"
)

func TestNodeOutlivesAFullDiskAndLosesNothing(t *testing.T) {
	var room atomic.Int64 // in writes
	disk := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWrite && room.Add(-1) < 0 {
			return syscall.ENOSPC
		}
		return nil
	}))
	s := rig.New(t).Service("bank", 0, rig.Alone)
	open := func(writes int64) (err error) {
		room.Store(writes)
		s.Store, err = pebble.Open("store", pebble.Options{FS: disk, Logger: s.Logger("store")})
		return err
	}
	require.NoError(t, open(100))
	n := s.Start(nil)
	add := func(client int, number int64) (domain.Result, error) {
		return n.Send(t.Context(), s.Add.To(fmt.Sprint(client), rig.Step{By: 1}).WithRequestID(fmt.Sprint(number)))
	}
	status := func(path string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+n.Addresses().Public+path, nil)
		require.NoError(t, err)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}

	var acknowledged [8]int64
	var clients sync.WaitGroup
	for client := range acknowledged {
		clients.Go(func() {
			_, err := add(client, 1)
			for ; err == nil; _, err = add(client, acknowledged[client]+1) {
				acknowledged[client]++
			}
			if errors.Is(err, domain.ErrUnknown) { // it was in the write that failed
				_, err = add(client, acknowledged[client]+1)
			}
			assert.ErrorIs(t, err, domain.ErrStorageUnavailable)
		})
	}
	clients.Wait()

	require.NotZero(t, acknowledged)
	_, err := troupe.State(t.Context(), n.Node, n.Aggregate, "0")
	require.ErrorIs(t, err, domain.ErrStorageUnavailable)
	require.Len(t, s.Logs("the store has failed", "no space left on device"), 1)
	require.Eventually(t, func() bool { return status(wire.PathReady) == http.StatusServiceUnavailable }, rig.Patience, time.Millisecond)
	require.Equal(t, http.StatusOK, status(wire.PathHealth))
	n.Crash()
	require.ErrorIs(t, s.Store.Close(), syscall.ENOSPC)
	require.ErrorIs(t, open(0), syscall.ENOSPC)

	require.NoError(t, open(1000))
	n = s.Start(nil)
	for client, count := range acknowledged {
		result, err := add(client, count+1) // the one that failed
		require.NoError(t, err)
		require.Equal(t, count+1, result.Version)
	}
	require.Equal(t, http.StatusOK, status(wire.PathReady))
	n.Leave()
	require.NoError(t, s.Store.Close())
}
