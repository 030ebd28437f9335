package pebble

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

// onDisk makes a store in a real directory, with records in a table and in the log.
func onDisk(t *testing.T) (s *Store, dir string) {
	t.Helper()
	dir = t.TempDir()
	s, err := Open(dir, Options{Partitions: ledgerPartitions, Logger: quiet})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	var l ledger
	require.NoError(t, l.write(t, s, 100))
	require.NoError(t, s.db.Flush())
	require.NoError(t, l.write(t, s, 100))
	// The last snapshot and receipt would otherwise change the files at a later moment.
	require.NoError(t, s.db.LogData(nil, pebble.Sync))
	s.guard.SaveReceipts()
	return s, dir
}

// contents returns all that is in a directory, by path.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		// Closing any descriptor of the lock file would give up this process's lock.
		if err == nil && !entry.IsDir() && entry.Name() != "LOCK" {
			data, err = os.ReadFile(path)
		}
		found[path] = string(data)
		return err
	}))
	return found
}

func TestNewStoreRecordsItsFormat(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir, Options{Logger: quiet})
	require.NoError(t, err)
	require.NoError(t, s.Close())

	require.JSONEq(t, `{"format":2,"partitions":64,"id":"`+s.Info().ID+`"}`, contents(t, dir)[filepath.Join(dir, labelFile)])
}

func TestLabelCanBeMendedFromTheError(t *testing.T) {
	s, dir := onDisk(t)
	require.NoError(t, s.Close())
	path := filepath.Join(dir, labelFile)
	require.NoError(t, os.WriteFile(path, []byte(`{"format":1,"id":"X","partitions":1}`), 0o600))
	_, err := Open(dir, Options{Logger: quiet})
	require.ErrorIs(t, err, errWrongLabel)
	_, quoted, _ := strings.Cut(err.Error(), "stored under ")

	require.NoError(t, os.WriteFile(path, []byte("\ufeff"+quoted+"\r\n\r\n"), 0o600))

	fixed, err := Open(dir, Options{Logger: quiet})
	require.NoError(t, err)
	require.Equal(t, s.Info(), fixed.Info())
	require.NoError(t, fixed.Close())
}

func TestStoreIsPrivateAndSoIsItsRestoredCopy(t *testing.T) {
	parent := t.TempDir()
	s, err := Open(filepath.Join(parent, "made", "here"), Options{Partitions: ledgerPartitions, Logger: quiet})
	require.NoError(t, err)
	require.NoError(t, new(ledger).write(t, s, 1000))
	require.NoError(t, Restore(bytes.NewReader(backUp(t, s)), filepath.Join(parent, "restored", "here")))
	require.NoError(t, s.Close())

	for path := range contents(t, parent) {
		info, err := os.Stat(path)
		require.NoError(t, err)
		if path != parent && info.Name() != "LOCK" { // which is empty
			require.Zero(t, info.Mode().Perm()&0o077, path)
		}
	}
}

func TestStoreIsNotMadeAmongOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"lost+found", ".gitkeep", "notes.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	before := contents(t, dir)

	_, err := Open(dir, Options{Logger: quiet})

	require.ErrorContains(t, err, `not empty: it holds "notes.txt"`)
	require.Equal(t, before, contents(t, dir))
	require.NoError(t, os.Remove(filepath.Join(dir, "notes.txt")))
	s, err := Open(dir, Options{Logger: quiet})
	require.NoError(t, err)
	require.NoError(t, s.Close())
}

func TestStoredDataNeedsNoExperimentalOption(t *testing.T) {
	s, dir := onDisk(t)
	require.NoError(t, s.Close())

	db, err := pebble.Open(filepath.Join(dir, dbDir), &pebble.Options{ReadOnly: true, Logger: dbLogger{s}})

	require.NoError(t, err)
	defer db.Close()
	require.Equal(t, pebble.FormatValueSeparation, db.FormatMajorVersion())
	require.NotZero(t, db.Metrics().BlobFiles.LiveCount)
	recovered, err := journal.Recover(db, s.info, &s.failure) // which reads every record
	require.NoError(t, err)
	require.EqualValues(t, 2*recordsPerAppend, recovered.Heads()[0].Position)
}

