package main

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/troupetest"
)

func TestAForgottenCustomerLeavesItsInvoices(t *testing.T) {
	whenSubscribed(t, &providerStub{}, func(s *troupetest.Scenario) {
		s.When(report(1, true))
		troupetest.ThenFound(s, directory, byEmail.All(), annID)

		s.As(asAnn).When(domain.Forget(customer).To(annID, domain.Empty{}))
		s.ThenErased("ann@example.com")
		troupetest.ThenFound(s, directory, byEmail.All())
		troupetest.ThenRows(s.InTenant("acme"), revenue, map[string]Money{"2027-03": price})

		s.Advance(60*day).Then(annID, nil)
		s.As(asAdmin).When(refund.To(first, none{})).Then(first, refunded.Of(Refund{price, "root"}))
	})
}

func TestOnlyAnAdministratorDeletesACustomer(t *testing.T) {
	whenSubscribed(t, &providerStub{}, func(s *troupetest.Scenario) {
		deletion := domain.Delete(customer).To(annID, domain.Empty{})
		s.As(asAnn).When(deletion).ThenRejected(domain.ErrForbidden)
		s.As(asAdmin).When(deletion).ThenErased("ann@example.com")
		s.Advance(5*day).As(asProvider).When(report(1, true)).Then(first, paid.Of(price).And(settled.Of(none{})))
		s.Advance(60*day).Then(annID, nil)
		s.As(asAnn).When(signUp.To(annID, SignUp{"ann@example.com", "Europe/London"})).ThenRejected(domain.ErrDeleted)
	})
}

func TestACustomerForgetsOnlyItselfOverHTTP(t *testing.T) {
	t.Parallel()
	d := deploy(t)
	ann, _ := d.join("acme", "ann@example.com")
	bob, _ := d.join("acme", "bob@example.com")
	require.Equal(t, http.StatusNotFound, d.post(ann, "customer/"+bob.name+"/wow.forget", "{}"))
	require.Equal(t, http.StatusOK, d.post(ann, "customer/"+ann.name+"/wow.forget", "{}"))
	d.kill()
	d.start()

	forgotten := await(d, ann, "customer/"+ann.name, func(Customer) bool { return true })
	assert.Equal(t, SignUp{Zone: forgotten.Zone}, forgotten.SignUp)
	assert.Equal(t, "active", forgotten.Status)
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		var page domain.Page[Contact]
		d.get(d.user("acme", "root", roleAdmin), "views/directory?index=by-email", &page)
		assert.Equal(t, []domain.Row[Contact]{{Key: bob.name, Value: Contact{"bob@example.com"}}}, page.Rows)
	}, time.Minute, 20*time.Millisecond)
}
