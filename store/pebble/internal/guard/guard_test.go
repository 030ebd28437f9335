package guard

import (
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/failure"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

const wal, manifest = "/000001.log", "/MANIFEST-000002"

// guarded returns a guard on the root of a disk. It shows each operation to hook first, unless that is nil.
func guarded(t *testing.T, disk vfs.FS, hook errorfs.InjectorFunc) *FS {
	t.Helper()
	if hook != nil {
		disk = errorfs.Wrap(disk, hook)
	}
	f := New(disk, "/", "/backup.", new(failure.Latch))
	t.Cleanup(f.Stop)
	return f
}

// write makes a synced file.
func write(t *testing.T, files vfs.FS, path, content string) {
	t.Helper()
	file, err := files.Create(path, vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	_, err = file.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, file.Sync())
	require.NoError(t, file.Close())
}

func read(t *testing.T, disk vfs.FS, path string) string {
	t.Helper()
	content, err := fileutil.Read(disk, path)
	require.NoError(t, err)
	return string(content)
}

func checkReceipts(t *testing.T, disk vfs.FS) error {
	t.Helper()
	return guarded(t, disk, nil).CheckReceipts(slog.New(slog.DiscardHandler))
}

func failWritesTo(part string) errorfs.InjectorFunc {
	return func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileWrite && strings.Contains(op.Path, part) {
			return syscall.ENOSPC
		}
		return nil
	}
}

func TestFailedWriteSetsTheLatchAndFreezesTheDisk(t *testing.T) {
	disk := vfs.NewMem()
	f := guarded(t, disk, failWritesTo("failing"))
	write(t, f, "/old", "data")

	write(t, f, "/failing", "data")

	require.ErrorIs(t, f.failure.Err(), syscall.ENOSPC)
	before := disk.String()
	write(t, f, "/new", "data")
	require.NoError(t, f.Rename("/old", "/renamed"))
	require.NoError(t, f.Remove("/old"))
	require.Equal(t, before, disk.String())
}

func TestFailedWriteToACheckpointOnlyReturnsItsError(t *testing.T) {
	f := guarded(t, vfs.NewMem(), failWritesTo("backup"))
	file, err := f.Create("/backup.1", vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	defer file.Close()

	_, err = file.Write([]byte("data"))

	require.ErrorIs(t, err, syscall.ENOSPC)
	require.NoError(t, f.failure.Err())
}

func TestWALIsPaddedWithZeros(t *testing.T) {
	disk := vfs.NewMem()

	write(t, guarded(t, disk, nil), wal, "data")

	require.Equal(t, "data"+string(zeros[:]), read(t, disk, wal))
}

func TestMissingOrDamagedBlobFileIsDamage(t *testing.T) {
	f := guarded(t, vfs.NewMem(), nil)
	write(t, f, "/000001.blob", strings.Repeat("no footer", 100))

	for _, path := range []string{"/000001.blob", "/000002.blob"} {
		_, err := f.Open(path)
		require.ErrorIs(t, err, store.ErrDamaged, path)
	}
}

func TestReceiptsTellDamageFromATornEnd(t *testing.T) {
	for _, path := range []string{wal, manifest} {
		disk := vfs.NewMem()
		f := guarded(t, disk, nil)
		write(t, f, path, "synced")
		f.SaveReceipts()

		for content, want := range map[string]error{"synced": nil, "synced, and torn": nil, "sync": store.ErrDamaged, "sinced": store.ErrDamaged} {
			write(t, disk, path, content)
			require.ErrorIs(t, checkReceipts(t, disk), want, "%s holds %q", path, content)
		}
	}
}

func TestReceiptForAWALIsSavedWithoutAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := vfs.NewCrashableMem()
		write(t, guarded(t, disk, nil), wal, "data")

		time.Sleep(saveDelay)
		synctest.Wait()

		crashed := disk.CrashClone(vfs.CrashCloneCfg{})
		require.NoError(t, crashed.Remove(wal))
		require.ErrorContains(t, checkReceipts(t, crashed), ".log is missing")
	})
}

func TestWALIsRemovedOnlyOnceItsReceiptIsGone(t *testing.T) {
	disk := vfs.NewCrashableMem()
	earlier := guarded(t, disk, nil)
	write(t, earlier, wal, "data")
	earlier.SaveReceipts()
	var atRemoval string
	f := guarded(t, disk, func(op errorfs.Op) error {
		if op.Kind == errorfs.OpRemove {
			atRemoval = read(t, disk.CrashClone(vfs.CrashCloneCfg{}), "/"+receiptsFile)
		}
		return nil
	})
	require.NoError(t, f.CheckReceipts(slog.New(slog.DiscardHandler)))
	require.NotEmpty(t, f.receipts.byName)

	require.NoError(t, f.Remove(wal))

	require.Equal(t, "{}", atRemoval)
}
