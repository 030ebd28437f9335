package cluster

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func address(i int) string { return fmt.Sprintf("10.0.0.%d:7000", i) }

var anyMembers = rapid.SliceOfNDistinct(rapid.Map(rapid.IntRange(1, 250), address), 2, 8, rapid.ID)

func TestNodesThatSeeTheSameMembersAgreeOnRoutes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		members, partition := anyMembers.Draw(t, "members"), rapid.IntRange(0, 63).Draw(t, "partition")
		order := NewView("", members).Order(partition)
		require.ElementsMatch(t, members, order)
		for rank, self := range order {
			view := NewView(self, append(rapid.Permutation(members).Draw(t, "seen"), self))
			require.Equal(t, order, view.Order(partition))
			require.Equal(t, order[:rank], view.Ahead(partition))
			require.Equal(t, rank == 0, view.Owns(partition))
			require.ElementsMatch(t, members, append(view.Peers(), self))
		}
	})
}

func TestJoinOrLeaveMovesOnlyThatNodesPartitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		members := anyMembers.Draw(t, "members")
		with, without := NewView(members[0], members), NewView(members[0], members[1:])
		for partition := range 64 {
			others := slices.DeleteFunc(with.Order(partition), func(member string) bool { return member == members[0] })
			require.Equal(t, others, without.Order(partition))
			require.Equal(t, others, without.Ahead(partition), "a node that has left stands last")
		}
	})
}

func TestPartitionsAndALeaversShareSpreadEvenly(t *testing.T) {
	const partitions, nodes = 4096, 4
	view := NewView("", []string{address(1), address(2), address(3), address(4)})
	owned, inherited := map[string]int{}, map[[2]string]int{}
	for partition := range partitions {
		order := view.Order(partition)
		owned[order[0]]++
		inherited[[2]string(order)]++
	}
	for _, count := range owned {
		require.InEpsilon(t, partitions/nodes, count, 0.1)
	}
	for _, count := range inherited {
		require.InEpsilon(t, partitions/nodes/(nodes-1), count, 0.2)
	}
}

func TestEmptyViewOwnsNothing(t *testing.T) { require.False(t, View{}.Owns(0)) }
