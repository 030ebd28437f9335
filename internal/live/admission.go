package live

import (
	"maps"
	"slices"
	"sync"
)

// admission bounds the watchers of a node. Anyone may use what room there is. When there is none, a newcomer displaces
// a watcher of the tenant that has the most or, if its own tenant has its share, of the owner there that has the most.
type admission struct {
	limit int

	mu      sync.Mutex
	count   int
	tenants map[string]*tenant
}

type tenant struct {
	count  int
	owners map[string]map[*Watcher]struct{}
}

// admit returns the watcher, if any, that must end to make room.
func (a *admission) admit(w *Watcher) (displaced *Watcher, admitted bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count >= a.limit {
		if displaced = a.beyondShare(w); displaced == nil {
			return nil, false
		}
		a.remove(displaced)
	}
	t := a.tenants[w.tenant]
	if t == nil {
		t = &tenant{owners: map[string]map[*Watcher]struct{}{}}
		a.tenants[w.tenant] = t
	}
	if t.owners[w.owner] == nil {
		t.owners[w.owner] = map[*Watcher]struct{}{}
	}
	t.owners[w.owner][w] = struct{}{}
	t.count++
	a.count++
	return displaced, true
}

// beyondShare picks a watcher of somebody who has at least two more than the newcomer's side. With
// only one more, the two would displace each other for ever.
func (a *admission) beyondShare(newcomer *Watcher) *Watcher {
	own := a.tenants[newcomer.tenant]
	if own == nil {
		own = &tenant{}
	}
	largest := own
	for _, t := range a.tenants {
		if t.count > max(largest.count, own.count+1) {
			largest = t
		}
	}
	var watchers map[*Watcher]struct{}
	for _, ofOwner := range largest.owners {
		if len(ofOwner) > len(watchers) {
			watchers = ofOwner
		}
	}
	if largest != own || len(watchers) > len(own.owners[newcomer.owner])+1 {
		for w := range watchers {
			return w
		}
	}
	return nil
}

// release gives back a watcher's room, if it still has any.
func (a *admission) release(w *Watcher) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.remove(w)
}

func (a *admission) remove(w *Watcher) {
	t := a.tenants[w.tenant]
	if t == nil {
		return
	}
	if _, admitted := t.owners[w.owner][w]; !admitted {
		return
	}
	if delete(t.owners[w.owner], w); len(t.owners[w.owner]) == 0 {
		delete(t.owners, w.owner)
	}
	if t.count--; t.count == 0 {
		delete(a.tenants, w.tenant)
	}
	a.count--
}

func (a *admission) all() (watchers []*Watcher) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, t := range a.tenants {
		for _, ofOwner := range t.owners {
			watchers = slices.AppendSeq(watchers, maps.Keys(ofOwner))
		}
	}
	return watchers
}
