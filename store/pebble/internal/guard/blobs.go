package guard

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

const blobSuffix = ".blob"

// CheckBlobs checks that each blob file of db exists and has its recorded size. Pebble does that only for tables.
func (f *FS) CheckBlobs(db *pebble.DB) error {
	for file := range db.DebugCurrentVersion().BlobFiles.All() {
		name := f.PathJoin(f.dir, file.Physical.FileNum.String()+blobSuffix)
		info, err := f.Stat(name)
		if err != nil {
			return err
		}
		if uint64(info.Size()) != file.Physical.Size {
			return fmt.Errorf("%s has %d bytes, not %d", name, info.Size(), file.Physical.Size)
		}
	}
	return nil
}

// Open fails with [store.ErrDamaged] for a blob file that is missing or has a damaged
// footer. If Pebble found that out itself it would panic, even in the background.
func (f *FS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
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
		err = fmt.Errorf("%w: %s: %s", store.ErrDamaged, f.PathBase(name), err.Error()) // not wrapped, so that Pebble does not recognise it
	}
	return nil, err
}

func checkFooter(file vfs.File) error {
	readable, err := sstable.NewSimpleReadable(file)
	if err == nil {
		_, err = blob.NewFileReader(context.Background(), readable, blob.FileReaderOptions{}) // it needs no closing apart from the file
	}
	return err
}
