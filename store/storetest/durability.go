package storetest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

func closedStoreIsUnavailable(f *fixture) {
	f.close()
	_, appendErr := f.Store.Append(f.Context(), []store.Append{on(store.Head{}, commit("a", 1))})
	_, loadErr := f.Store.Load(f.Context(), []store.Query{{Ref: account.Ref("a"), Limit: 1}})
	_, tailErr := store.ReadTail(f.Context(), f.Store, store.Span{Limit: 1})
	_, headsErr := f.Store.Heads(f.Context())
	_, cellsErr := f.Store.Cells(f.Context(), []store.Range{{Limit: 1}})
	eraseErr, purgeErr := f.erase(store.Erasure{Ref: account.Ref("a")}), f.Store.Purge(f.Context())
	for i, err := range []error{appendErr, loadErr, tailErr, headsErr, cellsErr, f.swap(cell("key", "", 0)), eraseErr, purgeErr} {
		require.ErrorIs(f, err, store.ErrUnavailable, "call %d", i)
	}
}

// visibilityCheck reports whether a write is visible. It may block until the write is synced.
type visibilityCheck func() (shows bool, err error)

// holdTime is how long a sync is held while the checks look for the unsynced write. A call that correctly waits
// gives no signal, so only time can end the hold. A correct store passes with any length.
const holdTime = 100 * time.Millisecond

// hideUntilSynced holds a write's sync open. It requires that the write neither returns nor is visible meanwhile,
// and that it is visible afterwards.
func (f *fixture) hideUntilSynced(write func() error, checks map[string]visibilityCheck) {
	if f.HoldSync == nil {
		f.Skip("the store cannot hold a sync open")
	}
	held, release := f.HoldSync()
	var released, returned atomic.Bool
	group, failed := errgroup.WithContext(f.Context())
	group.Go(func() error {
		defer returned.Store(true)
		if err := write(); err != nil || released.Load() {
			return err
		}
		return errors.New("the write returned before its sync")
	})
	select {
	case <-held:
	case <-failed.Done():
	}
	for name, see := range checks {
		group.Go(func() error {
			for ; ; runtime.Gosched() {
				due := returned.Load()
				switch shows, err := see(); {
				case err != nil:
					return fmt.Errorf("%s: %w", name, err)
				case shows && !released.Load():
					return fmt.Errorf("%s shows the write before its sync", name)
				case shows:
					return nil
				case due:
					return fmt.Errorf("%s misses a write that has returned", name)
				}
			}
		})
	}
	hold, cancel := context.WithTimeout(failed, holdTime)
	defer cancel()
	<-hold.Done()
	released.Store(true)
	release()
	require.NoError(f, group.Wait())
}

// conflicts turns the error of a write into the result of a visibilityCheck.
func conflicts(err error) (bool, error) {
	if errors.Is(err, store.ErrConflict) {
		return true, nil
	}
	return false, err
}

func unsyncedAppendIsHidden(f *fixture) {
	base := f.add(commit("a", 1))[0].Head
	a := on(base)
	for version := range int64(8) {
		a.Records = append(a.Records, commit("a", version+2))
	}
	first, end := a.Records[0], store.Head{Position: base.Position + uint64(len(a.Records)), Token: a.Token}
	loading := func(query store.Query) visibilityCheck {
		return func() (bool, error) {
			found, err := f.Store.Load(f.Context(), []store.Query{query})
			return err == nil && (found[0].Head != base || found[0].More || len(found[0].Records)+len(found[0].Decided) > 0), err
		}
	}
	f.hideUntilSynced(func() error { return f.appendErr(a) }, map[string]visibilityCheck{
		"Heads": func() (bool, error) {
			heads, err := f.Store.Heads(f.Context())
			return err == nil && heads[0] != base, err
		},
		"Tails": func() (bool, error) {
			tail, err := store.ReadTail(f.Context(), f.Store, store.Span{After: base.Position, Limit: all})
			return len(tail.Records) > 0 || tail.Head != base, err
		},
		"Load":         loading(store.Query{Ref: first.Ref, After: base.Position, Limit: all}),
		"a request id": loading(store.Query{Ref: first.Ref, RequestIDs: []string{first.RequestID}}),
		"a check of the new head": func() (bool, error) {
			refused, err := conflicts(f.appendErr(on(end)))
			return !refused, err
		},
		"a mark": func() (bool, error) {
			if err := f.swapOne(store.Swap{RestsOn: []store.Mark{{Head: end}}}); !errors.Is(err, store.ErrLost) {
				return true, err
			}
			return false, nil
		},
		"a check of the old head": func() (bool, error) {
			return conflicts(f.appendErr(store.Append{Base: base, Reads: []domain.Ref{first.Ref}}))
		},
	})
}

func unsyncedSwapIsHidden(f *fixture) {
	f.hideUntilSynced(func() error { return f.swap(cell("key", "value", 0)) }, map[string]visibilityCheck{
		"Cells": func() (bool, error) {
			cells, err := f.Store.Cells(f.Context(), []store.Range{{Limit: all}})
			return err == nil && len(cells[0]) > 0, err
		},
		"Get": func() (bool, error) {
			cells, err := f.Store.Get(f.Context(), []string{"key"})
			return err == nil && cells[0].Value != nil, err
		},
	})
	f.hideUntilSynced(func() error { return f.swap(cell("other", "value", 0)) }, map[string]visibilityCheck{
		"a swap's conflict": func() (bool, error) { return conflicts(f.swap(store.Cell{Key: "other"})) },
		"a swap's check": func() (bool, error) {
			refused, err := conflicts(f.swapOne(store.Swap{Unchanged: []store.Cell{{Key: "other", Revision: 1}}}))
			return !refused, err
		},
	})
}

func closeWaitsForCalls(f *fixture) {
	f.hideUntilSynced(func() error { return f.appendErr(on(store.Head{}, commit("a", 1))) }, map[string]visibilityCheck{
		"Close": func() (bool, error) { return true, f.Store.Close() },
	})
}

func survivesReopening(f *fixture) {
	if f.Reopen == nil {
		f.Skip("the store cannot be reopened")
	}
	f.survives(f.reopen)
}

func survivesCrash(f *fixture) {
	if f.Crash == nil {
		f.Skip("the store cannot be crashed")
	}
	f.survives(f.crash)
}

func (f *fixture) survives(restart func()) {
	info := f.Store.Info()
	var log []store.Record
	for round := range int64(4) {
		log = append(log, f.add(commit("a", 2*round+1), commit("a", 2*round+2), commit("b", round+1))...)
		restart()
		later := f.put(creation(1+int(round)%2, fmt.Sprint(round)))
		require.Greater(f, later[0].Number, log[len(log)-1].Number, "the counter has gone back")
		require.NoError(f, f.swap(cell("key", "value", uint64(round))))
		restart()

		require.Equal(f, info, f.Store.Info())
		require.Equal(f, log, f.log(0))
		require.Equal(f, withoutEvents(log[0]), f.load(store.Query{Ref: log[0].Ref, RequestIDs: []string{log[0].RequestID}}).Decided)
		require.ErrorIs(f, f.appendErr(on(log[0].Head, commit("b", 1))), store.ErrConflict)
		require.Equal(f, []store.Cell{cell("key", "value", uint64(round)+1)}, f.cells("", "", all))
	}
}
