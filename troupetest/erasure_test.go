package troupetest

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

type member struct {
	Email string `json:"email" troupe:"personal"`
	Note  string `json:"note"`
}

var (
	memberKind = domain.Kind{Context: "club", Name: "member"}
	joined     = domain.NewEvent[member](memberKind, "joined")
	forgetAnn  = domain.Forget(memberKind).To("ann", domain.Empty{})
)

func club(apply func(*string, member), project func(*saga.Rows[string], member) error, erase func(*saga.Rows[string], domain.Empty) error) troupe.Config {
	return troupe.Config{
		Aggregates: []domain.Definition{domain.NewAggregate(memberKind, domain.Apply(joined, apply))},
		Projections: []saga.AnyProjection{saga.NewProjection("club", "list",
			saga.Project(joined, project), saga.Project(domain.Forgotten(memberKind), erase), saga.Project(domain.Deleted(memberKind), erase))},
	}
}

func TestAScenarioFindsWhatForgettingMissesOrBreaks(t *testing.T) {
	keep := func(email *string, m member) { *email = m.Email }
	byID := func(rows *saga.Rows[string], m member) error { rows.Put(rows.Source.ID, m.Email); return nil }
	drop := func(rows *saga.Rows[string], _ domain.Empty) error { rows.Delete(rows.Source.ID); return nil }
	failure := func(config troupe.Config, note string) string {
		return failureOf(t, config, func(s *Scenario) {
			s.Given("ann", joined.Of(member{"ann@example.com", note}))
			s.When(forgetAnn).Then("ann", domain.Forgotten(memberKind).Of(domain.Empty{})).ThenErased("Ann@Example.com")
		})
	}
	assert.Empty(t, failure(club(keep, byID, drop), ""))
	assert.Contains(t, failure(club(keep, byID, drop), "write to ann@example.com"), `is still in the event "joined" of club.member/(0)/ann at version 1`)
	assert.Contains(t, failure(club(keep, byID, func(*saga.Rows[string], domain.Empty) error { return nil }), ""), "is still in a row")

	byHost := func(rows *saga.Rows[string], m member) error {
		_, host, _ := strings.Cut(m.Email, "@")
		rows.Put(host, "seen")
		return nil
	}
	assert.Contains(t, failure(club(keep, byHost, drop), ""), "once it is rebuilt from erased events, club/list@1 parks")
	initial := func(first *string, m member) { *first = m.Email[:1] }
	assert.Contains(t, failure(club(initial, byID, drop), ""), `once it is forgotten, its personal fields are zero, and the event "joined" cannot be applied`)
}

func TestASagaPassesForgettingOnToAStub(t *testing.T) {
	elsewhere := domain.Delete(domain.Kind{Context: "mail", Name: "subscriber"})
	Run(t, troupe.Config{
		Aggregates: []domain.Definition{domain.NewAggregate(memberKind, domain.Apply(joined, func(*string, member) {}))},
		Sagas: []*saga.Saga{saga.New("club", "leaving", saga.Calls(elsewhere),
			saga.On(domain.Forgotten(memberKind), func(_ context.Context, run *saga.Run, _ domain.Empty) error {
				run.Then(elsewhere.To(run.Source.ID, domain.Empty{}))
				return nil
			}))},
	}, func(s *Scenario) {
		Stub(s, elsewhere, nil)
		s.Given("ann", joined.Of(member{})).When(forgetAnn).ThenCalls(elsewhere.To("ann", domain.Empty{}))
	})
}
