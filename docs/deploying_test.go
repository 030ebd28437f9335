package docs_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
	"github.com/troupe/troupe/troupetest"
)

func TestDeploy(t *testing.T) {
	troupetest.CheckDeploy(t, troupe.Config{Aggregates: []domain.Definition{accounts}}, "testdata/declarations.json")
}

func Example_renaming() {
	named := func(name string) []*saga.Saga {
		return []*saga.Saga{saga.New("bank", name, saga.On(sent, func(context.Context, *saga.Run, Transfer) error { return nil }))}
	}
	config := troupe.Config{Aggregates: []domain.Definition{accounts}, Sagas: named("transfer"), Store: memory.New(), Logger: slog.New(slog.DiscardHandler)}
	_, stop := start(config)
	stop()

	config.Sagas = named("settle")
	_, err := troupe.Start(ctx, config)
	fmt.Println(err)

	config.Changes = []deploy.Change{deploy.Rename(deploy.Saga, "bank/transfer", "bank/settle")}
	_, stop = start(config)
	stop()
	// Output:
	// troupe: this build would lose, repeat or strand work that is in the store:
	//   saga bank/transfer: this build lacks it; add to Config.Changes either deploy.Rename(deploy.Saga, "bank/transfer", "bank/settle") or deploy.Retire(deploy.Saga, "bank/transfer")
}
