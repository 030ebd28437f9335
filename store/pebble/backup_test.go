package pebble

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
)

func backUp(tb testing.TB, s *Store) []byte {
	tb.Helper()
	var archive bytes.Buffer
	require.NoError(tb, s.Backup(tb.Context(), &archive))
	return archive.Bytes()
}

// restored returns a disk with the store of an archive.
func restored(t *testing.T, archive []byte) *disk {
	t.Helper()
	dir, d := filepath.Join(t.TempDir(), "new", "store"), newDisk()
	require.NoError(t, Restore(bytes.NewReader(archive), dir))
	_, err := vfs.Clone(vfs.Default, d, dir, "/data/store")
	require.NoError(t, err)
	return d
}

func TestBackupUnderLoadHoldsAllThatWasAcknowledged(t *testing.T) {
	s := newDisk().open(t, ledgerPartitions, tinyLimits)
	defer s.Close()
	// Pebble then reuses its logs, so old writes follow the end of the one that is copied.
	for range 40 {
		require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "filler", Value: make([]byte, 1<<20), Revision: store.AnyRevision}}}))
	}
	var l ledger
	archives := map[int][]byte{}
	for range 2 {
		require.NoError(t, l.write(t, s, 10))
		before := len(l.acknowledged)
		var archive bytes.Buffer
		ended := make(chan error, 1)
		go func() { ended <- s.Backup(t.Context(), &archive) }()
		for i := 0; len(ended) == 0 && i < 1000; i++ { // verify reads one page
			require.NoError(t, l.write(t, s, 10))
		}
		require.NoError(t, <-ended)
		archives[before] = archive.Bytes()
	}
	for before, archive := range archives {
		l.verify(t, restored(t, archive), before)
	}
}

func TestBackupHoldsNothingWhoseSyncFailed(t *testing.T) {
	d := newDisk()
	s := d.open(t, ledgerPartitions, tinyLimits)
	defer s.Close()
	syncing, fail := make(chan struct{}, 1), make(chan struct{})
	failOnceBackingUp := sync.OnceFunc(func() { close(fail) })
	d.intercept(func(op errorfs.Op) error {
		if strings.Contains(op.Path, checkpointPrefix) {
			failOnceBackingUp()
		}
		if !isSync(op) || !isWAL(op.Path) {
			return nil
		}
		syncing <- struct{}{}
		<-fail
		return errorfs.ErrInjected
	})
	written := make(chan error)
	go func() { written <- new(ledger).write(t, s, 10) }()
	<-syncing
	require.ErrorIs(t, s.Backup(t.Context(), io.Discard), errorfs.ErrInjected)
	require.Error(t, <-written)
}

func TestBackupHoldsNoWriteThatBeginsWhileTheLogIsCopied(t *testing.T) {
	for name, write := range map[string]func(*Store) error{
		"append": func(s *Store) error { return new(ledger).write(t, s, 10) },
		"swap": func(s *Store) error {
			return store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "late", Value: []byte("1")}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDisk()
			s := d.open(t, ledgerPartitions, tinyLimits)
			defer s.Close()
			written, release := make(chan error), func() {}
			d.intercept(func(op errorfs.Op) error {
				if op.Kind == errorfs.OpCreate && isWAL(op.Path) && strings.Contains(op.Path, checkpointPrefix) {
					var held <-chan struct{}
					held, release = d.holdSync()
					go func() { written <- write(s) }()
					select {
					case <-held: // it is in the log, and not synced
					case <-time.After(100 * time.Millisecond): // it waits for a mutex, which gives no signal
					}
				}
				return nil
			})
			archive := backUp(t, s)
			release()
			require.NoError(t, <-written)

			copied := restored(t, archive).open(t, 0, tinyLimits)
			defer copied.Close()
			found, err := readAll(t, copied)
			require.NoError(t, err)
			require.Empty(t, found.logs[0])
			require.Empty(t, found.cells[0])
		})
	}
}

// Without hard links, Pebble's own checkpoint would copy each table and blob file while writes are paused.
func TestBackupWithoutHardLinksCopiesNoDataFileWhileWritesPause(t *testing.T) {
	ctx, d, ann := t.Context(), newDisk(), newPerson()
	s := d.open(t, 1, tinyLimits)
	defer s.Close()
	require.NoError(t, errors.Join(ann.write(ctx, s, 2000), s.db.Flush()))
	var copied []string
	d.intercept(func(op errorfs.Op) error {
		switch {
		case op.Kind == errorfs.OpLink:
			return errors.ErrUnsupported
		case op.Kind == errorfs.OpCreate && strings.Contains(op.Path, checkpointPrefix):
			copied = append(copied, filepath.Ext(op.Path))
		}
		return nil
	})

	files := restored(t, backUp(t, s))

	require.Contains(t, copied, ".log")
	for _, kind := range []string{".sst", ".blob"} {
		require.NotContains(t, copied, kind)
		require.Contains(t, strings.Join(ann.traces(t, files), " "), kind)
	}
}

