package pebble

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/blob"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/troupe/troupe/store"
)

// Pebble panics, in the background too, when it finds that a blob file is missing
// or has a damaged footer. So the store finds that out first.

const blobSuffix = ".blob"

// checkBlobs does at the start for blob files what Pebble does only for tables.
func (s *Store) checkBlobs() error {
	for file := range s.db.DebugCurrentVersion().BlobFiles.All() {
		name := s.enginePath(file.Physical.FileNum.String() + blobSuffix)
		info, err := s.files.Stat(name)
		if err != nil {
			return err
		}
		if uint64(info.Size()) != file.Physical.Size {
			return fmt.Errorf("%s has %d bytes, not %d", name, info.Size(), file.Physical.Size)
		}
	}
	return nil
}

func (f failStop) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := f.FS.Open(name, options...)
	if !strings.HasSuffix(name, blobSuffix) {
		return file, err
	}
	if err == nil {
		if err = checkFooter(file); err == nil {
			return file, nil
		}
		_ = file.Close() // it was only read
	}
	if errors.Is(err, fs.ErrNotExist) || pebble.IsCorruptionError(err) {
		err = fmt.Errorf("%w: %s: %s", store.ErrDamaged, f.PathBase(name), err.Error()) // as text, which Pebble does not recognise
	}
	return nil, err
}

func checkFooter(file vfs.File) error {
	readable, err := sstable.NewSimpleReadable(file)
	if err == nil {
		_, err = blob.NewFileReader(context.Background(), readable, blob.FileReaderOptions{}) // it holds nothing but the file
	}
	return err
}
