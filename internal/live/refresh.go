package live

import (
	"maps"
	"slices"
)

// Refresh has all that is watched read again. It is for a change that moves no fence, as when an erasure removes a tenant's rows.
func (h *Hub) Refresh() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.index.wakeAll(slices.Collect(maps.Values(h.topics)))
}
