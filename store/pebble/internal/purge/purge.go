// Package purge takes what has been overwritten or deleted out of Pebble's files, while the
// database is in use. Such bytes last in four places, which a purge clears in this order:
//
//  1. Tables, until a compaction merges the old entry with the new one. A deletion holds its
//     key too, until it is merged at the lowest level. See tables.go.
//  2. Blob files, which keep a value until they are rewritten. See blobs.go.
//  3. Files that Pebble has replaced but not yet removed, since an iterator may be reading them.
//  4. The write-ahead logs (WALs), which Pebble reuses, and the manifests, which have the first
//     and last key of every table that there has been. See logs.go.
//
// Each step goes by the state of the database, so a purge also finishes one that a crash cut short.
package purge

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/store/pebble/internal/failure"
	"github.com/troupe/troupe/store/pebble/internal/guard"
)

// Purger purges one database. Its caller runs one purge at a time.
type Purger struct {
	Files   *guard.FS
	Failure *failure.Latch

	compacting atomic.Bool
	blobs      blobs
	manifest   manifest
}

// Configure adds what a purge needs to options that are otherwise complete.
func (p *Purger) Configure(options *pebble.Options) {
	// One compaction is left for new writes, which would stall without it.
	options.CompactionConcurrencyRange = func() (lower, upper int) {
		if p.compacting.Load() {
			return 2, 2
		}
		return 1, 1
	}
	p.blobs.configure(options)
	p.manifest.configure(options)
}

// Compact takes the former values of some keys, which are in order, out of the live tables and
// blob files. Within the span it does so for all keys, and takes out the deleted keys as well.
func (p *Purger) Compact(ctx context.Context, db *pebble.DB, keys [][]byte, span Span) error {
	p.compacting.Store(true)
	defer p.compacting.Store(false)
	if err := flush(ctx, db); err != nil {
		return err
	}
	if err := compactKeys(ctx, db, keys); err != nil {
		return err
	}
	if err := compactSpan(ctx, db, span); err != nil {
		return err
	}
	return p.rewriteBlobs(ctx, db)
}

// RemoveFiles removes all files but the live tables and blob files that there were when it was
// called. No checkpoint may be in the making or in use meanwhile.
func (p *Purger) RemoveFiles(ctx context.Context, db *pebble.DB) error {
	logs, err := p.replaceLogs(ctx, db)
	if err == nil {
		err = p.await(ctx, func() bool {
			m := db.Metrics() // a blob file that lost its last table lasts as long as that does
			return m.Table.ZombieCount == 0 && m.Table.ObsoleteCount == 0 && m.BlobFiles.ObsoleteCount == 0 && p.blobs.allRemoved()
		})
	}
	if err != nil {
		return err
	}
	return p.Files.Sweep(logs)
}

// await polls, since Pebble has no event for its metrics.
func (p *Purger) await(ctx context.Context, done func() bool) error {
	for !done() {
		if p.Failure.Err() != nil || !async.Sleep(ctx, 2*time.Millisecond) {
			return cmp.Or(p.Failure.Err(), ctx.Err())
		}
	}
	return nil
}

// flush also starts a new WAL, and has Pebble look for compactions to run.
func flush(ctx context.Context, db *pebble.DB) error {
	flushed, err := db.AsyncFlush()
	if err != nil {
		return err
	}
	select {
	case <-flushed:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
