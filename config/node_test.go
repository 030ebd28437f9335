package config

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func TestAStartedNodeCanBeReadFrom(t *testing.T) {
	bank := rig.NewCounter("bank")
	counters := rig.New(t).Aggregate(bank, "")
	last := saga.NewProjection("bank", "last", saga.Project(bank.Added, func(rows *saga.Rows[rig.Step], step rig.Step) error {
		rows.Put("last", step)
		return nil
	}))
	node, err := Start(t.Context(), "", troupe.Config{
		Aggregates: []domain.Definition{counters}, Projections: []saga.AnyProjection{last}, Store: memory.New(), Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, node.Stop(t.Context())) }()
	_, err = node.Send(t.Context(), bank.Add.To("c", rig.Step{By: 3}).WaitFor(domain.Handled("bank", "last")))
	require.NoError(t, err)

	state, err := troupe.State(t.Context(), node, counters, "c")
	require.NoError(t, err)
	require.EqualValues(t, 3, state.Value.Total)
	row, _, err := troupe.View(node, last).Get(t.Context(), "last")
	require.NoError(t, err)
	require.EqualValues(t, 3, row.By)
}
