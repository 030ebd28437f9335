package peer

import (
	"context"
	"log/slog"
	"os"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/troupe/troupe/bench/load"
)

// DBOS runs a workflow of two steps for each command, and waits for its result.
// The steps do nothing but return the payment, which DBOS stores.
var DBOS = load.NewSide("DBOS workflows of two steps", load.Database, openWorkflows)

type workflows struct {
	runtime dbos.Context
	pool    *pgxpool.Pool
}

// openWorkflows gives DBOS no cause to dial anything but the database. It would
// with a Conductor key or an enterprise feature, or if this variable were set.
func openWorkflows(ctx context.Context, site load.Site) (load.System, error) {
	if err := os.Unsetenv("DBOS__CLOUD"); err != nil {
		return nil, err
	}
	pool, err := connect(ctx, site)
	if err != nil {
		return nil, err
	}
	runtime, err := dbos.NewContext(ctx, dbos.Config{AppName: "bank", ApplicationVersion: "1", SystemDBPool: pool, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	dbos.RegisterWorkflow(runtime, transfer)
	return workflows{runtime, pool}, dbos.Launch(runtime)
}

func transfer(ctx dbos.Context, payment load.Payment) (int64, error) {
	step := func(context.Context) (load.Payment, error) { return payment, nil }
	if _, err := dbos.RunAsStep(ctx, step, dbos.WithStepName("debit")); err != nil {
		return 0, err
	}
	credited, err := dbos.RunAsStep(ctx, step, dbos.WithStepName("credit"))
	return credited.Amount, err
}

func (w workflows) Send(_ context.Context, command load.Command) error {
	handle, err := dbos.RunWorkflow(w.runtime, transfer, command.Body.Payment, dbos.WithWorkflowID(command.RequestID))
	if err == nil {
		_, err = handle.GetResult()
	}
	return err
}

// Total counts the workflows that are stored as done, with both their steps.
func (w workflows) Total(ctx context.Context) (count int64, err error) {
	err = w.pool.QueryRow(ctx, `
		select count(*) from dbos.workflow_status w where status = 'SUCCESS'
		and (select count(*) from dbos.operation_outputs o where o.workflow_uuid = w.workflow_uuid) = 2`).Scan(&count)
	return count, err
}
