package declarations

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

// This file has what the scrubber asks of the ledger, and notes in it. All names are stored ones.

// Closure is how far a tenant is shut off. It is 0 for one that is open, and never falls.
type Closure int

const (
	// Closed refuses the commands of clients, and drops the timers.
	Closed Closure = iota + 1
	// Sealed refuses the calls of sagas too.
	Sealed
)

// IsCurrent reports whether the store still has the binding's ledger.
func (b *Binding) IsCurrent(ctx context.Context, in store.Store) (bool, error) {
	cells, err := in.Get(ctx, []string{RevisionKey})
	return err == nil && bytes.Equal(cells[0].Value, b.Revision), err
}

// EnableErasure sets [Ledger.Erasing].
func EnableErasure(ctx context.Context, in store.Store) error {
	_, _, err := update(ctx, in, func(l *Ledger) (*Ledger, error) {
		if len(l.Builds) == 0 {
			return nil, fmt.Errorf("%w: it has lost its declarations, which a node is about to restore", store.ErrUnavailable)
		}
		return l.erasing(), nil
	})
	return err
}

func (l *Ledger) erasing() *Ledger {
	if !l.Erasing {
		l = l.clone()
		l.Erasing = true
	}
	return l
}

// CloseTenants raises the closures of tenants.
func CloseTenants(ctx context.Context, in store.Store, closures map[string]Closure) error {
	_, _, err := update(ctx, in, func(l *Ledger) (*Ledger, error) {
		if l = l.clone(); l.Tenants == nil {
			l.Tenants = map[string]Closure{}
		}
		for tenant, closure := range closures {
			l.Tenants[tenant] = max(l.Tenants[tenant], closure)
		}
		return l, nil
	})
	return err
}

// AllMarks returns a hash that changes when a field of any aggregate is marked.
func (l *Ledger) AllMarks() uint64 {
	var marked []string
	for _, t := range l.Things {
		for _, path := range t.Shape.personalPaths("") {
			marked = append(marked, fmt.Sprint(t.Key, path))
		}
	}
	return xxh3.HashString(fmt.Sprint(marked))
}

// Handles reports whether any build has given a saga a handler for a kind of aggregate.
func (l *Ledger) Handles(saga string, kind domain.Kind) bool {
	return l.hasAny(deploy.Handler, saga+":"+kind.String()+".")
}

// HasTimers reports whether any build has given a kind of aggregate a timer.
func (l *Ledger) HasTimers(kind domain.Kind) bool { return l.hasAny(deploy.Timer, kind.String()+".") }

func (l *Ledger) hasAny(sort deploy.Sort, prefix string) bool {
	return slices.ContainsFunc(l.Things, func(t *Thing) bool { return t.Sort == sort && strings.HasPrefix(t.Name, prefix) })
}

// Projects reports whether any variant of a projection handles a kind of aggregate.
func (l *Ledger) Projects(projection string, kind domain.Kind) bool {
	t, prefix := l.named[Key{deploy.Projection, projection}], kind.String()+"."
	return t != nil && slices.ContainsFunc(t.Variants, func(v Variant) bool {
		return slices.ContainsFunc(v.Events, func(event string) bool { return strings.HasPrefix(event, prefix) })
	})
}

// LacksMarks reports whether the rows of a projection's variant may keep a field that has been marked since.
func (l *Ledger) LacksMarks(projection *Thing, variant string) bool {
	i := slices.IndexFunc(projection.Variants, func(v Variant) bool { return v.ID() == variant })
	if i < 0 {
		return false
	}
	own, latest := projection.Variants[i], projection.Variants[len(projection.Variants)-1]
	return own.Unmarked && (variant != latest.ID() || l.IsRetired(projection)) || own.Marks != latest.Marks ||
		slices.ContainsFunc(l.OwedErasures(own.Events), func(owed string) bool { return !slices.Contains(own.Events, owed) })
}
