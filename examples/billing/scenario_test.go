package main

import (
	"errors"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/troupetest"
)

const (
	day   = 24 * time.Hour
	annID = "0b0e7c1e-6c1b-4f0a-9d55-3d1f0c8a7e21"
	first = "INV-000001"
)

var (
	price = Money{decimal.RequireFromString("9.99")}

	asAnn      = domain.Principal{Tenant: "acme", Operator: annID, Owner: annID, Roles: []string{roleCustomer}}
	asProvider = domain.Principal{Tenant: "acme", Operator: "provider", Roles: []string{roleProvider}}
	asAdmin    = domain.Principal{Tenant: "acme", Operator: "root", Roles: []string{roleAdmin}}
)

// providerStub says what the provider answers, and counts what it is asked.
type providerStub struct {
	suspect          bool
	down             error
	charges, refunds int
}

// whenSubscribed runs a scenario from the moment that Ann, in London, has subscribed on 20 March.
func whenSubscribed(t *testing.T, p *providerStub, then func(s *troupetest.Scenario)) {
	t.Helper()
	troupetest.Run(t, service(provider{}, Terms{Dunning: 3 * day, Deadline: 10 * day}), func(s *troupetest.Scenario) {
		troupetest.StubStep(s, "screenings", func(_, _ string) (answer, error) { return answer{Suspect: p.suspect}, nil })
		troupetest.StubStep(s, "charges", func(_, _ string) (answer, error) { p.charges++; return answer{}, p.down })
		troupetest.StubStep(s, "refunds", func(_, _ string) (answer, error) { p.refunds++; return answer{}, nil })
		s.StartAt(time.Date(2027, time.March, 20, 12, 0, 0, 0, time.UTC)).As(asAnn)
		s.When(signUp.To(annID, SignUp{"ann@example.com", "Europe/London"}))
		s.When(subscribe.To(annID, price))
		then(s.As(asProvider))
	})
}

func report(attempt int, succeeded bool) domain.Request {
	return reportCharge.To(first, ChargeResult{Charge{attempt}, succeeded})
}

func TestRenewalIsAtLocalMidnightThoughTheClocksChange(t *testing.T) {
	whenSubscribed(t, &providerStub{}, func(s *troupetest.Scenario) {
		midnight := time.Date(2027, time.March, 31, 23, 0, 0, 0, time.UTC) // summer time began on the 28th
		from, err := domain.NewZonedTime(midnight, "Europe/London")
		require.NoError(t, err)
		s.Advance(time.Until(midnight)-time.Second).Then(annID, nil)
		s.Advance(time.Second).Then(annID, renewed.Of(Renewal{price.Amount, from}))
		troupetest.ThenState(s, series, "invoices", Number{2})

		s.As(asAnn).When(unsubscribe.To(annID, none{}))
		s.Advance(60*day).Then(annID, nil)
	})
}

func TestAFailedChargeIsTriedAgainUntilTheInvoiceLapses(t *testing.T) {
	var p providerStub
	whenSubscribed(t, &p, func(s *troupetest.Scenario) {
		for attempt := 1; attempt < maxAttempts; attempt++ {
			s.When(report(attempt, false))
			s.When(report(attempt, true)).ThenRejected(domain.ErrRefused)
			s.Advance(3*day).Then(first, chargeDue.Of(Charge{attempt + 1}))
		}
		s.When(report(maxAttempts, false)).Then(first, chargeFailed.Of(Charge{maxAttempts}).And(lapsed.Of(Reason{"every charge has failed"})))
		assert.Equal(t, maxAttempts, p.charges)
	})
}

func TestMoneyThatComesAfterTheDeadlineGoesBack(t *testing.T) {
	var p providerStub
	whenSubscribed(t, &p, func(s *troupetest.Scenario) {
		s.Advance(10*day).Then(first, lapsed.Of(Reason{"it was not paid and cleared in time"}))
		s.When(report(1, true)).Then(first, paid.Of(price).And(refunded.Of(Refund{Money: price})))
		assert.Equal(t, 1, p.refunds)
	})
}

func TestAnInvoiceThatLooksLikeFraudIsNotCharged(t *testing.T) {
	p := providerStub{suspect: true}
	whenSubscribed(t, &p, func(s *troupetest.Scenario) {
		s.As(asAdmin).When(refund.To(first, none{})).ThenRejected(errNotSettled)
		assert.Zero(t, p.charges)
	})
}

func TestNoOtherChargeFollowsOneThatGotNoAnswer(t *testing.T) {
	p := providerStub{down: errors.New("timeout")}
	whenSubscribed(t, &p, func(s *troupetest.Scenario) {
		s.Advance(9*day).Then(first, nil)
		assert.Equal(t, 1, p.charges)
		s.When(report(1, true)).Then(first, paid.Of(price).And(refunded.Of(Refund{Money: price})))
	})
}

func TestOnlyAnAdministratorRefunds(t *testing.T) {
	whenSubscribed(t, &providerStub{}, func(s *troupetest.Scenario) {
		s.When(report(1, true)).Then(first, paid.Of(price).And(settled.Of(none{})))
		s.As(asAnn).When(refund.To(first, none{})).ThenRejected(domain.ErrForbidden)
		s.As(asAdmin).When(refund.To(first, none{})).Then(first, refunded.Of(Refund{price, "root"}))

		s.When(draw.To("invoices", none{})).ThenRejected(domain.ErrForbidden)
		troupetest.ThenReply(s.AsService().When(draw.To("invoices", none{})), numbered, Number{2})
	})
}

func TestABadSignUpIsToldAllItsFaults(t *testing.T) {
	var v domain.Violations
	SignUp{"ann at example.com", "London"}.Validate(&v)
	assert.Len(t, v.List(), 2)
}
