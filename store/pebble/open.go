package pebble

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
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

// A store's directory holds a label and Pebble's own directory. The label is a
// plain file, so that a store can be refused without opening, and so changing, it.
const (
	labelFile = "troupe.json"
	engineDir = "pebble"
)

type label struct {
	Format     int    `json:"format"`
	ID         string `json:"id"`
	Partitions int    `json:"partitions"`
}

// Open opens the store in dir, and makes one if there is none. It refuses a
// store that is in use, unreadable or of a newer format, and leaves it as it is.
func Open(dir string, options Options) (*Store, error) {
	s := &Store{limits: defaultLimits, logger: cmp.Or(options.Logger, slog.Default()), files: cmp.Or(options.FS, vfs.Default), dir: dir}
	if err := s.open(s.files, dir, options.Partitions); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	s.sweepScratch()
	return s, nil
}

func (s *Store) open(files vfs.FS, dir string, partitions int) (err error) {
	s.life.Lock() // a breakdown waits to close what is still being opened
	defer s.life.Unlock()
	s.info, err = readLabel(files, dir, partitions)
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		s.info, err = store.NewInfo(partitions)
	}
	if err != nil {
		return err
	}

	if isNew {
		err = s.create(files, dir)
	} else {
		err = s.resume(files, dir)
	}
	if err = cmp.Or(s.fault(), err); err != nil {
		_ = s.closeEngine() // the first error says more
	}
	return err
}

func (s *Store) create(files vfs.FS, dir string) (err error) {
	if _, err := files.Stat(files.PathJoin(dir, stagingDir)); err == nil {
		return errors.New("it holds an unfinished restore; empty the directory, and restore again")
	}
	options := s.engineOptions(files)
	options.ErrorIfNotPristine = true
	if s.db, err = pebble.Open(files.PathJoin(dir, engineDir), options); err != nil {
		return explainOpen(err)
	}
	if err := cmp.Or(s.fault(), s.read(s.rebuild)); err != nil {
		return err
	}
	return writeLabel(files, dir, s.info)
}

// resume reads an existing store before it opens it for writing, which rewrites
// files. One lock spans both, so that what was read still holds.
func (s *Store) resume(files vfs.FS, dir string) (err error) {
	path, options := files.PathJoin(dir, engineDir), s.engineOptions(files)
	if s.lock, err = pebble.LockDirectory(path, options.FS); err != nil {
		return explainOpen(err)
	}
	options.Lock, options.ErrorIfNotExists, options.ReadOnly = s.lock, true, true
	if s.db, err = pebble.Open(path, options); err != nil {
		return explainOpen(err)
	}
	err = cmp.Or(s.read(s.rebuild), s.db.Close(), s.fault())
	if s.db, options.ReadOnly = nil, false; err == nil {
		s.db, err = pebble.Open(path, options)
	}
	return explainOpen(err)
}

func (s *Store) engineOptions(files vfs.FS) *pebble.Options {
	options := &pebble.Options{
		FS:     failStop{files, s},
		Logger: engineLog{s},
		// The read that met the damage fails. By default the process would end.
		EventListener: &pebble.EventListener{DataCorruption: func(info pebble.DataCorruptionInfo) {
			engineLog{s}.Errorf("%s is damaged: %v", info.Path, info.Details)
		}},
		// This format marks how far its log was synced, so it can tell damage from a torn end.
		FormatMajorVersion: pebble.FormatValueSeparation,
		CacheSize:          64 << 20,
		// Small, so that the log files are soon reused, which makes a sync quicker.
		MemTableSize:                8 << 20,
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       24,
		L0StopWritesThreshold:       96,
		LBaseMaxBytes:               512 << 20,
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the deeper levels inherit it
	options.TargetFileSizes[0] = 16 << 20
	// A table that held both journal and index would overlap later ones, and have them rewritten.
	options.Experimental.SpanPolicyFunc = func(start []byte) (policy pebble.SpanPolicy, end []byte, _ error) {
		if len(start) == 0 || start[0] <= journalSpace {
			return policy, []byte{journalSpace + 1}, nil
		}
		return pebble.SpanPolicy{ValueStoragePolicy: pebble.ValueStorageLowReadLatency}, nil, nil
	}
	// The journal's pages go into files of their own, which no compaction copies.
	options.Experimental.EnableColumnarBlocks = func() bool { return true }
	options.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		return pebble.ValueSeparationPolicy{Enabled: true, MinimumSize: 1 << 10, MaxBlobReferenceDepth: 10, RewriteMinimumAge: time.Hour, TargetGarbageRatio: 1}
	}
	return options
}

func explainOpen(err error) error {
	switch {
	case err == nil || errors.Is(err, errLocked):
		return err
	case errors.Is(err, pebble.ErrDBNotPristine):
		return fmt.Errorf("it holds data, but its %s is missing", labelFile)
	default:
		return fmt.Errorf("it is unreadable: %w", err)
	}
}

func readLabel(files vfs.FS, dir string, partitions int) (store.Info, error) {
	file, err := files.Open(files.PathJoin(dir, labelFile))
	if err != nil {
		return store.Info{}, fmt.Errorf("it is unreadable: %w", err)
	}
	defer file.Close()
	var found label
	err = json.NewDecoder(file).Decode(&found)
	if err != nil && found.Format <= store.Format { // a newer format may have another shape
		return store.Info{}, fmt.Errorf("its %s is unreadable: %w", labelFile, err)
	}
	info := store.Info{ID: found.ID, Partitions: found.Partitions}
	return info, info.Check(found.Format, partitions)
}

// writeLabel is the last step of making a store, and is atomic.
func writeLabel(files vfs.FS, dir string, info store.Info) error {
	path := files.PathJoin(dir, labelFile)
	file, err := files.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	err = json.NewEncoder(file).Encode(label{store.Format, info.ID, info.Partitions})
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+".new", path); err != nil {
		return err
	}
	return syncDir(files, dir)
}

func syncDir(files vfs.FS, dir string) error {
	directory, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}
