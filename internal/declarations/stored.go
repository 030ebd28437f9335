package declarations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	ledgerKey = "declarations/ledger"
	// RevisionKey names the cell with a hash of the ledger. It is small, so that every save of progress can check it.
	RevisionKey = "declarations/revision"
)

// Read returns a store's ledger.
func Read(ctx context.Context, from store.Store) (*Ledger, error) {
	ledger, _, err := ReadRevision(ctx, from)
	return ledger, err
}

// ReadRevision also returns the value of the cell [RevisionKey].
func ReadRevision(ctx context.Context, from store.Store) (_ *Ledger, revision []byte, _ error) {
	cells, err := from.Get(ctx, []string{ledgerKey, RevisionKey})
	if err != nil {
		return nil, nil, fmt.Errorf("read the declarations: %w", err)
	}
	ledger, err := Decode(cells[0].Value)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return ledger, cells[1].Value, nil
}

// update stores what change makes of the ledger, unless it returns that as it is. It begins again if another node comes between.
func update(ctx context.Context, in store.Store, change func(*Ledger) (*Ledger, error)) (_ *Ledger, revision []byte, _ error) {
	for {
		before, revision, err := ReadRevision(ctx, in)
		if err != nil {
			return nil, nil, err
		}
		after, err := change(before)
		if err != nil || after == before {
			return after, revision, err
		}
		next := store.Cell{Key: RevisionKey, Value: []byte(fingerprint(after)), Was: revision}
		if revision != nil {
			next.Revision = store.AnyRevision
		}
		err = store.SwapOne(ctx, in, store.Swap{Cells: []store.Cell{{Key: ledgerKey, Value: after.Encode(), Revision: store.AnyRevision}, next}})
		if !errors.Is(err, store.ErrConflict) || ctx.Err() != nil {
			return after, next.Value, err
		}
	}
}

// Accept has a store accept a set, unless it has already. The error of a refusal wraps [deploy.ErrRefused].
func Accept(ctx context.Context, in store.Store, set *Set, now time.Time) (*Binding, deploy.Plan, error) {
	var plan deploy.Plan
	ledger, revision, err := update(ctx, in, func(l *Ledger) (*Ledger, error) {
		l, plan = l.Admit(set, now)
		return l, plan.Err()
	})
	if err != nil {
		return nil, plan, err
	}
	return bind(set, ledger, revision), plan, nil
}

// Refresh is [Accept] for a running build. A store that has lost its whole ledger gets
// the binding's back, since the build's own code may no longer have the stored names.
func (b *Binding) Refresh(ctx context.Context, in store.Store, now time.Time) (*Binding, error) {
	ledger, revision, err := update(ctx, in, func(l *Ledger) (*Ledger, error) {
		if len(l.Builds) == 0 {
			return b.Ledger, nil
		}
		l, plan := l.Admit(b.Set, now)
		if l != nil && b.Ledger.Erasing { // a commit that erases may have outlived that
			l = l.erasing()
		}
		return l, plan.Err()
	})
	if err != nil {
		return nil, err
	}
	return bind(b.Set, ledger, revision), nil
}

// Apply stores an operator's change, which cannot be a rename. Running nodes follow at their next poll.
func Apply(ctx context.Context, in store.Store, change deploy.Change) error {
	if err := checkChange(change); err != nil || change.Verb == deploy.Renames {
		return domain.ErrQueryInvalid.Withf("%v", cmp.Or(err, errors.New("only a build can rename a thing")))
	}
	_, _, err := update(ctx, in, func(l *Ledger) (*Ledger, error) {
		if l = l.clone(); !l.apply(change) {
			return nil, domain.ErrNotFound.Withf("no build has declared the %s %.200q", change.Sort, change.Name)
		}
		if t := l.Find(Key{change.Sort, change.Name}); change.Verb == deploy.Revives && l.IsRetired(t) {
			return nil, domain.ErrRefused.Withf("the %s %s belongs to something that is retired; revive that", change.Sort, change.Name)
		}
		return l, nil
	})
	return err
}
