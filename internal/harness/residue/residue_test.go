package residue_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/residue"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble"
)

// The marker repeats itself, so compression leaves no plain copy of it.
var marker = strings.Repeat("ann@example.org,", 8)

func TestFindsWhatCompressionHides(t *testing.T) {
	event := func(size int) []store.Record {
		return []store.Record{{Events: []store.Event{{Name: "noted", Data: []byte(strings.Repeat(" ", size) + marker)}}}}
	}
	var neighbours []store.Cell
	for i := range 5 { // the middle one has the marker, most of which it shares with the others
		neighbours = append(neighbours, store.Cell{Key: fmt.Sprintf("%s%c", marker[:len(marker)-1], ','-2+i), Value: []byte{}})
	}
	for name, c := range map[string]struct {
		records []store.Record
		cells   []store.Cell
		in      string
	}{
		"a small event": {records: event(500), in: ".sst"},
		"a large event": {records: event(5000), in: ".blob"},
		"a key":         {cells: neighbours, in: ".sst"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s, err := pebble.Open(dir, pebble.Options{})
			require.NoError(t, err)
			require.Empty(t, kinds(t, dir))
			_, err = s.Append(t.Context(), []store.Append{{Records: c.records}})
			require.NoError(t, err)
			require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: c.cells}))
			require.Equal(t, []string{".log"}, kinds(t, dir))

			var backup bytes.Buffer
			require.NoError(t, s.Backup(t.Context(), &backup))
			found, err := residue.InBackup(&backup, marker)
			require.NoError(t, err)
			require.Len(t, found, 1)

			require.NoError(t, s.Close())
			require.Contains(t, kinds(t, dir), c.in)
			paths, _ := filepath.Glob(filepath.Join(dir, "pebble", "*"+c.in))
			for _, path := range paths {
				raw, err := os.ReadFile(path)
				require.NoError(t, err)
				require.NotContains(t, string(raw), marker, "a plain search would do")
			}
		})
	}
}

func TestFindsWhatALogHasCutInTwo(t *testing.T) {
	dir := t.TempDir()
	s, err := pebble.Open(dir, pebble.Options{})
	require.NoError(t, err)
	defer s.Close()
	long := strings.Repeat(marker, 300)
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "key", Value: []byte(long)}}}))

	found, err := residue.InDir(dir, long)

	require.NoError(t, err)
	require.Len(t, found, 1)
}

// kinds returns the extensions of the files that hold the marker.
func kinds(t *testing.T, dir string) (extensions []string) {
	t.Helper()
	found, err := residue.InDir(dir, marker)
	require.NoError(t, err)
	for _, path := range found {
		extensions = append(extensions, filepath.Ext(path))
	}
	return extensions
}