func TestUnfitStoreIsRefusedAndLeftUntouched(t *testing.T) {
	with := func(pattern string, change func(path string) error) func(string) error {
		return func(dir string) error {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			return change(paths[len(paths)-1])
		}
	}
	overwrite := func(pattern, text string) func(string) error {
		return with(pattern, func(path string) error { return os.WriteFile(path, []byte(text), 0o600) })
	}
	flipByte := func(path string) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		data[20] ^= 0xff
		return os.WriteFile(path, data, 0o600)
	}
	for name, unfit := range map[string]struct {
		corrupt    func(dir string) error
		partitions int
		want       string
	}{
		"newer format":     {corrupt: overwrite(labelFile, `{"format":3,"id":{}}`), want: "it has format 3, and this build reads up to 2"},
		"garbled label":    {corrupt: overwrite(labelFile, `{"form`), want: "its troupe.json is unreadable"},
		"empty label":      {corrupt: overwrite(labelFile, `{}`), want: "its label is unreadable"},
		"missing label":    {corrupt: with(labelFile, os.Remove), want: "its troupe.json is missing"},
		"another's label":  {corrupt: overwrite(labelFile, `{"format":1,"id":"X","partitions":2}`), want: "belongs to another store"},
		"missing data":     {corrupt: with(dbDir, os.RemoveAll), want: "it is unreadable"},
		"missing table":    {corrupt: with("pebble/*.sst", os.Remove), want: "it is unreadable"},
		"damaged table":    {corrupt: with("pebble/*.sst", flipByte), want: "it is unreadable"},
		"damaged manifest": {corrupt: overwrite("pebble/MANIFEST-*", "nonsense"), want: "it is unreadable"},
		"missing manifest": {corrupt: with("pebble/marker.manifest.*", os.Remove), want: "it is unreadable"},
		"other partitions": {corrupt: func(string) error { return nil }, partitions: 8, want: "it has 2 partitions, not 8"},
	} {
		t.Run(name, func(t *testing.T) {
			s, dir := onDisk(t)
			require.NoError(t, s.Close())
			require.NoError(t, unfit.corrupt(dir))
			before := contents(t, dir)

			// The second try shows that the first has let go of the lock.
			for range 2 {
				_, err := Open(dir, Options{Partitions: unfit.partitions, Logger: quiet})
				require.ErrorContains(t, err, unfit.want)
				require.ErrorContains(t, err, dir)
			}
			require.Equal(t, before, contents(t, dir))
		})
	}
}

func TestStoreInUseByThisProcessIsRefusedUnderAnyPath(t *testing.T) {
	s, dir := onDisk(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	t.Chdir(dir)
	before := contents(t, dir)

	for _, path := range []string{dir, link, "."} {
		_, err := Open(path, Options{Logger: quiet})
		require.ErrorContains(t, err, "it is locked", path)
	}

	require.Equal(t, before, contents(t, dir))
	require.NoError(t, store.SwapOne(t.Context(), s, store.Swap{Cells: []store.Cell{{Key: "still", Value: []byte("usable")}}}))
}

func TestStoreInUseByAnotherProcessIsRefused(t *testing.T) {
	const variable = "TROUPE_TEST_LOCKED_STORE"
	if dir := os.Getenv(variable); dir != "" {
		_, err := Open(dir, Options{Logger: quiet})
		require.ErrorContains(t, err, "it is locked")
		return
	}
	_, dir := onDisk(t)
	before := contents(t, dir)

	other := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	other.Env = append(os.Environ(), variable+"="+dir, "GORACE=atexit_sleep_ms=0")
	output, err := other.CombinedOutput()

	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	require.Equal(t, before, contents(t, dir))
}
