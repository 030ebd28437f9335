package main

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var brief = options{Rounds: 1, Warmup: time.Millisecond, Duration: 20 * time.Millisecond, Callers: 8}

func TestEverySideStoresWhatItAcknowledges(t *testing.T) {
	for _, open := range []func(context.Context, string) (system, error){openEmbedded, openActorPerAggregate, openChannel, openRequestEach} {
		m, err := brief.measure(t.Context(), comparison{keys: 10}, side{"side", open}, t.TempDir())
		require.NoError(t, err)
		require.Positive(t, m.throughput)
	}
}

// forgetful acknowledges commands, and keeps none.
type forgetful struct{}

func (forgetful) send(context.Context, string, string, payment) error { return nil }
func (forgetful) total(context.Context, []string) (int64, error)      { return 0, nil }

func TestASideThatLosesCommandsFailsTheRun(t *testing.T) {
	open := func(context.Context, string) (system, error) { return forgetful{}, nil }
	_, err := brief.measure(t.Context(), comparison{keys: 1}, side{"side", open}, t.TempDir())
	require.ErrorContains(t, err, "but 0 are stored")
}
