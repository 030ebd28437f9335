package partition_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
)

func TestNoOutcomeLeavesBeforeTheStoreConfirmsIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("bank", 1, rig.Portless)
		n := s.Nodes[0]
		n.Must(s.Add.To("c", rig.Step{By: 1}).WithRequestID("earlier"))
		confirm := make(chan struct{})
		var flushes, answers atomic.Int64
		n.Store.Intercept(func(_ context.Context, method string, call func() error) error {
			if method == "Append" {
				flushes.Add(1)
				<-confirm
			}
			return call()
		})
		ask := func(question func()) {
			go func() { question(); answers.Add(1) }()
			synctest.Wait()
		}
		for i := range 50 {
			ask(func() { n.Must(s.Add.To(fmt.Sprint("other", i%10), rig.Step{By: 1, Tag: "ahead"})) })
		}
		ask(func() { n.Must(s.Add.To("c", rig.Step{})) })
		ask(func() { _, _ = n.Send(t.Context(), s.Add.To("c", rig.Step{By: -9})) })
		ask(func() { n.Total("c") })
		assert.Len(t, s.Deciders("ahead"), 50, "owners decide ahead of the flush")
		assert.Zero(t, answers.Load())

		close(confirm)
		synctest.Wait()
		assert.EqualValues(t, 53, answers.Load())
		assert.EqualValues(t, 2, flushes.Load(), "all that gathered during one flush goes into the next")
	})
}

func TestAFailedAppendIsToldAsWhatIsKnownOfIt(t *testing.T) {
	t.Parallel()
	cut := errors.New("connection to db.internal:5432 was cut")
	for name, c := range map[string]struct {
		fail   func(call func() error) error
		want   domain.Code
		landed bool
	}{
		"refused":           {func(func() error) error { return errors.Join(store.ErrUnavailable, cut) }, domain.ErrStorageUnavailable, false},
		"in doubt and lost": {func(func() error) error { return cut }, domain.ErrUnknown, false},
		"in doubt and kept": {func(call func() error) error { return errors.Join(call(), cut) }, domain.ErrUnknown, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rig.New(t).Service("bank", 3, nil)
			id, order := s.Roles()
			order[0].Must(s.Add.To(id, rig.Step{By: 1}))
			flushing, fail := make(chan struct{}), make(chan struct{})
			order[0].Store.Intercept(func(_ context.Context, method string, call func() error) error {
				if method != "Append" {
					return call()
				}
				order[0].Store.Intercept(nil)
				close(flushing)
				<-fail
				return c.fail(call)
			})
			doomed := s.Add.To(id, rig.Step{By: 10}).WithRequestID("doomed")
			first := rig.Go(func() (domain.Result, error) { return order[1].Send(t.Context(), doomed) })
			<-flushing
			// This is decided ahead, on a state that only the doomed command makes.
			second := rig.Go(func() (domain.Result, error) {
				return order[2].Send(t.Context(), s.Add.To(id, rig.Step{By: -5, Tag: "ahead"}))
			})
			s.AwaitDecision("ahead")
			close(fail)

			_, err := first()
			require.ErrorIs(t, err, c.want)
			require.NotContains(t, err.Error(), "db.internal")
			_, err = second()
			assert.Equal(t, !c.landed, errors.Is(err, s.ErrNegative), err)
			assert.Equal(t, c.landed, order[1].Must(doomed).Duplicate)
		})
	}
}

func TestCommandsFailPromptlyWhileTheStoreIsDown(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, nil)
	n := s.Nodes[0]
	n.Must(s.Add.To("warm", rig.Step{By: 1}))
	n.Store.Intercept(func(context.Context, string, func() error) error { return store.ErrUnavailable })
	for range 5 {
		for _, id := range []string{"warm", "cold"} {
			_, err := n.Send(t.Context(), s.Add.To(id, rig.Step{By: 1}))
			require.ErrorIs(t, err, domain.ErrStorageUnavailable)
		}
	}
	n.Store.Intercept(nil)
	_, err := n.Send(t.Context(), s.Add.To("warm", rig.Step{By: 1}).WithRequestID("r"))
	if err != nil { // it may have met the last read that failed
		require.ErrorIs(t, err, domain.ErrStorageUnavailable)
	}
	assert.EqualValues(t, 2, n.Must(s.Add.To("warm", rig.Step{By: 1}).WithRequestID("r")).Version)
}

func TestAPowerCutLosesNothingThatAnyoneWasTold(t *testing.T) {
	t.Parallel()
	open := func(disk vfs.FS) *rig.Service {
		onDisk, err := pebble.Open("store", pebble.Options{FS: disk, Logger: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, onDisk.Close()) })
		s := rig.New(t).Service("bank", 0, nil)
		s.Store = onDisk
		for range 3 {
			s.Start(nil)
		}
		s.AwaitAgreement()
		return s
	}
	disk := vfs.NewCrashableMem()
	s := open(disk)

	// Writers and readers both note the highest version that they are told of.
	var mu sync.Mutex
	var afterCut vfs.FS
	told, answers := map[string]int64{}, 0
	var clients sync.WaitGroup
	for client := range 24 {
		clients.Go(func() {
			n, id := s.Nodes[client%3], fmt.Sprint("c", client%4)
			for cut := false; !cut; {
				var version int64
				if client < 16 {
					result, _ := n.Send(t.Context(), s.Add.To(id, rig.Step{By: 1}))
					version = result.Version
				} else {
					state, _ := troupe.State(t.Context(), n.Node, n.Aggregate, id)
					version = state.Version
				}
				mu.Lock()
				if cut = afterCut != nil; !cut {
					told[id] = max(told[id], version)
					if answers++; answers >= 1000 && len(told) == 4 && told[id] > 0 {
						afterCut = disk.CrashClone(vfs.CrashCloneCfg{})
					}
				}
				mu.Unlock()
			}
		})
	}
	clients.Wait()

	restarted := open(afterCut)
	for id, version := range told {
		assert.GreaterOrEqual(t, int64(len(restarted.Log(id))), version)
	}
}
