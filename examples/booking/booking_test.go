package main

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/troupetest"
)

var theatre = troupe.Config{Aggregates: []domain.Definition{bookings}}

func TestABookingExpiresUnlessItIsPaid(t *testing.T) {
	troupetest.Run(t, theatre, func(s *troupetest.Scenario) {
		s.When(hold.To("b1", Hold{"A1", 15 * time.Minute}))
		s.Advance(14*time.Minute).Then("b1", nil)
		s.Advance(time.Minute).Then("b1", expired.Of(none{}))
		s.When(pay.To("b1", none{})).ThenRejected(errNotHeld)
	})
}

func TestAPaidBookingStays(t *testing.T) {
	troupetest.Run(t, theatre, func(s *troupetest.Scenario) {
		s.When(hold.To("b1", Hold{"A1", 15 * time.Minute}))
		s.When(pay.To("b1", none{})).Then("b1", paid.Of(none{}))
		s.Advance(365*24*time.Hour).Then("b1", nil)
		troupetest.ThenState(s, bookings, "b1", Booking{"A1", "paid"})
	})
}

func TestTheProgramRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { require.NoError(t, run(t.Context(), time.Second)) })
}
