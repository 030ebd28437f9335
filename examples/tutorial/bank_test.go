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
