package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

const (
	// maxFollowers bounds the nodes that follow this one, and maxQueued the bytes of changes that wait for one of them.
	// A change beyond that is dropped, and the follower sees a gap.
	maxFollowers, maxQueued = 1024, 4 << 20
	// FetchWait is how long a peer's fetch waits for a change, and lease how long changes are kept for its next.
	FetchWait, lease = 250 * time.Millisecond, 3 * time.Second
)

// Fetch asks a peer for what it has written to some sources since the follower's last fetch.
type Fetch struct {
	Follower string   `json:"follower"`
	Sources  []Source `json:"sources"`
}

// Publisher queues the changes that a node makes for the hubs that follow them, its own among them.
// It does nothing while there is none, and never makes a writer wait for one.
type Publisher struct {
	followed atomic.Bool
	stopping chan struct{}

	mu        sync.Mutex
	followers map[string]*follower
	stopped   bool
}

type follower struct {
	sources map[Source]bool
	changes []Change
	size    int
	// ready has a token when there may be changes.
	ready chan struct{}
	// expiry is nil for the node's own hub.
	expiry *time.Timer
}

func newPublisher() *Publisher {
	return &Publisher{stopping: make(chan struct{}), followers: map[string]*follower{}}
}

// Serve answers a peer's fetch.
func (p *Publisher) Serve(ctx context.Context, request Fetch) ([]Change, *domain.Error) {
	if request.Follower == self {
		return nil, domain.ErrRequestMalformed.Withf("the follower has no name")
	}
	f, refusal := p.subscribe(request)
	if refusal != nil {
		return nil, refusal
	}
	ctx, cancel := context.WithTimeout(ctx, FetchWait)
	defer cancel()
	return p.take(ctx, f), nil
}

// subscribe says which sources a follower wants from now on, and renews its lease.
func (p *Publisher) subscribe(request Fetch) (*follower, *domain.Error) {
	sources := make(map[Source]bool, len(request.Sources))
	for _, source := range request.Sources {
		sources[source] = true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	name := request.Follower
	f := p.followers[name]
	switch {
	case p.stopped:
		return nil, message.Stopping()
	case f == nil && name == self:
		f = &follower{ready: make(chan struct{}, 1)}
	case f == nil && len(p.followers) >= maxFollowers:
		return nil, domain.ErrQueryBusy.Withf("%d nodes follow this one already", maxFollowers)
	case f == nil:
		f = &follower{ready: make(chan struct{}, 1), expiry: time.AfterFunc(lease, func() { p.unsubscribe(name) })}
	case name != self:
		f.expiry.Reset(lease)
	}
	f.sources, p.followers[name] = sources, f
	p.followed.Store(true)
	return f, nil
}

func (p *Publisher) unsubscribe(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.followers, name)
	p.followed.Store(len(p.followers) > 0)
}

// take waits for a follower's changes until ctx ends or the node stops.
func (p *Publisher) take(ctx context.Context, f *follower) (changes []Change) {
	select {
	case <-f.ready:
	case <-ctx.Done():
	case <-p.stopping:
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	changes, f.changes, f.size = f.changes, nil, 0
	return changes
}

// publish queues each change for those who follow its source.
func (p *Publisher) publish(changes []Change) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.followers {
		before := len(f.changes)
		for i := range changes {
			if f.size < maxQueued && f.sources[changes[i].Source] {
				f.changes, f.size = append(f.changes, changes[i]), f.size+changes[i].size()
			}
		}
		if before == 0 && len(f.changes) > 0 {
			select {
			case f.ready <- struct{}{}:
			default:
			}
		}
	}
}

func (p *Publisher) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	for _, f := range p.followers {
		if f.expiry != nil {
			f.expiry.Stop()
		}
	}
	p.stopped = true
	clear(p.followers)
	p.followed.Store(false)
	close(p.stopping)
}
