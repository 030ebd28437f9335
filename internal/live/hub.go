package live

import (
	"context"
	"crypto/sha256"
	"hash/maphash"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// readers bounds the reads under way, so that a burst of them leaves room for commands.
	readers = 64
	// A topic rests between two reads, for at least rest and at most longestRest.
	rest, longestRest = 20 * time.Millisecond, 2 * time.Second
	// patience is how long reads may fail before their watchers are told. A failover takes less.
	patience = 5 * time.Second
)

// Config is what a [Hub] is made from.
type Config struct {
	Store store.Store
	// Fence returns the key of a cell that changes with each write of the given one. That may be the cell itself.
	// Given what a range's keys start with, it returns the fence of all of them.
	Fence func(key string) string
	// Declarations returns a comparable value. When it changes, any read may give something else.
	Declarations func() any
	// Peers lists the service's other nodes, and Fetch calls [Publisher.Serve] on one of them.
	Peers func() []string
	Fetch func(ctx context.Context, peer string, request Fetch) ([]Change, error)
	// Watchers bounds those of the node, and Poll is how often the store is polled while there are any.
	Watchers int
	Poll     time.Duration
}

// Hub runs the watches of one node. It is safe for concurrent use, and idle while nothing is watched.
type Hub struct {
	*Publisher
	config    Config
	admission *async.Shares[*Watcher]
	tasks     *async.Tasks

	// mu guards the rest, and all topics and watchers.
	mu        sync.Mutex
	topics    map[any]*topic
	index     index
	due       []*topic
	reading   int // goroutines
	following bool
	stopped   bool
}

// Value is what a read has found.
type Value struct {
	// Data is JSON, or nil if there is nothing. Watchers share it, so none may change it.
	Data []byte
	// Owner, if set, hides the value from watchers that are confined to another.
	Owner string
	// Tag is a hash of Data. The hub fills it in.
	Tag Tag
}

// Tag tells values apart.
type Tag [16]byte

func tagOf(data []byte) Tag {
	sum := sha256.Sum256(data)
	return Tag(sum[:])
}

// Read reads something. It must pass its context on to a store from [Hub.Track], or to [Hub.DependOn].
type Read func(context.Context) (Value, *domain.Error)

// topic is a read, and those who watch it.
type topic struct {
	key      any
	read     Read
	watchers int
	// waiting holds the watchers that are ready for a value.
	waiting []*Watcher
	// version is raised whenever the value may have changed, and readAt is what it was when the last read began.
	version, readAt uint64
	// busy says that the topic is due, is being read, or rests after a read. Wanted says that it needs a read after that.
	busy, wanted bool
	failingSince time.Time
	dependencies []dependency
}

// New returns a hub.
func New(config Config) *Hub {
	h := &Hub{Publisher: newPublisher(), config: config, tasks: async.NewTasks(), topics: map[any]*topic{}}
	h.admission = async.NewShares[*Watcher](config.Watchers)
	h.index = index{sources: map[Source]*source{}, seed: maphash.MakeSeed(), wake: h.wake}
	return h
}

// Stop ends all watches with [domain.ErrClosing]. The channel is closed when the hub's goroutines have ended.
func (h *Hub) Stop() <-chan struct{} {
	h.mu.Lock()
	h.stopped = true
	h.mu.Unlock()
	for _, w := range h.admission.All() {
		w.end(message.Stopping())
	}
	h.stop()
	return h.tasks.Stop()
}

// wake notes that a topic's value may have changed.
func (h *Hub) wake(t *topic) {
	if t.version++; len(t.waiting) > 0 {
		h.schedule(t)
	}
}

func (h *Hub) schedule(t *topic) {
	if t.wanted = true; t.busy {
		return
	}
	t.busy, h.due = true, append(h.due, t)
	if h.reading < readers && h.tasks.Go(h.readDue) {
		h.reading++
	}
}

func (h *Hub) readDue(ctx context.Context) {
	for t := h.takeDue(); t != nil; t = h.takeDue() {
		limited, cancel := context.WithTimeout(context.WithValue(ctx, topicKey{}, t), message.DefaultWait)
		began := time.Now()
		value, err := t.read(limited)
		cancel()
		value.Tag = tagOf(value.Data)
		h.finish(t, value, err, time.Since(began))
	}
}

// takeDue begins a read of the topic that has waited longest. A goroutine that gets none must end.
func (h *Hub) takeDue() *topic {
	h.mu.Lock()
	defer h.mu.Unlock()
	for len(h.due) > 0 && !h.stopped {
		t := h.due[0]
		h.due[0], h.due = nil, h.due[1:]
		if t.busy, t.wanted = len(t.waiting) > 0, false; t.busy {
			h.index.remove(t)
			t.readAt = t.version
			return t
		}
	}
	h.due = nil
	h.reading--
	return nil
}

// finish offers what came of a read to the watchers that wait, and lets the topic rest: the longer, the more the read costs.
func (h *Hub) finish(t *topic, value Value, err *domain.Error, took time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopped {
		return // which may be why the read has failed
	}
	var failing time.Duration
	if err == nil {
		t.failingSince = time.Time{}
	} else {
		if t.failingSince.IsZero() {
			t.failingSince = time.Now()
		}
		failing = time.Since(t.failingSince)
		t.version++
	}
	waiting := t.waiting
	t.waiting, t.wanted = t.waiting[:0], false
	for _, w := range waiting {
		if !w.offer(t.readAt, value, err, failing >= patience) {
			w.wait()
			t.wanted = t.wanted || w.seen < t.version
		}
	}
	clear(waiting[len(t.waiting):])
	time.AfterFunc(min(max(rest, took, failing/2), longestRest), func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if t.busy = false; t.wanted {
			h.schedule(t)
		}
	})
}
