package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// collection asks the provider to screen, charge and refund invoices. A charge's result comes later, by webhook.
func collection(p provider) *saga.Saga {
	current := invoices(Terms{})
	return saga.New("billing", "collection",
		saga.Calls(clearOfFraud, abandon),
		saga.On(issued, func(ctx context.Context, run *saga.Run, e Issue) error {
			verdict, err := p.ask(ctx, run, "screenings", order{Amount: e.Price})
			if verdict.Suspect {
				run.Then(abandon.To(run.Source.ID, Reason{"it looks like fraud"}))
			} else {
				run.Then(clearOfFraud.To(run.Source.ID, none{}))
			}
			return err
		}),
		saga.On(chargeDue, func(ctx context.Context, run *saga.Run, e Charge) error {
			now, err := saga.State(ctx, run, current, run.Source.ID)
			if errors.Is(err, domain.ErrNotFound) { // it has been deleted
				return nil
			}
			if err != nil || now.Value.Status != "open" { // it may have lapsed while the saga was behind
				return err
			}
			_, err = p.ask(ctx, run, "charges", order{Attempt: e.Attempt, Amount: now.Value.Price})
			return err
		}),
		// The provider may have taken the charge all the same, so no other is tried. If it has, its webhook leads to a refund.
		saga.OnGiveUp(chargeDue, func(_ context.Context, run *saga.Run, _ Charge, _ error) error {
			run.Then(abandon.To(run.Source.ID, Reason{"the provider does not answer"}))
			return nil
		}),
		saga.On(refunded, func(ctx context.Context, run *saga.Run, e Refund) error {
			_, err := p.ask(ctx, run, "refunds", order{Amount: e.Amount})
			return err
		}),
		saga.WithPolicy(saga.Policy{Attempts: 10, Timeout: 30 * time.Second}),
	)
}

// provider is the payment provider's API. It acts once for each idempotency key.
type provider struct{ url string }

type order struct {
	Tenant  string          `json:"tenant"`
	Invoice string          `json:"invoice"`
	Attempt int             `json:"attempt,omitzero"`
	Amount  decimal.Decimal `json:"amount"`
}

type answer struct {
	ID      string `json:"id"`
	Suspect bool   `json:"suspect"`
}

// ask is a step, so a handler that runs again gets the stored answer.
func (p provider) ask(ctx context.Context, run *saga.Run, resource string, o order) (answer, error) {
	o.Tenant, o.Invoice = run.Source.Tenant, run.Source.ID
	return saga.Step(ctx, run, resource, func(ctx context.Context, key string) (answer, error) { return p.post(ctx, resource, key, o) })
}

func (p provider) post(ctx context.Context, resource, key string, o order) (a answer, _ error) {
	body, err := json.Marshal(o)
	if err != nil {
		return a, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url+"/"+resource, bytes.NewReader(body))
	if err != nil {
		return a, err
	}
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	if err != nil { // it is not wrapped, since the saga may give up even on a charge that is in doubt
		return a, errors.New("the provider has not answered: " + err.Error())
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return a, fmt.Errorf("the provider answered %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&a)
	return a, err
}
