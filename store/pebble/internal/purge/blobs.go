package purge

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
)

// blobs has Pebble rewrite the blob files that hold values which no table refers to.
// It does so only during a purge, because Pebble would retry a damaged file for ever.
type blobs struct {
	mu        sync.Mutex
	rewriting bool
	replaced  map[uint64]bool // the numbers of files that are rewritten, and not yet removed
	// err is that of the first rewrite that failed. It fails all later purges, since Pebble
	// removes the unfinished file only when it is opened again.
	err error
}

func (b *blobs) configure(options *pebble.Options) {
	b.replaced = map[uint64]bool{}
	usual := options.Experimental.ValueSeparationPolicy()
	options.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		b.mu.Lock()
		defer b.mu.Unlock()
		policy := usual
		if policy.TargetGarbageRatio = 1; b.rewriting && b.err == nil { // 1 turns rewrites off
			policy.TargetGarbageRatio = 0
		}
		return policy
	}
	options.EventListener.BlobFileRewriteEnd = func(info pebble.BlobFileRewriteInfo) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if info.Err == nil {
			b.replaced[uint64(info.Input.DiskFileNum)] = true
		} else if !errors.Is(info.Err, pebble.ErrCancelledCompaction) {
			b.err = fmt.Errorf("%s.blob cannot be rewritten, and that is not tried again until the store is reopened: %w", info.Input.DiskFileNum, info.Err)
		}
	}
	options.EventListener.BlobFileDeleted = func(info pebble.BlobFileDeleteInfo) {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.replaced, uint64(info.FileNum))
	}
}

func (b *blobs) setRewriting(on bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rewriting = on
}

func (b *blobs) failed() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

func (b *blobs) allRemoved() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.replaced) == 0
}

func (p *Purger) rewriteBlobs(ctx context.Context, db *pebble.DB) error {
	done := func() bool {
		files := db.Metrics().BlobFiles
		return files.ValueSize == files.ReferencedValueSize || p.blobs.failed() != nil
	}
	if done() {
		return p.blobs.failed()
	}
	p.blobs.setRewriting(true)
	defer p.blobs.setRewriting(false)
	if err := flush(ctx, db); err != nil {
		return err
	}
	return errors.Join(p.await(ctx, done), p.blobs.failed())
}
