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
	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrBackupRunning says that [Store.Backup] did nothing, because another is under way.
var ErrBackupRunning = errors.New("another backup is under way")

// scratchPrefix starts the name of a backup's checkpoint. That lies in the store's
// own directory, since it is mostly hard links.
const scratchPrefix = "backup.tmp."

// Backup writes the store's directory as of one moment, as a gzipped tar archive
// for [Restore]. It holds every write that returned before the call, and none
// that is not synced. Writes pause only while Pebble's log is copied.
//
// After an error the archive lacks its end, so it cannot pass for a whole one.
func (s *Store) Backup(ctx context.Context, to io.Writer) error {
	if !s.backingUp.TryLock() {
		return ErrBackupRunning
	}
	defer s.backingUp.Unlock()
	scratch := s.files.PathJoin(s.dir, scratchPrefix+rand.Text())
	defer s.removeScratch(scratch)
	_, err := whileOpen(s, func() (any, error) { return nil, s.checkpoint(scratch) })
	if err == nil {
		err = s.archive(ctx, scratch, to)
	}
	if err != nil {
		return fmt.Errorf("back up the store: %w", err)
	}
	return nil
}

// checkpoint holds back writes, or the copy of the log could end in one that is
// not synced, or have a hole where one was being written.
func (s *Store) checkpoint(dir string) error {
	defer s.journal.Pause()()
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
	if err := s.addFile(archive, labelFile, s.files.PathJoin(s.dir, labelFile)); err != nil {
		return err
	}
	for _, name := range names {
		if err := cmp.Or(s.addFile(archive, path.Join(engineDir, name), s.files.PathJoin(checkpoint, name)), ctx.Err()); err != nil {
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
		err = archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: fileMode, ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.Copy(archive, file)
	}
	return err
}

// sweepScratch removes the checkpoints of backups that a crash has cut short.
func (s *Store) sweepScratch() {
	names, _ := s.files.List(s.dir) // if it fails, they only take space
	for _, name := range names {
		if dir := s.files.PathJoin(s.dir, name); s.isScratch(dir) {
			s.removeScratch(dir)
		}
	}
}

func (s *Store) removeScratch(dir string) {
	if err := s.files.RemoveAll(dir); err != nil {
		s.logger.Warn("a backup's checkpoint is left behind", "error", err)
	}
}

func (s *Store) isScratch(name string) bool {
	return strings.HasPrefix(name, s.files.PathJoin(s.dir, scratchPrefix))
}

// scratchFile is a file of a checkpoint. Nothing needs it after a crash, and
// writes wait while it is made, so it is not synced.
type scratchFile struct{ vfs.File }

func asScratch(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return scratchFile{file}, nil
}

func (scratchFile) Sync() error                { return nil }
func (scratchFile) SyncData() error            { return nil }
func (scratchFile) SyncTo(int64) (bool, error) { return false, nil }
