package main

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/troupetest"
)

func TestOverdueInvoicesComeByAmountUntilTheyArePaidOrLapse(t *testing.T) {
	whenSubscribed(t, &providerStub{}, func(s *troupetest.Scenario) {
		const second, third = "INV-000002", "INV-000003"
		for i, amount := range []string{"100", "25.50"} {
			id := uuid.NewString()
			s.As(domain.Principal{Tenant: "acme", Operator: id, Owner: id, Roles: []string{roleCustomer}})
			s.When(signUp.To(id, SignUp{fmt.Sprintf("c%d@example.com", i), "Europe/London"}))
			s.When(subscribe.To(id, Money{decimal.RequireFromString(amount)}))
		}
		troupetest.ThenFound(s, receivables, overdue.All())
		troupetest.ThenFound(s, receivables, byDebtor.Where(debtor.Is(annID)), first)

		for _, invoice := range []string{first, second, third} {
			s.As(asProvider).When(reportCharge.To(invoice, ChargeResult{Charge{1}, false}))
		}
		troupetest.ThenFound(s, receivables, overdue.All().Descending(), second, third, first)
		troupetest.ThenFound(s, receivables, overdue.Where(owed.AtLeast(decimal.NewFromInt(10))), third, second)

		s.Advance(3 * day).When(reportCharge.To(second, ChargeResult{Charge{2}, true}))
		troupetest.ThenFound(s, receivables, overdue.All(), first, third)
		s.Advance(7 * day).When(report(2, false))
		troupetest.ThenFound(s, receivables, overdue.All())
	})
}

func TestOnlyAnAdministratorSearchesByEmail(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	ann, _ := d.join("acme", "Ann@example.com")
	anna, _ := d.join("acme", "anna@example.com")
	d.join("acme", "ann@example.com") // is declined
	d.join("acme", "bob@example.com")
	d.join("zenith", "annie@example.com")

	const search = "views/directory?index=by-email&email.prefix=ann"
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		var page domain.Page[Contact]
		d.get(d.user("acme", "root", roleAdmin), search, &page)
		assert.Equal(t, []domain.Row[Contact]{{Key: ann.name, Value: Contact{"Ann@example.com"}}, {Key: anna.name, Value: Contact{"anna@example.com"}}}, page.Rows)
	}, time.Minute, 20*time.Millisecond)
	assert.Equal(t, http.StatusForbidden, d.get(ann, search, nil))
}
