// Package residue searches the files of a Pebble store for a text that should be gone.
//
// It reads what is physically there, and asks no database: so it also finds shadowed values,
// the keys of deletions, obsolete and half-written files, and the stale ends of reused logs.
package residue

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// InDir returns the paths of the files under dir that hold the marker.
func InDir(dir, marker string) ([]string, error) { return InFS(vfs.Default, dir, marker) }

// InFS is [InDir] for any file system. The store may be open: files that vanish are skipped.
func InFS(files vfs.FS, dir, marker string) (found []string, err error) {
	names, err := files.List(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		paths, err := inEntry(files, files.PathJoin(dir, name), marker)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		found = append(found, paths...)
	}
	return found, nil
}

func inEntry(files vfs.FS, path, marker string) ([]string, error) {
	info, err := files.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return InFS(files, path, marker)
	}
	if info.Size() == 0 { // closing the file LOCK would release the lock of a store in this process
		return nil, nil
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return inFile(path, file, marker)
}

// InBackup returns the names of the files in a backup that hold the marker.
func InBackup(backup io.Reader, marker string) (found []string, err error) {
	unzipped, err := gzip.NewReader(backup)
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		names, err := inFile(header.Name, archive, marker)
		if err != nil {
			return nil, err
		}
		found = append(found, names...)
	}
}

// inFile returns the name if the file holds the marker.
func inFile(name string, file io.Reader, marker string) ([]string, error) {
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	found := false
	err = decode(name, content, func(part []byte) { found = found || bytes.Contains(part, []byte(marker)) })
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case found:
		return []string{name}, nil
	}
	return nil, nil
}
