package pebble

import (
	"bytes"
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/troupe/troupe/store/pebble/internal/journal"
)

// dbFormat is part of the stored format. Pebble's upgrade to it cannot be undone, so
// raising it would lock earlier releases out. Pebble reads the data of one version under
// any options, so a later release can drop the experimental ones below.
const dbFormat pebble.FormatMajorVersion = 24

func (s *Store) dbOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                 s.guard,
		Logger:             dbLogger{s},
		EventListener:      s.dbEvents(),
		FormatMajorVersion: dbFormat,
		CacheSize:          64 << 20,
		// Small, so that write-ahead logs are soon reused, which makes syncs faster.
		MemTableSize:                8 << 20,
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       24,
		L0StopWritesThreshold:       96,
		LBaseMaxBytes:               512 << 20,
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the deeper levels inherit it
	options.TargetFileSizes[0] = 16 << 20
	options.Experimental.SpanPolicyFunc = spanPolicy
	// The journal's pages go into blob files, which no compaction copies.
	options.Experimental.EnableColumnarBlocks = func() bool { return true }
	options.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		return pebble.ValueSeparationPolicy{Enabled: true, MinimumSize: 1 << 10, MaxBlobReferenceDepth: 10}
	}
	s.purger.Configure(options)
	return options
}

// spanPolicy ends tables where the journal wants, and gives the cells tables of their own, so that a purge rewrites no index.
func spanPolicy(start []byte) (policy pebble.SpanPolicy, end []byte, _ error) {
	end, pages := journal.TableEnd(start)
	if pages {
		return policy, end, nil
	}
	for _, bound := range [...][]byte{cellsEnd, cellsStart} {
		if bytes.Compare(start, bound) < 0 {
			end = bound
		}
	}
	return pebble.SpanPolicy{ValueStoragePolicy: pebble.ValueStorageLowReadLatency}, end, nil
}

// maxBackgroundErrors is how often background work may fail with no compaction succeeding in between.
const maxBackgroundErrors = 10

func (s *Store) dbEvents() *pebble.EventListener {
	var errorCount atomic.Int32
	return &pebble.EventListener{
		// By default Pebble ends the process. With this, only the read that met the damage fails.
		DataCorruption: func(info pebble.DataCorruptionInfo) {
			dbLogger{s}.Errorf("%s is damaged: %v", info.Path, info.Details)
		},
		// Pebble retries work on an unreadable table for ever, and in the end stalls all writes.
		BackgroundError: func(err error) {
			dbLogger{s}.Errorf("background work failed: %v", err)
			if errorCount.Add(1) >= maxBackgroundErrors {
				_ = s.failure.Fail(fmt.Errorf("background work keeps failing: %s", err.Error())) // not wrapped: the whole store has failed, which is more than ErrDamaged says
			}
		},
		CompactionEnd: func(info pebble.CompactionInfo) {
			if info.Err == nil {
				errorCount.Store(0)
			}
		},
	}
}

// dbLogger gives Pebble our logger. A fatal message fails the store instead of ending the process.
type dbLogger struct{ store *Store }

func (l dbLogger) Infof(format string, args ...any) {
	l.store.logger.Debug("pebble", "message", fmt.Sprintf(format, args...))
}

func (l dbLogger) Errorf(format string, args ...any) {
	if l.store.failure.Err() == nil { // errors after a failure would only hide its cause
		l.store.logger.Error("pebble", "message", fmt.Sprintf(format, args...))
	}
}

func (l dbLogger) Fatalf(format string, args ...any) {
	_ = l.store.failure.Fail(fmt.Errorf(format, args...))
}
