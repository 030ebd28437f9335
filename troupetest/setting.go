package troupetest

import (
	"cmp"
	"time"

	"github.com/troupe/troupe/domain"
)

// StartAt sets the clock, which otherwise starts at midnight UTC on 1 January 2000 and cannot be set to
// before that. It must come before the first step. A [Scenario.Given] is stored at the time that was set last.
func (s *Scenario) StartAt(at time.Time) *Scenario {
	s.t.Helper()
	switch {
	case s.node != nil:
		s.t.Fatal("StartAt must come before the first step or check")
	case at.Before(time.Now()):
		s.t.Fatalf("the clock is at %s, and cannot go back to %s", time.Now().UTC(), at)
	case at.Year() > lastYear:
		s.t.Fatalf("the clock cannot start after the year %d", lastYear)
	}
	time.Sleep(time.Until(at))
	return s
}

// lastYear leaves room in a bubble's clock, which ends in 2262, for the scenario's longest timer.
const lastYear = 2100

// InTenant makes the steps and checks that follow work in a tenant. A request that names another keeps its own.
func (s *Scenario) InTenant(tenant string) *Scenario {
	s.t.Helper()
	if err := domain.CheckID(tenant); err != nil {
		s.t.Fatalf("the tenant id %v", err)
	}
	s.tenant = tenant
	return s
}

// As makes a principal the sender of the commands that follow, as [troupe.As] does. One with no tenant has
// the scenario's. The checks still see everything.
func (s *Scenario) As(sender domain.Principal) *Scenario {
	s.t.Helper()
	if s.sender = &sender; sender.Tenant != "" {
		s.InTenant(sender.Tenant)
	}
	return s
}

// AsService makes the service itself the sender again.
func (s *Scenario) AsService() *Scenario {
	s.sender = nil
	return s
}

func (s *Scenario) currentTenant() string { return cmp.Or(s.tenant, domain.DefaultTenant) }

// names reports whether an id in a check means an aggregate. Until the scenario has a tenant, it means those of all.
func (s *Scenario) names(id string, ref domain.Ref) bool {
	return ref.ID == id && (s.tenant == "" || ref.Tenant == s.tenant)
}
