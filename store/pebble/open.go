package pebble

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"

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
	s := &Store{limits: defaultLimits, logger: cmp.Or(options.Logger, slog.Default())}
	if err := s.open(cmp.Or(options.FS, vfs.Default), dir, options.Partitions); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) open(files vfs.FS, dir string, partitions int) (err error) {
	s.info, err = readLabel(files, dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		s.info, err = store.NewInfo(partitions)
	}
	if err != nil {
		return err
	}
	if partitions != 0 && partitions != s.info.Partitions {
		return fmt.Errorf("it has %d partitions, not %d; the count is fixed when a store is made", s.info.Partitions, partitions)
	}

	options := s.engineOptions(files)
	options.ErrorIfNotExists, options.ErrorIfNotPristine = !isNew, isNew
	if s.db, err = pebble.Open(files.PathJoin(dir, engineDir), options); err != nil {
		return explainOpen(err)
	}
	if isNew {
		err = writeLabel(files, dir, s.info)
	}
	if err == nil {
		err = explainOpen(s.read(s.rebuild))
	}
	if err != nil {
		return errors.Join(err, s.db.Close())
	}
	return nil
}

func (s *Store) engineOptions(files vfs.FS) *pebble.Options {
	options := &pebble.Options{
		FS:     lockNaming{files},
		Logger: engineLog{s},
		// The read that met the damage fails. By default the process would end.
		EventListener: &pebble.EventListener{DataCorruption: func(info pebble.DataCorruptionInfo) {
			s.logger.Error("the store is damaged", "file", info.Path, "error", info.Details)
		}},
		// This format marks how far its log was synced, so it can tell damage from a torn end.
		FormatMajorVersion: pebble.FormatWALSyncChunks,
		CacheSize:          128 << 20,
		// Small, so that the log files are soon reused, which makes a sync quicker.
		MemTableSize:                8 << 20,
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       8,
		L0StopWritesThreshold:       48,
		LBaseMaxBytes:               512 << 20,
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the deeper levels inherit it
	options.TargetFileSizes[0] = 16 << 20
	// A table that held both journal and index would overlap later ones, and have them rewritten.
	options.Experimental.SpanPolicyFunc = func(start []byte) (policy pebble.SpanPolicy, end []byte, _ error) {
		if len(start) == 0 || start[0] <= journalSpace {
			end = []byte{journalSpace + 1}
		}
		return policy, end, nil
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

var errLocked = errors.New("it is locked, most likely by another process or node")

// lockNaming marks a failure to lock, which otherwise reads "resource temporarily unavailable".
type lockNaming struct{ vfs.FS }

func (l lockNaming) Lock(name string) (io.Closer, error) {
	lock, err := l.FS.Lock(name)
	if _, cannotOpen := errors.AsType[*fs.PathError](err); err != nil && !cannotOpen {
		return nil, fmt.Errorf("%w: %w", errLocked, err)
	}
	return lock, err
}

func readLabel(files vfs.FS, dir string) (store.Info, error) {
	file, err := files.Open(files.PathJoin(dir, labelFile))
	if err != nil {
		return store.Info{}, fmt.Errorf("it is unreadable: %w", err)
	}
	defer file.Close()
	var found label
	err = json.NewDecoder(file).Decode(&found)
	switch {
	case found.Format > store.Format:
		return store.Info{}, fmt.Errorf("it has format %d, and this build reads up to %d; use a newer build", found.Format, store.Format)
	case err != nil:
		return store.Info{}, fmt.Errorf("its %s is unreadable: %w", labelFile, err)
	case found.Format < 1 || found.ID == "" || found.Partitions < 1 || found.Partitions > store.MaxPartitions:
		return store.Info{}, fmt.Errorf("its %s is unreadable: the format, id or partition count is missing or wrong", labelFile)
	}
	return store.Info{ID: found.ID, Partitions: found.Partitions}, nil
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
	directory, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}
