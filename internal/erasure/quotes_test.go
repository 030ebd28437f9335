package erasure_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/crm"
	"github.com/troupe/troupe/saga"
)

var letter = note.Ref("letter")

// learning is a way in which a saga learns ann's address while it handles another aggregate.
type learning func(context.Context, *saga.Run) (string, error)

func byReading(ctx context.Context, run *saga.Run) (string, error) {
	customer, err := saga.State(ctx, run, crm.Customers, "ann")
	return customer.Value.Email, err
}

func byReply(ctx context.Context, run *saga.Run) (string, error) {
	result, err := run.Call(ctx, crm.Register.To("ann", crm.Person{Email: marker}))
	if err != nil {
		return "", err
	}
	greeting, err := crm.Greeting.In(result)
	return greeting.Email, err
}

// withMailer has a saga that keeps the address in a step. If it fails, its reason quotes the address.
func withMailer(learn learning, fails bool) func(*troupe.Config) {
	mailer := saga.New("crm", "mailer", saga.Calls(crm.Register), saga.On(domain.NewEvent[plain](note, "written"), func(ctx context.Context, run *saga.Run, _ plain) error {
		address, err := learn(ctx, run)
		if err == nil {
			_, err = saga.Step(ctx, run, "label", func(context.Context, string) (string, error) { return address, nil })
		}
		if err == nil && fails {
			err = saga.Unrecoverable(fmt.Errorf("%s has bounced", address))
		}
		return err
	}))
	return func(c *troupe.Config) {
		c.Aggregates, c.Sagas = []domain.Definition{crm.Customers, notes[plain]()}, []*saga.Saga{mailer}
	}
}

// mail returns once the mailer has stored ann's address.
func (n node) mail(way string) {
	n.Helper()
	email := marker
	if way == "reply" { // the same address would be rejected
		email = "old@example.com"
	}
	n.must(crm.Register.To("ann", crm.Person{Email: email}))
	n.must(write[plain]().To(letter.ID, plain{}))
	n.until("the step is stored", func() bool { return len(n.holding(`"step":"label"`)) > 0 })
}

func eachWay(t *testing.T, run func(s *service, way string, learn learning)) {
	t.Helper()
	t.Parallel()
	for way, learn := range map[string]learning{"read": byReading, "reply": byReply} {
		t.Run(way, func(t *testing.T) { test(t, func(s *service) { run(s, way, learn) }) })
	}
}

func TestAnotherAggregatesFinishedStepsGo(t *testing.T) {
	eachWay(t, func(s *service, way string, learn learning) {
		n := s.start(withMailer(learn, false))
		n.mail(way)
		n.erase(domain.ActionForget, ann)
		n.await(ann)
		require.Empty(s, s.holding(marker))
	})
}

func TestAnotherAggregatesUnfinishedStepsAreWaitedFor(t *testing.T) {
	eachWay(t, func(s *service, way string, learn learning) {
		n := s.start(withMailer(learn, true))
		n.mail(way)
		n.awaitParked(1, 1)
		n.erase(domain.ActionForget, ann)
		require.Equal(s, []string{"saga crm/mailer has stored its values for an unfinished commit of crm.note/(0)/letter"}, n.waits(ann))

		require.NoError(s, n.Skip(s.Context(), "crm/mailer", letter))
		n.await(ann)
		require.Empty(s, s.holding(marker))
	})
}

func TestARetiredSagaKeepsNothingUnderAnotherAggregate(t *testing.T) {
	eachWay(t, func(s *service, way string, learn learning) {
		n := s.start(withMailer(learn, true))
		n.mail(way)
		n.awaitParked(1, 1)
		n.crash()
		n = s.start(withMailer(learn, true), func(c *troupe.Config) {
			c.Sagas, c.Changes = nil, []deploy.Change{deploy.Retire(deploy.Saga, "crm/mailer")}
		})
		n.erase(domain.ActionForget, ann)
		n.await(ann)
		require.Empty(s, s.holding(marker))
	})
}

func TestTheReasonOfAnotherAggregatesEarlierSkipGoes(t *testing.T) {
	eachWay(t, func(s *service, way string, learn learning) {
		n := s.start(withMailer(learn, true))
		n.mail(way)
		n.awaitParked(1, 1)
		require.NoError(s, n.Skip(s.Context(), "crm/mailer", letter))
		s.until("the journal is swept", func() bool { return !slices.Contains(s.holding(marker), "journal") })
		require.Contains(s, s.holding(marker), "skip")

		n.erase(domain.ActionForget, ann)
		n.await(ann)
		require.Empty(s, s.holding(marker))
		require.Empty(s, s.holding("skip-read/"))
	})
}

func TestDeletingATenantRemovesTheLinksOfItsSkips(t *testing.T) {
	test(t, func(s *service) {
		n, tenant := s.start(withMailer(byReading, true)), domain.Ref{Tenant: domain.DefaultTenant}
		n.mail("read")
		n.awaitParked(1, 1)
		require.NoError(s, n.Skip(s.Context(), "crm/mailer", letter))
		s.until("the journal is swept", func() bool { return !slices.Contains(s.holding(marker), "journal") })
		require.NotEmpty(s, s.holding("skip-read/"))

		n.erase(domain.ActionDeleteTenant, tenant)
		n.await(tenant)
		require.Empty(s, s.holding("skip-read/"))
	})
}
