package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestWhatParkedListsCanBeResumedWithoutItsTenant(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, rig.Alone, withAdmin)
	b.broken.Store(true)
	for _, at := range [][2]string{{"acme", "ann"}, {"acme", "bob"}, {"zeta", "bob"}, {"acme", "cat"}, {domain.DefaultTenant, "cat"}} {
		node.Must(counter.Add.To(at[1], rig.Step{By: 1, Tag: "mirror"}).ForTenant(at[0]))
	}
	awaitParked(t, node, 5)
	b.broken.Store(false)

	require.Contains(t, ask(t, node, 1, "skip", "bank/counter", "ann").notes, "ann is parked in acme, and not in the default tenant; add --tenant")
	require.Contains(t, ask(t, node, 1, "resume", "bank/counter", "ann", "bob").notes, "bob is parked in acme and zeta")
	require.Equal(t, "Resuming: 2.\n", ask(t, node, 0, "resume", "bank/counter", "ann", "cat").out)
	require.Equal(t, "Resuming: 1.\n", ask(t, node, 0, "resume", "bank/counter", "bob", "--tenant", "zeta").out)
	awaitParked(t, node, 2)
	require.Len(t, decode[domain.Parked](t, ask(t, node, 0, "parked", "--tenant", "acme", "--json").out), 2)
}
