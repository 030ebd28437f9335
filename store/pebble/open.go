package pebble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/semaphore"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
	"github.com/troupe/troupe/store/pebble/internal/guard"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

// Options configure [Open]. The zero value suits most uses.
type Options struct {
	// Partitions is the number of partitions for a new store. If it is set, an existing store must match it.
	Partitions int
	// Logger is [slog.Default] if nil.
	Logger *slog.Logger
	// FS replaces the file system, so that troupe's own tests can drop or hold back
	// writes. Its type is Pebble's, and may change with any release.
	FS vfs.FS
}

// dbDir is Pebble's own directory, beside the label.
const dbDir = "pebble"

// Open opens the store in dir. If dir is absent or empty, it makes one there, which
// only the process's user can read. It refuses a store that is in use, damaged or
// of a newer format, and leaves it as it is. It migrates one of an older format,
// which older builds then refuse. The caller closes the store.
func Open(dir string, options Options) (*Store, error) {
	if dir == "" {
		return nil, errors.New("open the store: no directory is named")
	}
	s := &Store{logger: cmp.Or(options.Logger, slog.Default()), files: cmp.Or(options.FS, fileutil.Local), dir: dir}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.purging, s.checkpointed = semaphore.NewWeighted(1), semaphore.NewWeighted(1)
	s.failure.OnFail = s.onFailure
	s.guard = guard.New(s.files, s.path(dbDir), s.path(checkpointPrefix), &s.failure)
	s.purger.Files, s.purger.Failure = s.guard, &s.failure
	if err := s.open(options.Partitions); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	s.endCheckpoints() // left by backups that a crash interrupted
	return s, nil
}

func (s *Store) path(name string) string { return s.files.PathJoin(s.dir, name) }

func (s *Store) open(partitions int) (err error) {
	s.closing.Lock() // so that the Close after a failure waits for this
	defer s.closing.Unlock()
	var format int
	start := func() error { return s.openExisting(format) }
	if s.info, format, err = readLabel(s.files, s.dir, partitions); errors.Is(err, fs.ErrNotExist) {
		start = s.create
		s.info, err = store.NewInfo(partitions)
	}
	if err == nil {
		err = s.catchPanic(start)
	}
	if err = cmp.Or(s.failure.Err(), err); err != nil {
		_ = s.closeDB() // the first error is the one to report
	}
	return err
}

// openExisting checks the database read-only first, because opening it for writing deletes
// the files that Pebble thinks obsolete. It holds the directory's lock through both, so
// that nothing changes in between. After a crash, both replay the write-ahead log.
func (s *Store) openExisting(format int) (err error) {
	path, options := s.path(dbDir), s.dbOptions()
	if s.lock, err = pebble.LockDirectory(path, options.FS); err != nil {
		return openError(err)
	}
	if err := s.guard.CheckReceipts(s.logger); err != nil {
		return openError(err)
	}
	options.Lock, options.ErrorIfNotExists, options.ReadOnly = s.lock, true, true
	if s.db, err = pebble.Open(path, options); err != nil {
		return openError(err)
	}
	copyIsCurrent, err := s.checkAndRecover()
	err = cmp.Or(err, s.db.Close(), s.failure.Err())
	if err == nil && format < store.Format {
		err = s.writeLabel() // the whole migration, since the data of format 1 is valid in format 2
	}
	if s.db, options.ReadOnly = nil, false; err == nil {
		s.db, err = pebble.Open(path, options)
	}
	if err == nil && !copyIsCurrent {
		return s.writeLabelCopy()
	}
	return openError(err)
}

// checkAndRecover checks the database, recovers the journal, and reports whether the label's copy is current.
func (s *Store) checkAndRecover() (copyIsCurrent bool, err error) {
	if err := s.guard.CheckBlobs(s.db); err != nil {
		return false, err
	}
	// Pebble reads the tables' properties in the background just after it opens. Read them now, so that damage
	// fails Open and not the running store.
	if _, err := s.db.SSTables(pebble.WithProperties()); err != nil {
		return false, err
	}
	if copyIsCurrent, err = s.checkLabel(); err == nil {
		s.journal, err = journal.Recover(s.db, s.info, &s.failure)
	}
	return copyIsCurrent, err
}

// create writes the label only once Pebble's files exist, so that it can start over after a crash.
func (s *Store) create() error {
	names, err := s.files.List(s.dir)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case slices.Contains(names, stagingDir):
		return errors.New("it holds an unfinished restore; empty the directory, and restore again")
	}
	// These may be left from an earlier attempt, or from a store that has lost its label.
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == dbDir || name == labelFile+fileutil.TempSuffix || strings.HasPrefix(name, checkpointPrefix)
	})
	if err := checkEmpty(names); err != nil {
		return fmt.Errorf("there is none, and %w", err)
	}
	options := s.dbOptions()
	options.ErrorIfNotPristine = true
	if s.db, err = pebble.Open(s.path(dbDir), options); err != nil {
		return openError(err)
	}
	s.journal, err = journal.Recover(s.db, s.info, &s.failure)
	if err := cmp.Or(s.failure.Err(), err); err != nil {
		return err
	}
	if err := s.writeLabel(); err != nil {
		return err
	}
	return s.writeLabelCopy()
}

// checkEmpty ignores a new volume's lost+found, and hidden files such as .gitkeep.
func checkEmpty(names []string) error {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if name != "lost+found" && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("the directory is not empty: it holds %q", name)
		}
	}
	return nil
}

// openError words an error as the reason why a store cannot be opened.
func openError(err error) error {
	switch {
	case err == nil || errors.Is(err, fileutil.ErrLocked) || errors.Is(err, errWrongLabel):
		return err
	case errors.Is(err, pebble.ErrDBNotPristine):
		return fmt.Errorf("it holds data, but its %s is missing", labelFile)
	default:
		return fmt.Errorf("it is unreadable: %w", err)
	}
}
