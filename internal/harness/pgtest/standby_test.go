package pgtest

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPromotedStandbyHasWhatItCaughtUpWithAndNothingLater(t *testing.T) {
	ctx, primary := t.Context(), Own(t)
	require.NoError(t, Exec(ctx, primary.URL(), "CREATE TABLE copied ()"))
	standby, err := primary.NewStandby(ctx)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Close()) })
	require.NoError(t, Exec(ctx, primary.URL(), "CREATE TABLE streamed ()"))

	require.NoError(t, standby.CatchUp(ctx))
	require.NoError(t, standby.Promote(ctx))
	require.NoError(t, Exec(ctx, primary.URL(), "CREATE TABLE lost ()"))

	require.NoError(t, Exec(ctx, standby.URL(), "DROP TABLE copied, streamed"))
	require.ErrorContains(t, Exec(ctx, standby.URL(), "TABLE lost"), "does not exist")
}
