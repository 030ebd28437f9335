package core

import (
	"testing"
	"time"

	"github.com/troupe/troupe/cluster"
	"github.com/troupe/troupe/internal/declarations"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
