package pebble

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store"
)

// labelFile says what a store is. It is a plain file, so that a store can be refused
// without opening, and so changing, it.
const labelFile = "troupe.json"

type label struct {
	Format     int    `json:"format"`
	ID         string `json:"id"`
	Partitions int    `json:"partitions"`
}

func (s *Store) label() []byte {
	encoded, _ := json.Marshal(label{store.Format, s.info.ID, s.info.Partitions}) // it has only numbers and text
	return encoded
}

func (s *Store) writeLabel() error {
	return replaceFile(s.files, s.files.PathJoin(s.dir, labelFile), append(s.label(), '\n'))
}

func readLabel(files vfs.FS, dir string, partitions int) (_ store.Info, format int, _ error) {
	content, err := readFile(files, files.PathJoin(dir, labelFile))
	if err != nil {
		return store.Info{}, 0, fmt.Errorf("it is unreadable: %w", err)
	}
	var found label
	content = bytes.TrimPrefix(content, []byte("\ufeff")) // an editor may have mended it
	err = json.Unmarshal(content, &found)
	if err != nil && found.Format <= store.Format { // a newer format may have another shape
		return store.Info{}, 0, fmt.Errorf("its %s is unreadable: %w", labelFile, err)
	}
	info := store.Info{ID: found.ID, Partitions: found.Partitions}
	return info, found.Format, info.Check(found.Format, partitions)
}

var errWrongLabel = errors.New("its " + labelFile + " is damaged, or belongs to another store")

// checkLabel compares the label with its copy among the data. The id seeds the index's
// hashes, so under a wrong one every aggregate would seem to be new. A store has no
// copy only if its making was cut short, and one of an older format until it is migrated.
func (s *Store) checkLabel() (current bool, err error) {
	err = s.read(func(r *reader) error {
		value, found := r.get([]byte{labelSpace})
		if !found {
			if r.found(r.index.First()) {
				return fmt.Errorf("%w: it lacks the copy of its %s", store.ErrDamaged, labelFile)
			}
			return nil
		}
		var kept label
		if json.Unmarshal(value.Data, &kept) != nil || kept.ID != s.info.ID || kept.Partitions != s.info.Partitions {
			return fmt.Errorf("%w: the data was stored under %.200s", errWrongLabel, value.Data)
		}
		current = kept.Format == store.Format
		return s.info.Check(kept.Format, 0)
	})
	return current, err
}
