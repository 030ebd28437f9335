package pebble

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/store/pebble/internal/fileutil"
)

// ErrBackupRunning says that [Store.Backup] did nothing, because another backup is in progress.
var ErrBackupRunning = errors.New("another backup is under way")

// checkpointPrefix starts the name of a backup's checkpoint. It has copies of the files that
// change. The tables and blob files stay where they are, and the guard keeps them meanwhile.
const checkpointPrefix = "backup.tmp."

// Backup writes the store's directory as of one moment, as a gzipped tar archive
// for [Restore]. It holds every write that returned before the call, and none
// that is not synced. Writes pause only while Pebble's log is copied.
//
// After an error the archive is left without its end, so it cannot be mistaken for a complete one.
func (s *Store) Backup(ctx context.Context, to io.Writer) error {
	if !s.backingUp.TryLock() {
		return ErrBackupRunning
	}
	defer s.backingUp.Unlock()
	if err := s.checkpointed.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("back up the store: %w", err)
	}
	defer s.checkpointed.Release(1)
	defer s.endCheckpoints()
	dir := s.path(checkpointPrefix + rand.Text())
	_, err := whileOpen(s, func() (any, error) { return nil, s.checkpoint(dir) })
	if err == nil {
		err = s.archive(ctx, dir, to)
	}
	if err != nil {
		return fmt.Errorf("back up the store: %w", err)
	}
	return nil
}

// checkpoint pauses writes. Otherwise the copy of the write-ahead log could end in a
// write that is not synced, or have a hole where one was in progress.
func (s *Store) checkpoint(dir string) error {
	resume := s.journal.Pause()
	defer resume()
	s.swapping.Lock()
	defer s.swapping.Unlock()
	err := s.db.Checkpoint(dir, pebble.WithFlushedWAL())
	return cmp.Or(s.failure.Err(), err)
}

func (s *Store) archive(ctx context.Context, checkpoint string, to io.Writer) error {
	names, err := s.files.List(checkpoint)
	if err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(zipped)
	if err := s.addFile(archive, labelFile, s.path(labelFile)); err != nil {
		return err
	}
	files := s.guard.Pinned()
	for _, name := range names {
		files = append(files, s.files.PathJoin(checkpoint, name))
	}
	for _, file := range files {
		if err := cmp.Or(s.addFile(archive, path.Join(dbDir, s.files.PathBase(file)), file), ctx.Err()); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return zipped.Close()
}

func (s *Store) addFile(archive *tar.Writer, name, from string) error {
	file, err := s.files.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: fileutil.FileMode, ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.Copy(archive, file)
	}
	return err
}

// endCheckpoints only warns of what it cannot remove, which takes space until a purge or the next start.
func (s *Store) endCheckpoints() {
	if err := errors.Join(s.guard.Unpin(), s.removeCheckpoints()); err != nil {
		s.logger.Warn("a backup's checkpoint is left behind", "error", err)
	}
}

func (s *Store) removeCheckpoints() error {
	names, err := s.files.List(s.dir)
	for _, name := range names {
		if strings.HasPrefix(name, checkpointPrefix) {
			err = errors.Join(err, s.files.RemoveAll(s.path(name)), fileutil.SyncDir(s.files, s.dir))
		}
	}
	return err
}
