package main

import (
	"testing"

	"github.com/troupe/troupe/troupetest"
)

func TestAPaymentArrives(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.Given("ann", deposited.Of(Amount{100}))
		s.Given("bob", deposited.Of(Amount{0}))
		s.When(pay.To("ann", Payment{"bob", 30})).Then("bob", deposited.Of(Amount{30}))
		s.When(pay.To("ann", Payment{"bob", 71})).ThenRejected(errOverdrawn)
		troupetest.ThenRows(s, spending, map[string]Total{"ann": {30}})
	})
}

func TestAPaymentToAMistypedPayeeIsRefunded(t *testing.T) {
	troupetest.Run(t, service, func(s *troupetest.Scenario) {
		s.Given("ann", deposited.Of(Amount{100}))
		s.Given("bob", deposited.Of(Amount{0}))
		for _, typo := range []string{"bbo", "bob ", ""} { // the last two are not even valid ids
			payment := Payment{typo, 30}
			s.When(pay.To("ann", payment)).Then("ann", paid.Of(payment).And(refunded.Of(Amount{30})))
		}
		troupetest.ThenState(s, accounts, "ann", Account{Balance: 100})
		troupetest.ThenRows(s, spending, map[string]Total{"ann": {0}})
		s.When(pay.To("ann", Payment{"bob", 100})).Then("bob", deposited.Of(Amount{100}))
	})
}
