package erasure_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/saga"
)

var errBroken = saga.Unrecoverable(errors.New("the handler is broken"))

func (n node) parked() []domain.Parked {
	n.Helper()
	parked, err := n.Parked(n.Context())
	require.NoError(n, err)
	return parked
}

func (n node) awaitParked(version, held int64) {
	n.Helper()
	n.until("it is parked", func() bool {
		parked := n.parked()
		return len(parked) == 1 && !parked[0].Resuming && parked[0].Version == version && parked[0].Held == held
	})
}

// withContacts has a projection that fails at each payment, and at erasures while broken is set.
func withContacts(broken *atomic.Bool) func(*troupe.Config) {
	drop := func(rows *saga.Rows[crm.Person], _ domain.Empty) error {
		if rows.Delete(rows.Source.ID); broken.Load() {
			return errBroken
		}
		return nil
	}
	contacts := saga.NewProjection("crm", "contacts",
		saga.Project(crm.Registered, func(rows *saga.Rows[crm.Person], p crm.Person) error { rows.Put(rows.Source.ID, p); return nil }),
		saga.Project(crm.Paid, func(*saga.Rows[crm.Person], crm.Person) error { return errBroken }),
		saga.Project(domain.Forgotten(crm.Customer), drop), saga.Project(domain.Deleted(crm.Customer), drop))
	return func(c *troupe.Config) { c.Sagas, c.Projections = nil, []saga.AnyProjection{contacts} }
}

func TestSkippingAllThatAProjectionHoldsKeepsTheErasure(t *testing.T) {
	test(t, func(s *service) {
		n := s.start(withContacts(new(atomic.Bool)))
		n.must(crm.Register.To("ann", crm.Person{Email: marker}))
		n.must(crm.Pay.To("ann", crm.Person{}))
		n.must(crm.Pay.To("ann", crm.Person{}))
		n.erase(domain.ActionForget, ann)
		n.awaitParked(2, 3)

		require.NoError(s, n.SkipAll(s.Context(), "crm/contacts@1", ann))
		n.await(ann)
		require.Empty(s, s.holding(marker))
		require.NotEmpty(s, s.holding(`"commits":2`), "the skip counts only what it has dropped")
	})
}

func TestAProjectionCannotSkipAnErasure(t *testing.T) {
	test(t, func(s *service) {
		var broken atomic.Bool
		broken.Store(true)
		n := s.start(withContacts(&broken))
		n.must(crm.Register.To("ann", crm.Person{Email: marker}))
		n.erase(domain.ActionDelete, ann)
		n.awaitParked(2, 1)

		require.ErrorIs(s, n.Skip(s.Context(), "crm/contacts@1", ann), saga.ErrErasing)
		require.ErrorIs(s, n.SkipAll(s.Context(), "crm/contacts@1", ann), saga.ErrErasing)
		broken.Store(false)
		require.NoError(s, n.Resume(s.Context(), "crm/contacts@1", ann))
		n.await(ann)
		require.Empty(s, s.holding(marker))
	})
}

func TestASagaSkipsAnErasureOnlyWhenItIsParkedThere(t *testing.T) {
	test(t, func(s *service) {
		passOn := saga.New("crm", "pass-on",
			saga.On(crm.Registered, func(context.Context, *saga.Run, crm.Person) error { return errBroken }),
			saga.On(domain.Forgotten(crm.Customer), func(context.Context, *saga.Run, domain.Empty) error { return errBroken }))
		n := s.start(func(c *troupe.Config) { c.Sagas = []*saga.Saga{passOn} })
		n.must(crm.Register.To("ann", crm.Person{Email: marker}))
		n.erase(domain.ActionForget, ann)
		n.must(crm.Register.To("ann", crm.Person{Email: bystander}))
		n.awaitParked(1, 3)

		require.NoError(s, n.SkipAll(s.Context(), "crm/pass-on", ann))
		n.awaitParked(2, 2)
		require.NoError(s, n.SkipAll(s.Context(), "crm/pass-on", ann))
		n.await(ann)
		require.Empty(s, n.parked())
	})
}
