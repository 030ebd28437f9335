package core

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

func TestTheTimersInMemoryAreBoundedByCountAndBySize(t *testing.T) {
	t.Parallel()
	binding, err := declarations.Alone(declarations.NewSet("bank", nil, nil, nil))
	require.NoError(t, err)
	for body, kept := range map[int]int{10: 512, 256 << 10: 15} {
		c := New(time.Now(), Config{Partitions: 1, Sizes: DefaultSizes(), Filter: NewFilter([]*Subscription{{Name: progress.Timers}}, binding)})
		index := newSession(c.sagas.partitions[0], store.Cell{}, progress.Checkpoint{}).timers
		index.horizon = endOfTimers
		timer := &progress.Timer{Change: make([]byte, body)}
		for i := 999; i >= 0; i-- {
			index.keep(keyedTimer{fmt.Sprintf("timer/%03d", i), timer})
		}
		assert.Equal(t, kept, index.earliest.Len())
		assert.Equal(t, fmt.Sprintf("timer/%03d", kept-1), index.horizon)

		for i := range kept {
			index.remove(fmt.Sprintf("timer/%03d", i))
		}
		assert.Zero(t, index.bytes)
	}
}
