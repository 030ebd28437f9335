package feeds

import (
	"context"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/core/feed"
)

const (
	// pollInterval is how often the heads are read for what other nodes have written, while any consumer waits.
	pollInterval = 50 * time.Millisecond
	// After a round the tail rests, the longer the more consumers it has woken. So on a busy node they get
	// several commits at a time, and their cost does not grow with their number times the rate of writes.
	leastRest, restPerConsumer = time.Millisecond, 100 * time.Microsecond
	// maxGroups bounds the reads that go into one call to the store.
	maxGroups = 16
)

// tail reads for the consumers that have caught up. Those at the same heads are a group, with one read. The reads of
// a round are as of one moment, so the groups end at the same heads and become one. Its goroutine runs only while some wait.
type tail struct {
	config *Config
	// woken has a token if the logs may have grown, or a group has been added.
	woken chan struct{}

	mu      sync.Mutex
	groups  map[uint64]*group // by the digest of their heads
	running bool
}

type group struct {
	read    *feed.Read
	waiting int // guarded by the tail's mu
	// done is closed once the read is performed, or has failed with err.
	done chan struct{}
	err  error
}

func (t *tail) init(config *Config) {
	t.config, t.woken, t.groups = config, make(chan struct{}, 1), map[uint64]*group{}
}

func (t *tail) wake() {
	select {
	case t.woken <- struct{}{}:
	default:
	}
}

// await waits until the heads no longer have a digest. It returns read, or one that it has joined, performed.
func (t *tail) await(ctx context.Context, digest uint64, read *feed.Read) (*feed.Read, error) {
	t.mu.Lock()
	g := t.groups[digest]
	if g == nil {
		g = &group{read: read, done: make(chan struct{})}
		t.groups[digest] = g
		t.wake()
	} else {
		g.read.Join(read)
	}
	if g.waiting++; !t.running {
		t.running = true
		go t.run()
	}
	t.mu.Unlock()

	select {
	case <-g.done:
		return g.read, g.err
	case <-ctx.Done():
	case <-t.config.Stopping.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.groups[digest] == g {
		g.read.Leave(read)
		if g.waiting--; g.waiting == 0 {
			delete(t.groups, digest)
			t.wake() // so that it ends, if that was the last
		}
	}
	return nil, context.Canceled
}

func (t *tail) run() {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-t.woken:
		case <-poll.C:
		}
		if t.endIfIdle() {
			return
		}
		async.Sleep(t.config.Stopping, leastRest+time.Duration(t.round())*restPerConsumer)
	}
}

func (t *tail) endIfIdle() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = len(t.groups) > 0
	return !t.running
}

// round reads for the groups that are no longer at the heads, and returns how many consumers it has woken.
func (t *tail) round() (woken int) {
	ctx, cancel := context.WithTimeout(t.config.Stopping, storeTimeout)
	defer cancel()
	heads, err := t.config.Store.Heads(ctx)
	current := feed.Digest(heads)

	var due []*group
	var reads []*feed.Read
	t.mu.Lock()
	for digest, g := range t.groups {
		switch {
		case digest == current && err == nil:
		case len(due) == maxGroups:
			t.wake()
		default:
			delete(t.groups, digest)
			due, reads, woken = append(due, g), append(reads, g.read), woken+g.waiting
		}
	}
	t.mu.Unlock()

	if err == nil && len(due) > 0 {
		err = t.config.fetch(ctx, reads...)
	}
	for _, g := range due {
		g.err = err
		close(g.done)
	}
	return woken
}
