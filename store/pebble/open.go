package pebble

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/journal"
)

// Options tune [Open]. The zero value is right for most.
type Options struct {
	// Partitions is the count for a new store. If set, an existing store must have it.
	Partitions int
	// Logger is [slog.Default] if nil.
	Logger *slog.Logger
	// FS replaces the file system, so that troupe's own tests can drop or hold back
	// writes. Its type is Pebble's, and may change with any release.
	FS vfs.FS
}

// engineDir is Pebble's own directory, beside the label.
const engineDir = "pebble"

// Open opens the store in dir. If dir is absent or empty, it makes one there, which
// only the process's user can read. It refuses a store that is in use, damaged or
// of a newer format, and leaves it as it is. It migrates one of an older format,
// which older builds then refuse. The caller closes the store.
func Open(dir string, options Options) (*Store, error) {
	if dir == "" {
		return nil, errors.New("open the store: no directory is named")
	}
	s := &Store{logger: cmp.Or(options.Logger, slog.Default()), files: cmp.Or(options.FS, local), dir: dir}
	s.failure.OnFail = s.onFailure
	s.receipts = &receipts{store: s, byName: map[string]receipt{}}
	if err := s.open(options.Partitions); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	s.sweepScratch()
	return s, nil
}

func (s *Store) open(partitions int) (err error) {
	s.closing.Lock() // a breakdown waits to close what is still being opened
	defer s.closing.Unlock()
	var format int
	start := func() error { return s.resume(format) }
	if s.info, format, err = readLabel(s.files, s.dir, partitions); errors.Is(err, fs.ErrNotExist) {
		start = s.create
		s.info, err = store.NewInfo(partitions)
	}
	if err == nil {
		err = s.catchPanic(start)
	}
	if err = cmp.Or(s.failure.Err(), err); err != nil {
		_ = s.closeDB() // the first error says more
	}
	return err
}

func (s *Store) enginePath(name string) string { return s.files.PathJoin(s.dir, engineDir, name) }

// resume examines an existing store before it opens it for writing, which deletes the
// files that Pebble takes for obsolete. One lock spans both, so that what was read
// still holds. Only a crash leaves a log, which is then replayed for each.
func (s *Store) resume(format int) (err error) {
	path, options := s.enginePath(""), s.engineOptions()
	if s.lock, err = pebble.LockDirectory(path, options.FS); err != nil {
		return explainOpen(err)
	}
	if err := s.receipts.check(); err != nil {
		return explainOpen(err)
	}
	options.Lock, options.ErrorIfNotExists, options.ReadOnly = s.lock, true, true
	if s.db, err = pebble.Open(path, options); err != nil {
		return explainOpen(err)
	}
	labelled, err := s.examine()
	err = cmp.Or(err, s.db.Close(), s.failure.Err())
	if err == nil && format < store.Format {
		// The data of format 1 is valid in format 2, so this is the whole migration.
		err = s.writeLabel()
	}
	if s.db, options.ReadOnly = nil, false; err == nil {
		s.db, err = pebble.Open(path, options)
	}
	if err == nil && !labelled {
		return s.finishMaking()
	}
	return explainOpen(err)
}

func (s *Store) examine() (labelled bool, err error) {
	if err := s.checkBlobs(); err != nil {
		return false, err
	}
	// Pebble reads these in the background just after the start, and would fail the store then.
	if _, err := s.db.SSTables(pebble.WithProperties()); err != nil {
		return false, err
	}
	if labelled, err = s.checkLabel(); err != nil {
		return false, err
	}
	s.journal, err = journal.Recover(s.db, s.info, &s.failure)
	return labelled, err
}

func explainOpen(err error) error {
	switch {
	case err == nil || errors.Is(err, errLocked) || errors.Is(err, errWrongLabel):
		return err
	case errors.Is(err, pebble.ErrDBNotPristine):
		return fmt.Errorf("it holds data, but its %s is missing", labelFile)
	default:
		return fmt.Errorf("it is unreadable: %w", err)
	}
}
