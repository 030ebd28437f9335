package purge

import (
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

// If this fails after an upgrade of Pebble, a purge still works, but with a flush for each table.
func TestPebbleHasItsCountOfEditsWhereItIsExpected(t *testing.T) {
	db, err := pebble.Open("", &pebble.Options{FS: vfs.NewMem()})
	require.NoError(t, err)
	defer db.Close()
	require.NotNil(t, editCount(db))
}
