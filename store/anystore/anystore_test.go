package anystore_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/mongotest"
	"github.com/troupe/troupe/internal/harness/pgtest"
	"github.com/troupe/troupe/store/anystore"
)

func TestEachLocationMakesAStoreOnlyIfAllowed(t *testing.T) {
	for name, locate := range map[string]func(testing.TB) string{
		"directory": func(testing.TB) string { return filepath.Join(t.TempDir(), "data") },
		"postgres":  pgtest.Database,
		"mongo":     mongotest.Database,
	} {
		t.Run(name, func(t *testing.T) {
			location := locate(t)
			_, err := anystore.Open(t.Context(), location, anystore.Options{MustExist: true})
			require.ErrorContains(t, err, "there is none")

			for _, options := range []anystore.Options{{Partitions: 3}, {MustExist: true}} {
				s, err := anystore.Open(t.Context(), location, options)
				require.NoError(t, err)
				require.Equal(t, 3, s.Info().Partitions)
				require.NoError(t, s.Close())
			}
		})
	}
}

func TestWhatMeansADatabaseIsNeitherMadeADirectoryNorShown(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"mysql://ann:hunter2@localhost/db", "host=localhost password=hunter2", "postgres:/db", "ann:hunter2@localhost/db",
		"postgres://ann:x@hunter2@localhost/db", "mongodb://ann:x/hunter2@localhost/db", "mongodb+srv:/hunter2", "mongo://ann:hunter2@localhost",
	} {
		_, err := anystore.Open(t.Context(), location, anystore.Options{})
		require.ErrorContains(t, err, "its location must be a directory or a postgres:// or mongodb:// URL", location)
		require.NotContains(t, err.Error(), "hunter2")
	}
	made, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Empty(t, made)
}
