package docs_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store/memory"
)

func deleteAccount(ctx context.Context, node *troupe.Node, id string) (domain.ErasureStatus, error) {
	ref := accounts.Kind().Ref(id)
	if status, err := node.Erase(ctx, domain.ErasureRequest{Action: domain.ActionDelete, Ref: ref}); err != nil {
		return status, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return node.AwaitErasure(ctx, ref)
}

func TestAnAccountIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := must(troupe.Start(t.Context(), troupe.Config{Aggregates: []domain.Definition{accounts}, Store: memory.New(), Logger: slog.New(slog.DiscardHandler)}))
		defer func() { require.NoError(t, node.Stop(t.Context())) }()
		must(node.Send(t.Context(), open.To("ann", Amount{1000})))
		status := must(deleteAccount(t.Context(), node, "ann"))
		require.Equal(t, domain.StageComplete, status.Stage)
		require.Less(t, status.Completed.Sub(status.Requested), 5*time.Second)
		t.Log(status.Completed.Sub(status.Requested))
		_, err := troupe.State(t.Context(), node, accounts, "ann")
		require.ErrorIs(t, err, domain.ErrNotFound)
	})
}
