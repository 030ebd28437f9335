package core

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

func TestOldRowsThatAFailoverBringsBackAreRemovedAgain(t *testing.T) {
	t.Parallel()
	cells, err := memory.NewPartitioned(1)
	require.NoError(t, err)
	now, policy := time.Now(), spec.Policy{SaveInterval: time.Second}
	set := declarations.NewSet("bank", nil, []declarations.Subscription{{Name: "bank/list", Revision: 2}}, nil)
	binding, _, err := declarations.Accept(t.Context(), cells, set, now)
	require.NoError(t, err)
	served := progress.View{Edition: progress.Edition{Revision: 2, Variant: "v"}, Begun: 2, Replaced: 1}
	require.NoError(t, store.SwapOne(t.Context(), cells, store.Swap{Cells: []store.Cell{progress.Overwrite(progress.ViewSpace+"bank/list", served.Encode())}}))
	filter := NewFilter([]*Subscription{{Name: "bank/list", Edition: served.Edition, FromStart: true, Policy: policy}}, binding)
	c := New(now, Config{Partitions: 1, Policy: policy, Sizes: DefaultSizes(), Filter: filter})
	run := func() {
		for effects := c.Ready(now); len(effects) > 0; effects = c.Ready(now) {
			for _, effect := range effects {
				if call, ok := effect.(Call); ok {
					call.Perform(t.Context(), cells)
					c.Done(now, call)
				}
			}
		}
	}
	c.Assign(now, cluster.NewView("self", []string{"self"}))
	run()

	old := progress.Name{Base: "bank/list", Edition: progress.Edition{Revision: 1}}.Rows() + "tenant/row"
	require.NoError(t, store.SwapOne(t.Context(), cells, store.Swap{Cells: []store.Cell{progress.Overwrite(old, []byte("1"))}}))
	now = now.Add(time.Minute)
	run()
	read, err := cells.Get(t.Context(), []string{old})
	require.NoError(t, err)
	assert.Nil(t, read[0].Value)
}

func TestServingNewRowsFencesOutTheRunnerOfOldOnesThatThisBuildCannotRun(t *testing.T) {
	t.Parallel()
	cells, err := memory.NewPartitioned(1)
	require.NoError(t, err)
	now, policy := time.Now(), spec.Policy{SaveInterval: time.Second}
	set := declarations.NewSet("bank", nil, []declarations.Subscription{{Name: "bank/list", Revision: 2}}, nil)
	binding, _, err := declarations.Accept(t.Context(), cells, set, now)
	require.NoError(t, err)
	old := progress.Name{Base: "bank/list", Edition: progress.Edition{Revision: 1, Variant: "old"}}
	oldRunnerSaves := func(stamp uint64) {
		saved := progress.Projection{Stamp: stamp, Heads: make([]store.Head, 1)}
		require.NoError(t, store.SwapOne(t.Context(), cells, store.Swap{Cells: []store.Cell{progress.Overwrite(old.ProgressKey(), saved.Encode())}}))
	}
	oldRunnerSaves(1)
	viewKey := progress.ViewSpace + old.Base
	require.NoError(t, store.SwapOne(t.Context(), cells, store.Swap{Cells: []store.Cell{progress.Overwrite(viewKey, progress.View{Edition: old.Edition}.Encode())}}))
	filter := NewFilter([]*Subscription{{Name: old.Base, Edition: progress.Edition{Revision: 2, Variant: "new"}, FromStart: true, Policy: policy}}, binding)
	c := New(now, Config{Partitions: 1, Policy: policy, Sizes: DefaultSizes(), Filter: filter})
	c.Assign(now, cluster.NewView("self", []string{"self"}))

	loads := 0
	for range 100 {
		now = now.Add(10 * time.Millisecond)
		for _, effect := range c.Ready(now) {
			call, ok := effect.(Call)
			if !ok {
				continue
			}
			call.Perform(t.Context(), cells)
			c.Done(now, call)
			if _, isLoad := call.(*OpenProjection); isLoad {
				if loads++; loads == 1 {
					oldRunnerSaves(2)
				}
			}
			read, err := cells.Get(t.Context(), []string{viewKey, old.ProgressKey()})
			require.NoError(t, err)
			if view, _ := progress.DecodeView(read[0]); view.Revision == 2 {
				assert.Equal(t, 2, loads, "it catches up again with what the old runner has applied")
				assert.Nil(t, read[1].Value)
				return
			}
		}
	}
	t.Fatal("the new rows are never served")
}
