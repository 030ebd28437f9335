package mongotest

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// `make test` shows what this says when it skips.
func TestProgramsAreInstalled(t *testing.T) {
	for tests, program := range map[string]string{"start MongoDB": "mongod", "shard MongoDB": "mongos"} {
		t.Run(tests, func(t *testing.T) {
			if _, err := find(program); err != nil {
				Need(t, fmt.Errorf("SKIPPED: all tests that %s, since %w", tests, err))
			}
		})
	}
}

func TestClosedClusterLeavesNothing(t *testing.T) {
	c, err := Start(t.Context(), Layout{Standalone: true})
	Need(t, err)

	require.NoError(t, c.Close())

	_, err = new(net.Dialer).DialContext(t.Context(), "tcp", c.hosts)
	require.Error(t, err)
	require.NoDirExists(t, c.dir)
}
