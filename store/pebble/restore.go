package pebble

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"

	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

// stagingDir is where a restore unpacks. It is inside the store's directory, since that may
// be a mount point. If a crash leaves it there, [Open] refuses to make a new store.
const stagingDir = "restore.tmp"

var archivedName = regexp.MustCompile(`^(troupe\.json|pebble/\w[\w.-]*)$`)

// Restore creates a store in dir from an archive that [Store.Backup] wrote. The directory must be empty or absent. It
// refuses an archive that is truncated or damaged, or holds anything but a store. After an error, dir is unchanged.
func Restore(archive io.Reader, dir string) error {
	if err := withNewDir(filepath.Clean(dir), func() error { return restore(archive, dir) }); err != nil {
		return fmt.Errorf("restore into %s: %w", dir, err)
	}
	return nil
}

// withNewDir makes dir and its missing parents, calls fill, and removes what it made if that fails.
func withNewDir(dir string, fill func() error) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return fill()
	}
	return withNewDir(parent, func() error {
		if err := os.Mkdir(dir, fileutil.DirMode); err != nil {
			return err
		}
		err := fileutil.SyncDir(fileutil.Local, parent)
		if err == nil {
			err = fill()
		}
		if err != nil {
			_ = os.Remove(dir) // the first error is the one to report
		}
		return err
	})
}

func restore(archive io.Reader, dir string) error {
	names, err := fileutil.Local.List(dir)
	if err := cmp.Or(err, checkEmpty(names)); err != nil {
		return err
	}
	staging := filepath.Join(dir, stagingDir)
	if err := os.Mkdir(staging, fileutil.DirMode); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := unpack(archive, staging); err != nil {
		return err
	}
	if _, _, err := readLabel(fileutil.Local, staging, 0); err != nil { // without a label, Open would make a store
		return fmt.Errorf("the archive holds no store that this build can use: %w", err)
	}
	s, err := Open(staging, Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return fmt.Errorf("the archive holds no store that this build can use: %w", errors.Unwrap(err))
	}
	if err := s.Close(); err != nil {
		return err
	}
	return moveAll(staging, dir, dbDir, labelFile) // the label comes last, as in a new store
}

// moveAll moves the named entries in order, syncing after each. If one fails, it removes those it has moved.
func moveAll(from, to string, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	moved := filepath.Join(to, names[0])
	if err := os.Rename(filepath.Join(from, names[0]), moved); err != nil {
		return err
	}
	err := fileutil.SyncDir(fileutil.Local, to)
	if err == nil {
		err = moveAll(from, to, names[1:]...)
	}
	if err != nil {
		_ = os.RemoveAll(moved) // the first error is the one to report
	}
	return err
}

func unpack(from io.Reader, dir string) error {
	unzipped, err := gzip.NewReader(from)
	if err != nil {
		return fmt.Errorf("this is no backup, which is a gzipped tar archive: %w", err)
	}
	if err := os.Mkdir(filepath.Join(dir, dbDir), fileutil.DirMode); err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); err == nil; {
		var header *tar.Header
		switch header, err = archive.Next(); {
		case err != nil:
		case header.Typeflag != tar.TypeReg || !archivedName.MatchString(header.Name):
			return fmt.Errorf("the archive holds %.200q, which is no file of a store", header.Name)
		default:
			err = writeFile(filepath.Join(dir, filepath.FromSlash(header.Name)), archive)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.CopyN(io.Discard, unzipped, 1<<20) // reading to the end verifies gzip's checksum
	}
	switch _, isDiskError := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, io.EOF):
		return fileutil.SyncDir(fileutil.Local, filepath.Join(dir, dbDir))
	case isDiskError:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the archive is cut short")
	case err == nil:
		return errors.New("the archive is damaged: it goes on after its end")
	default:
		return fmt.Errorf("the archive is damaged: %w", err)
	}
}

func writeFile(path string, from io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileutil.FileMode) //nolint:gosec // the name was checked
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, from); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
