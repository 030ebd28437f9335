package live

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/internal/base/async"
)

const (
	// self is the name under which a hub follows its own node.
	self = ""
	// gather is how long changes are left to gather after a fetch, for each peer that the node has. So a
	// busy cluster of any size costs a node the same number of fetches.
	gather = 5 * time.Millisecond
	// fetchPause is how long a peer is left alone that has failed a fetch.
	fetchPause  = 500 * time.Millisecond
	pollTimeout = 3 * time.Second
)

// follow polls the store, and takes in the changes of all nodes, for as long as anything is watched.
func (h *Hub) follow(ctx context.Context, declarations any) {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	defer following.Wait()
	defer cancel()
	following.Go(func() { h.followSelf(ctx) })

	name, peers := rand.Text(), map[string]context.CancelFunc{}
	for {
		current := h.config.Peers()
		for peer, stop := range peers {
			if !slices.Contains(current, peer) {
				stop()
				delete(peers, peer)
			}
		}
		for _, peer := range current {
			if peers[peer] == nil {
				untilGone, stop := context.WithCancel(ctx)
				peers[peer] = stop
				following.Go(func() { h.followPeer(untilGone, name, peer) })
			}
		}
		if !async.Sleep(ctx, h.config.Poll) || !h.keepsFollowing() {
			return
		}
		if latest := h.config.Declarations(); latest != declarations {
			declarations = latest
			h.mu.Lock()
			h.index.wakeAll(slices.Collect(maps.Values(h.topics)))
			h.mu.Unlock()
		}
		h.poll(ctx)
	}
}

func (h *Hub) keepsFollowing() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.following = len(h.topics) > 0; !h.following {
		h.topics, h.index.sources = map[any]*topic{}, map[Source]*source{} // a map never shrinks
		h.unsubscribe(self)
	}
	return h.following
}

// subscribeSelf has the node queue its changes to the hub's sources. It needs the lock.
func (h *Hub) subscribeSelf() (*follower, bool) {
	f, refusal := h.subscribe(Fetch{self, slices.Collect(maps.Keys(h.index.sources))})
	return f, refusal == nil
}

func (h *Hub) followSelf(ctx context.Context) {
	h.mu.Lock()
	var f *follower
	subscribed := h.following
	if subscribed {
		f, subscribed = h.subscribeSelf()
	}
	h.mu.Unlock()
	for ; subscribed; subscribed = async.Sleep(ctx, gather) {
		h.changed(h.take(ctx, f))
	}
}

func (h *Hub) followPeer(ctx context.Context, name, peer string) {
	for pause := time.Duration(0); async.Sleep(ctx, pause); {
		pause = gather * time.Duration(max(len(h.config.Peers()), 1))
		sources := h.sources()
		if len(sources) == 0 {
			continue
		}
		changes, err := h.config.Fetch(ctx, peer, Fetch{name, sources})
		if h.changed(changes); err != nil {
			pause = fetchPause // the polls make up for it
		}
	}
}

func (h *Hub) sources() []Source {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.index.sources))
}

func (h *Hub) changed(changes []Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range changes {
		h.index.changed(&changes[i])
	}
}

// poll gives the index the stored head of each source.
func (h *Hub) poll(ctx context.Context) {
	sources := h.sources()
	heads, err := h.readHeads(ctx, sources)
	h.mu.Lock()
	defer h.mu.Unlock()
	before := len(h.index.sources)
	for _, source := range sources {
		if err != nil { // anything may have changed, and the reads will tell their watchers if they fail too
			heads[source] = fenceHead([]byte(rand.Text()))
		}
		h.index.polled(source, heads[source])
	}
	if len(h.index.sources) != before {
		h.subscribeSelf()
	}
}

func (h *Hub) readHeads(ctx context.Context, sources []Source) (map[Source]Head, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	heads := map[Source]Head{}
	var fences []string
	for _, source := range sources {
		if source.Fence != "" {
			fences = append(fences, source.Fence)
		}
	}
	if len(fences) < len(sources) {
		logs, err := h.config.Store.Heads(ctx)
		if err != nil {
			return heads, err
		}
		for partition, head := range logs {
			heads[Source{Partition: partition}] = logHead(head)
		}
	}
	if len(fences) > 0 {
		cells, err := h.config.Store.Get(ctx, fences)
		if err != nil {
			return heads, err
		}
		for i, cell := range cells {
			heads[Source{Fence: fences[i]}] = fenceHead(cell.Value)
		}
	}
	return heads, nil
}
