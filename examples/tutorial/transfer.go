package main

import (
	"context"

	"github.com/troupe/troupe/saga"
)

var transfer = saga.New("bank", "transfer",
	saga.Calls(deposit, refund),
	saga.On(paid, func(ctx context.Context, run *saga.Run, e Payment) error {
		_, err := run.Call(ctx, deposit.To(e.To, Amount{e.Pence}))
		return err
	}),
	saga.OnRejected(deposit, func(_ context.Context, run *saga.Run, rejected saga.Rejected[Amount]) error {
		run.Then(refund.To(run.Source.ID, rejected.Body)) // the source is the payer's account
		return nil
	}),
)

type Total struct {
	Pence uint64 `json:"pence"`
}

var spending = saga.NewProjection("bank", "spending",
	saga.Project(paid, func(rows *saga.Rows[Total], e Payment) error {
		rows.Update(rows.Source.ID, func(total *Total) { total.Pence += uint64(e.Pence) })
		return nil
	}),
	saga.Project(refunded, func(rows *saga.Rows[Total], e Amount) error {
		rows.Update(rows.Source.ID, func(total *Total) { total.Pence -= uint64(e.Pence) })
		return nil
	}),
).Published()
