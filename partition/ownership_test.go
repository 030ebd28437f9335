package partition_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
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

func TestOnlyTheNewcomersAndTheLeaversPartitionsMove(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 2, nil)
	seen := map[int]bool{}
	onePerPartition := s.IDs(s.Store.Info().Partitions, func(id string) bool {
		defer func() { seen[s.Partition(id)] = true }()
		return !seen[s.Partition(id)]
	})
	sent := 0
	// observeOwners sends a command to each partition through each node, and sees who decides.
	observeOwners := func() map[string]string {
		s.AwaitAgreement()
		owners := map[string]string{}
		for _, id := range onePerPartition {
			tag := fmt.Sprint(sent)
			for _, entry := range s.Live() {
				entry.Must(s.Add.To(id, rig.Step{By: 1, Tag: tag}))
				sent++
			}
			owners[id] = s.Deciders(tag)[0]
			for _, decider := range s.Deciders(tag) {
				require.Equal(t, owners[id], decider, "partition %d", s.Partition(id))
			}
		}
		return owners
	}

	before := observeOwners()
	newcomer, leaver := s.Start(nil), s.Nodes[0]
	joined := observeOwners()
	leaver.Leave()
	left := observeOwners()

	assert.NotEqual(t, before, joined, "the newcomer wins some")
	for _, id := range onePerPartition {
		assert.Contains(t, []string{before[id], newcomer.Name}, joined[id])
		assert.Equal(t, joined[id] == leaver.Name, left[id] != joined[id], "partition %d moves", s.Partition(id))
	}
	assert.Equal(t, sent, s.Stored(s.Store))
}

func TestNodesConnectOnceAndBeforeAnyCommand(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 3, nil)
	channels := func() int { return len(s.Logs("a peer opened a channel")) }
	s.Await("each node to connect to both others", func() bool { return channels() == 6 })

	s.Start(nil) // which makes gossip name the first three again
	s.AwaitAgreement()
	s.Await("the newcomer's channels", func() bool { return channels() >= 12 })
	for i := range 40 {
		id := fmt.Sprint("c", i)
		s.Nodes[i%4].Must(s.Tagged(id, id))
		s.RequireDecidedBy(id, s.Order(id, s.Nodes...)[0])
	}
	assert.Equal(t, 12, channels())
	assert.Equal(t, 40, s.Stored(s.Store))
}
