package pebble

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store"
)

// Options tune [Open]. The zero value is right for most.
type Options struct {
	// Partitions is the count for a new store. If set, an existing store must have it.
	Partitions int
	// Logger is [slog.Default] if nil.
	Logger *slog.Logger
	// FS replaces the file system, so that tests can drop or hold back writes.
	FS vfs.FS
}

// engineDir is Pebble's own directory, beside the label.
const engineDir = "pebble"

// Open opens the store in dir. If dir is absent or empty, it makes one there, which
// only the process's user can read. It refuses a store that is in use, damaged or
// of a newer format, and leaves it as it is. The caller closes the store.
func Open(dir string, options Options) (*Store, error) {
	s := &Store{limits: defaultLimits, logger: cmp.Or(options.Logger, slog.Default()), files: cmp.Or(options.FS, local), dir: dir}
	s.receipts = &receipts{store: s, byName: map[string]receipt{}}
	if err := s.open(options.Partitions); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	s.sweepScratch()
	return s, nil
}

func (s *Store) open(partitions int) (err error) {
	s.life.Lock() // a breakdown waits to close what is still being opened
	defer s.life.Unlock()
	start := s.resume
	if s.info, err = readLabel(s.files, s.dir, partitions); errors.Is(err, fs.ErrNotExist) {
		start = s.create
		s.info, err = store.NewInfo(partitions)
	}
	if err == nil {
		err = s.contain(start)
	}
	if err = cmp.Or(s.fault(), err); err != nil {
		_ = s.closeEngine() // the first error says more
	}
	return err
}

func (s *Store) enginePath(name string) string { return s.files.PathJoin(s.dir, engineDir, name) }

// create writes the label once Pebble's files are there, so it can start over after a crash.
func (s *Store) create() (err error) {
	names, err := s.files.List(s.dir)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case slices.Contains(names, stagingDir):
		return errors.New("it holds an unfinished restore; empty the directory, and restore again")
	}
	if err := checkEmpty(slices.DeleteFunc(names, isLeftOver)); err != nil {
		return fmt.Errorf("there is none, and %w", err)
	}
	options := s.engineOptions()
	options.ErrorIfNotPristine = true
	if s.db, err = pebble.Open(s.enginePath(""), options); err != nil {
		return explainOpen(err)
	}
	if err := cmp.Or(s.fault(), s.read(s.rebuild)); err != nil {
		return err
	}
	if err := replaceFile(s.files, s.files.PathJoin(s.dir, labelFile), append(s.label(), '\n')); err != nil {
		return err
	}
	return s.copyLabel()
}

// isLeftOver reports whether a name may be from an earlier attempt to make a store, or from one that lost its label.
func isLeftOver(name string) bool {
	return name == engineDir || name == labelFile+unfinishedSuffix || strings.HasPrefix(name, scratchPrefix)
}

// checkEmpty overlooks what a new volume has, and hidden files such as .gitkeep.
func checkEmpty(names []string) error {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if name != "lost+found" && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("the directory is not empty: it holds %q", name)
		}
	}
	return nil
}

// resume examines an existing store before it opens it for writing, which deletes the
// files that Pebble takes for obsolete. One lock spans both, so that what was read
// still holds. Only a crash leaves a log, which is then replayed for each.
func (s *Store) resume() (err error) {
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
	err = cmp.Or(err, s.db.Close(), s.fault())
	if s.db, options.ReadOnly = nil, false; err == nil {
		s.db, err = pebble.Open(path, options)
	}
	if err == nil && !labelled {
		return s.copyLabel()
	}
	return explainOpen(err)
}

func (s *Store) examine() (labelled bool, err error) {
	if err := s.checkBlobs(); err != nil {
		return false, err
	}
	if labelled, err = s.checkLabel(); err != nil {
		return false, err
	}
	return labelled, s.read(s.rebuild)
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
