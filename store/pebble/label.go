package pebble

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

// The label gives a store's format, id and partition count. It is a plain file, so that a store
// can be refused without opening the database, which would change it. The database has a copy.
const labelFile, labelKey = "troupe.json", "l"

type label struct {
	Format     int    `json:"format"`
	ID         string `json:"id"`
	Partitions int    `json:"partitions"`
}

func (s *Store) label() []byte {
	encoded, _ := json.Marshal(label{store.Format, s.info.ID, s.info.Partitions}) // numbers and text always encode
	return encoded
}

func (s *Store) writeLabel() error {
	return fileutil.Replace(s.files, s.path(labelFile), append(s.label(), '\n'))
}

// writeLabelCopy is the last step of creating or migrating a store. It first syncs the
// store's directory and all its parents, since whoever made them may not have.
func (s *Store) writeLabelCopy() error {
	for dir, below := s.dir, ""; dir != below; dir, below = s.files.PathDir(dir), dir {
		// A directory that we may not read, or that cannot be synced, was not made for this store.
		err := fileutil.SyncDir(s.files, dir)
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EROFS) {
			return err
		}
	}
	return s.db.Set([]byte(labelKey), s.label(), pebble.Sync)
}

func readLabel(files vfs.FS, dir string, partitions int) (_ store.Info, format int, _ error) {
	content, err := fileutil.Read(files, files.PathJoin(dir, labelFile))
	if err != nil {
		return store.Info{}, 0, fmt.Errorf("it is unreadable: %w", err)
	}
	var found label
	content = bytes.TrimPrefix(content, []byte("\ufeff")) // an editor may have added a byte order mark
	err = json.Unmarshal(content, &found)
	if err != nil && found.Format <= store.Format { // a newer format may have another shape
		return store.Info{}, 0, fmt.Errorf("its %s is unreadable: %w", labelFile, err)
	}
	info := store.Info{ID: found.ID, Partitions: found.Partitions}
	return info, found.Format, info.Check(found.Format, partitions)
}

var errWrongLabel = errors.New("its " + labelFile + " is damaged, or belongs to another store")

// checkLabel compares the label with its copy in the database. The id seeds the journal's
// hashes, so under a wrong one every aggregate would look new. The copy is not current
// if a crash interrupted the store's creation, or if the store is yet to be migrated.
func (s *Store) checkLabel() (current bool, err error) {
	err = s.iterate(func(iter *pebble.Iterator) error {
		if !iter.SeekPrefixGE([]byte(labelKey)) {
			if iter.Error() == nil && iter.First() {
				return fmt.Errorf("%w: it lacks the copy of its %s", store.ErrDamaged, labelFile)
			}
			return iter.Error()
		}
		var copied label
		if json.Unmarshal(iter.Value(), &copied) != nil || copied.ID != s.info.ID || copied.Partitions != s.info.Partitions {
			return fmt.Errorf("%w: the data was stored under %.200s", errWrongLabel, iter.Value())
		}
		current = copied.Format == store.Format
		return s.info.Check(copied.Format, 0)
	})
	return current, err
}
