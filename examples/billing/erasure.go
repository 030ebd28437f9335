package main

import (
	"context"
	"errors"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// A customer's e-mail address is personal, and is in no other aggregate's events. An invoice names
// its customer only by id, so it is kept when that is forgotten or deleted. Ids are never erased, so
// the hash that keeps an address unique stays, and the address stays taken.
//
// A customer or an administrator forgets with POST /billing/customer/{id}/wow.forget.

// offboarding stops billing a customer that is forgotten, since nobody could be told of the invoices.
var offboarding = saga.New("billing", "offboarding",
	saga.Calls(unsubscribe),
	saga.On(domain.Forgotten(customer), func(ctx context.Context, run *saga.Run, _ domain.Empty) error {
		_, err := run.Call(ctx, unsubscribe.To(run.Source.ID, none{}))
		if errors.Is(err, domain.ErrDeleted) {
			return nil
		}
		return err
	}),
)

// dropContact is what forgetting and deleting do to the directory.
func dropContact(rows *saga.Rows[Contact], _ domain.Empty) error {
	rows.Delete(rows.Source.ID)
	return nil
}
