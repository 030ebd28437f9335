package pebble

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/troupe/troupe/store/pebble/internal/journal"
)

// engineFormat is part of the stored format. Pebble upgrades a store to it for good,
// so raising it would lock earlier releases out. Whatever Pebble writes at one
// version it reads under any options, so the experimental ones below bind no release.
const engineFormat pebble.FormatMajorVersion = 24

func (s *Store) engineOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                 failStop{s.files, s},
		Logger:             engineLog{s},
		EventListener:      s.engineEvents(),
		FormatMajorVersion: engineFormat,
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
		if len(start) == 0 || start[0] <= journal.PagePrefix {
			return policy, []byte{journal.PagePrefix + 1}, nil
		}
		return pebble.SpanPolicy{ValueStoragePolicy: pebble.ValueStorageLowReadLatency}, nil, nil
	}
	// The journal's pages go into blob files, which no compaction copies.
	options.Experimental.EnableColumnarBlocks = func() bool { return true }
	options.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		return pebble.ValueSeparationPolicy{Enabled: true, MinimumSize: 1 << 10, MaxBlobReferenceDepth: 10, RewriteMinimumAge: time.Hour, TargetGarbageRatio: 1}
	}
	return options
}

// maxSetbacks is how often background work may fail with no compaction succeeding in between.
const maxSetbacks = 10

func (s *Store) engineEvents() *pebble.EventListener {
	var setbacks atomic.Int32
	return &pebble.EventListener{
		// The read that met the damage fails. By default the process would end.
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			engineLog{s}.Errorf("%s is damaged: %v", info.Path, info.Details)
		},
		// Where it cannot work around an unreadable table, Pebble tries again at once and
		// for ever, and in the end stalls all writes.
		BackgroundError: func(err error) {
			engineLog{s}.Errorf("background work failed: %v", err)
			if setbacks.Add(1) >= maxSetbacks {
				_ = s.failure.Fail(fmt.Errorf("background work keeps failing: %s", err.Error())) // as text: this is no damage that other reads escape
			}
		},
		CompactionEnd: func(info pebble.CompactionInfo) {
			if info.Err == nil {
				setbacks.Store(0)
			}
		},
	}
}

// engineLog gives Pebble our logger, and turns what it would exit for into a broken store.
type engineLog struct{ store *Store }

func (l engineLog) Infof(format string, args ...any) {
	l.store.logger.Debug("pebble", "message", fmt.Sprintf(format, args...))
}

func (l engineLog) Errorf(format string, args ...any) {
	if l.store.failure.Err() == nil { // what follows from a fault would only bury it
		l.store.logger.Error("pebble", "message", fmt.Sprintf(format, args...))
	}
}

func (l engineLog) Fatalf(format string, args ...any) {
	_ = l.store.failure.Fail(fmt.Errorf(format, args...))
}
