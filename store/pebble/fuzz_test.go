package pebble

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime/metrics"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// FuzzStoredValue replaces one value of a store that has keys of every kind, as
// damage would that has passed the checksums, and then starts on it and reads it all.
func FuzzStoredValue(f *testing.F) {
	s := populated(f, newDisk())
	defer s.Close()
	require.NoError(f, s.db.Set([]byte("f"), []byte{0}, pebble.NoSync)) // the replay offset, so that a start reads every page
	want, err := readAll(f, s)
	require.NoError(f, err)
	var keys, values [][]byte
	require.NoError(f, s.iterate(func(iter *pebble.Iterator) error {
		for ok := iter.First(); ok; ok = iter.Next() {
			keys, values = append(keys, bytes.Clone(iter.Key())), append(values, bytes.Clone(iter.Value()))
		}
		return nil
	}))
	for i, value := range values {
		f.Add(uint(i), value)
		f.Add(uint(i), value[:len(value)/2])
		if keys[i][0] == 'J' { // a record of partition 2^63, which is negative as an int
			f.Add(uint(i), append([]byte("\x26\x00\x00\x00\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), make([]byte, len(value)-14)...))
		}
	}

	f.Fuzz(func(t *testing.T, which uint, value []byte) {
		which %= uint(len(keys))
		require.NoError(t, s.db.Set(keys[which], value, pebble.NoSync))
		defer func() { require.NoError(t, s.db.Set(keys[which], values[which], pebble.NoSync)) }()
		before := allocated()

		var found answers
		_, err := s.checkAndRecover()
		if err == nil {
			found, err = readAll(t, s)
		}

		require.Less(t, allocated()-before, uint64(32<<20+1000*len(value))) // Pebble may be flushing
		switch {
		case bytes.Equal(value, values[which]):
			require.NoError(t, err)
			require.Equal(t, want, found)
		case err != nil && string(keys[which]) != labelKey:
			require.ErrorIs(t, err, store.ErrDamaged)
		}
		for _, log := range found.logs {
			for i := range log {
				require.EqualValues(t, i+1, log[i].Head.Position)
			}
		}
	})
}

// FuzzRestore takes the tar archive within a backup, since the checksum of the gzip around it would stop every change.
func FuzzRestore(f *testing.F) {
	d := newDisk()
	require.NoError(f, populated(f, d).Close())
	s := d.open(f, 0, tinyLimits)
	unzipped, err := gzip.NewReader(bytes.NewReader(backUp(f, s)))
	require.NoError(f, err)
	whole, err := io.ReadAll(unzipped)
	require.NoError(f, err)
	require.NoError(f, s.Close())
	f.Add(whole)
	f.Add(whole[:len(whole)/2])

	f.Fuzz(func(t *testing.T, archive []byte) {
		var zipped bytes.Buffer
		to, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
		_, _ = to.Write(archive)
		require.NoError(t, to.Close())
		parent, before := t.TempDir(), allocated()

		err := Restore(&zipped, filepath.Join(parent, "store"))

		require.Less(t, allocated()-before, uint64(64<<20+100*len(archive)))
		if err != nil {
			require.NotContains(t, err.Error(), "panicked")
			require.NotEqual(t, whole, archive, err)
			left, _ := os.ReadDir(parent)
			require.Empty(t, left)
			return
		}
		s, err := Open(filepath.Join(parent, "store"), Options{Logger: quiet})
		require.NoError(t, err)
		defer s.Close()
		if _, err := readAll(t, s); err != nil {
			require.ErrorIs(t, err, store.ErrDamaged)
		}
	})
}
