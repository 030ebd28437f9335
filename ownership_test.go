package troupe_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/rig"
)

func TestEachCommandIsDecidedOnceByItsOwner(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	for i := range 90 {
		id := fmt.Sprint("c", i)
		result := s.Nodes[i%3].Must(s.Add.To(id, rig.Step{By: 1, Tag: id}))
		assert.EqualValues(t, 1, result.Version)
		require.Equal(t, []string{s.Order(id, s.Nodes...)[0].Name}, s.Deciders(id))
	}
	assert.Equal(t, 90, s.Stored(s.Store))
}
