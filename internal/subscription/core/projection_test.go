package core

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// everything is the assignment of a node that is alone.
type everything struct{}

func (everything) Owns(int) bool       { return true }
func (everything) Runs(string) bool    { return true }
func (everything) Reaches(string) bool { return true }

func TestOldRowsThatAFailoverBringsBackAreRemovedAgain(t *testing.T) {
	t.Parallel()
	cells, err := memory.NewPartitioned(1)
	require.NoError(t, err)
	now, policy := time.Now(), spec.Policy{SaveInterval: time.Second}
	filter := NewFilter([]*Subscription{{Name: "bank/list", Revision: 2, FromStart: true, Policy: policy}}, nil)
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
	c.Assign(now, everything{})
	run()

	old := progress.Name{Base: "bank/list", Edition: progress.Edition{Revision: 1}}.Rows() + "tenant/row"
	require.NoError(t, store.SwapOne(t.Context(), cells, store.Swap{Cells: []store.Cell{progress.Overwrite(old, []byte("1"))}}))
	now = now.Add(time.Minute)
	run()
	read, err := cells.Get(t.Context(), []string{old})
	require.NoError(t, err)
	assert.Nil(t, read[0].Value)
}