func TestFullDiskFailsOnlyTheBackup(t *testing.T) {
	d := newDisk()
	s := d.open(t, ledgerPartitions, tinyLimits)
	defer s.Close()
	var l ledger
	require.NoError(t, l.write(t, s, 10))
	d.intercept(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWrite && strings.Contains(op.Path, checkpointPrefix) {
			return errorfs.ErrInjected
		}
		return nil
	})
	require.ErrorIs(t, s.Backup(t.Context(), io.Discard), errorfs.ErrInjected)
	require.NoError(t, l.write(t, s, 10))
	names, err := d.List("/data/store")
	require.NoError(t, err)
	require.ElementsMatch(t, []string{labelFile, dbDir}, names)
}

func TestStalledBackupHoldsUpNothingButAnother(t *testing.T) {
	d := newDisk()
	s := d.open(t, ledgerPartitions, tinyLimits)
	reader, writer := io.Pipe()
	ended := make(chan error)
	go func() { ended <- s.Backup(t.Context(), writer) }()
	_, err := reader.Read(make([]byte, 1))
	require.NoError(t, err)

	require.ErrorIs(t, s.Backup(t.Context(), io.Discard), ErrBackupRunning)
	require.NoError(t, new(ledger).write(t, s, 10))
	require.NoError(t, s.Close())

	// Its checkpoint is still there, as after a crash.
	require.NoError(t, d.open(t, ledgerPartitions, tinyLimits).Close())
	names, err := d.List("/data/store")
	require.NoError(t, err)
	require.ElementsMatch(t, []string{labelFile, dbDir}, names)
	gone := errors.New("the client has gone")
	reader.CloseWithError(gone)
	require.ErrorIs(t, <-ended, gone)
}

// repack changes an archive's files, and adds entries without content.
func repack(t *testing.T, archive []byte, change func(files map[string][]byte), added ...*tar.Header) []byte {
	t.Helper()
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	require.NoError(t, err)
	files, from := map[string][]byte{}, tar.NewReader(unzipped)
	for header, err := from.Next(); err == nil; header, err = from.Next() {
		files[header.Name], _ = io.ReadAll(from)
	}
	change(files)
	for name, data := range files {
		added = append(added, &tar.Header{Name: name, Size: int64(len(data))})
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	to := tar.NewWriter(zipped)
	for _, header := range added {
		require.NoError(t, to.WriteHeader(header))
		_, err := to.Write(files[header.Name])
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(to.Close(), zipped.Close()))
	return packed.Bytes()
}

func TestRestoreRefusesABadArchiveAndLeavesNothing(t *testing.T) {
	s, _ := onDisk(t)
	whole := backUp(t, s)
	flipped := func(at int) []byte {
		damaged := slices.Clone(whole)
		damaged[at] ^= 0x10
		return damaged
	}
	with := func(header tar.Header) []byte { return repack(t, whole, func(map[string][]byte) {}, &header) }
	without := func(part string) []byte {
		return repack(t, whole, func(files map[string][]byte) {
			maps.DeleteFunc(files, func(name string, _ []byte) bool { return strings.Contains(name, part) })
		})
	}
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"empty":          {nil, "no backup"},
		"text":           {[]byte(`{"title":"Unauthorized"}`), "no backup"},
		"half":           {whole[:len(whole)/2], "cut short"},
		"a byte short":   {whole[:len(whole)-1], "cut short"},
		"flipped bit":    {flipped(len(whole) / 2), "the archive"},
		"wrong checksum": {flipped(len(whole) - 6), "damaged"},
		"parent":         {with(tar.Header{Name: "../outside"}), "no file of a store"},
		"parent within":  {with(tar.Header{Name: "pebble/../../outside"}), "no file of a store"},
		"absolute":       {with(tar.Header{Name: filepath.Join(t.TempDir(), "outside")}), "no file of a store"},
		"link":           {with(tar.Header{Name: "pebble/link", Typeflag: tar.TypeSymlink, Linkname: "../.."}), "no file of a store"},
		"no label":       {without(labelFile), "holds no store"},
		"no table":       {without(".sst"), "holds no store"},
		"only the label": {without(dbDir), "holds no store"},
	} {
		t.Run(name, func(t *testing.T) {
			parent := t.TempDir()
			before := contents(t, parent)
			for _, dir := range []string{parent, filepath.Join(parent, "a", "b")} {
				require.ErrorContains(t, Restore(bytes.NewReader(c.archive), dir), c.want)
				require.Equal(t, before, contents(t, parent))
			}
		})
	}
}

func TestRestoreRefusesADirectoryInUse(t *testing.T) {
	s, dir := onDisk(t)
	archive := backUp(t, s)
	s.guard.SaveReceipts()
	before := contents(t, dir)
	require.ErrorContains(t, Restore(bytes.NewReader(archive), dir), "not empty")
	require.Equal(t, before, contents(t, dir))
}

func TestUnfinishedRestoreIsNotTakenForANewStore(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, stagingDir), 0o750))
	_, err := Open(dir, Options{Logger: quiet})
	require.ErrorContains(t, err, "unfinished restore")
}
