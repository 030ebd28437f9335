package async

import (
	"maps"
	"slices"
	"sync"
)

// Shares bounds long-lived holders of a place, such as streams. Anyone may use what room there is. When there is none, a
// newcomer displaces a holder of the tenant that has the most or, if its own tenant has its share, of the owner there
// that has the most. It is safe for concurrent use.
type Shares[T comparable] struct {
	limit int

	mu      sync.Mutex
	parties map[T]Party
	tenants map[string]*tenantShare[T]
}

// Party is whom a place is held for.
type Party struct{ Tenant, Owner string }

type tenantShare[T comparable] struct {
	count  int
	owners map[string]map[T]struct{}
}

// NewShares returns room for limit holders.
func NewShares[T comparable](limit int) *Shares[T] {
	return &Shares[T]{limit: limit, parties: map[T]Party{}, tenants: map[string]*tenantShare[T]{}}
}

// Admit gives a place to a new holder, which must not be the zero value. Unless displaced is zero, that holder has lost
// its place, and the caller must end it.
func (s *Shares[T]) Admit(holder T, party Party) (displaced T, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.parties) >= s.limit {
		if displaced, admitted = s.beyondShare(party); !admitted {
			return displaced, false
		}
		s.remove(displaced)
	}
	t := s.tenants[party.Tenant]
	if t == nil {
		t = &tenantShare[T]{owners: map[string]map[T]struct{}{}}
		s.tenants[party.Tenant] = t
	}
	if t.owners[party.Owner] == nil {
		t.owners[party.Owner] = map[T]struct{}{}
	}
	t.owners[party.Owner][holder] = struct{}{}
	t.count++
	s.parties[holder] = party
	return displaced, true
}

// beyondShare picks a holder of somebody who has at least two more than the newcomer's side. With
// only one more, the two would displace each other for ever.
func (s *Shares[T]) beyondShare(newcomer Party) (holder T, found bool) {
	own := s.tenants[newcomer.Tenant]
	if own == nil {
		own = &tenantShare[T]{}
	}
	largest := own
	for _, t := range s.tenants {
		if t.count > max(largest.count, own.count+1) {
			largest = t
		}
	}
	var holders map[T]struct{}
	for _, ofOwner := range largest.owners {
		if len(ofOwner) > len(holders) {
			holders = ofOwner
		}
	}
	if largest != own || len(holders) > len(own.owners[newcomer.Owner])+1 {
		for holder = range holders {
			return holder, true
		}
	}
	return holder, false
}

// Release gives back a holder's place, if it still has one.
func (s *Shares[T]) Release(holder T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remove(holder)
}

func (s *Shares[T]) remove(holder T) {
	party, admitted := s.parties[holder]
	if !admitted {
		return
	}
	delete(s.parties, holder)
	t := s.tenants[party.Tenant]
	if delete(t.owners[party.Owner], holder); len(t.owners[party.Owner]) == 0 {
		delete(t.owners, party.Owner)
	}
	if t.count--; t.count == 0 {
		delete(s.tenants, party.Tenant)
	}
}

// All returns the current holders, in no order.
func (s *Shares[T]) All() []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.parties))
}
