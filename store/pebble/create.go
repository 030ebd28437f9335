package pebble

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store/pebble/internal/journal"
)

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
	s.journal, err = journal.Recover(s.db, s.info, &s.failure)
	if err := cmp.Or(s.failure.Err(), err); err != nil {
		return err
	}
	if err := s.writeLabel(); err != nil {
		return err
	}
	return s.finishMaking()
}

// finishMaking syncs the way to the store, since whoever made those directories
// may not have, and then stores the label's copy.
func (s *Store) finishMaking() error {
	for dir, below := s.dir, ""; dir != below; dir, below = s.files.PathDir(dir), dir {
		// What the process may not read, or the system cannot sync, is not new.
		err := syncDir(s.files, dir)
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return s.db.Set([]byte(labelKey), s.label(), pebble.Sync)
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
