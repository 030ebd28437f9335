package pgtest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// `make test` shows what this says when it skips.
func TestProgramsAreInstalled(t *testing.T) {
	for tests, locate := range map[string]func() (string, error){"start PostgreSQL": serverPrograms, "go through PgBouncer": bouncerProgram} {
		t.Run(tests, func(t *testing.T) {
			if _, err := locate(); err != nil {
				Need(t, fmt.Errorf("SKIPPED: all tests that %s, since %w", tests, err))
			}
		})
	}
}

func TestClosedServerLeavesNothing(t *testing.T) {
	s, err := Start(t.Context())
	Need(t, err)
	require.NoError(t, Exec(t.Context(), s.URL(), "SELECT"))

	require.NoError(t, s.Close())

	require.Error(t, Exec(t.Context(), s.URL(), "SELECT"))
	require.NoDirExists(t, s.dir)
}
