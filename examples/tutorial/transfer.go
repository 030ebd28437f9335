package main

import (
	"context"

	"github.com/troupe/troupe/saga"
)

var transfer = saga.New("bank", "transfer",
	saga.Calls(deposit),
	saga.On(paid, func(ctx context.Context, run *saga.Run, e Payment) error {
		_, err := run.Call(ctx, deposit.To(e.To, Amount{e.Pence}))
		return err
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
).Published()
