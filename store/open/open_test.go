package open_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/pgtest"
	"github.com/troupe/troupe/store/open"
)

func TestEitherLocationMakesAStoreOnlyIfAllowed(t *testing.T) {
	for name, locate := range map[string]func(testing.TB) string{
		"directory": func(tb testing.TB) string { return filepath.Join(tb.TempDir(), "data") },
		"postgres":  pgtest.Database,
	} {
		t.Run(name, func(t *testing.T) {
			location := locate(t)
			_, err := open.Store(t.Context(), location, open.Options{MustExist: true})
			require.ErrorContains(t, err, "there is none")

			for _, options := range []open.Options{{Partitions: 3}, {MustExist: true}} {
				s, err := open.Store(t.Context(), location, options)
				require.NoError(t, err)
				require.Equal(t, 3, s.Info().Partitions)
				require.NoError(t, s.Close())
			}
		})
	}
}

func TestOtherURLIsNotTakenForADirectory(t *testing.T) {
	_, err := open.Store(t.Context(), "mysql://ann:hunter2@localhost/db", open.Options{})

	require.EqualError(t, err, `open the store: a location is a directory or a postgres:// URL, not one with the scheme "mysql"`)
}
