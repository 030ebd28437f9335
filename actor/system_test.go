package actor_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/actor"
)

type secret string

func (secret) Deliver(*tally) { panic("bad message") }

func TestSystemLogsOnlyThroughItsLoggerAndNoMessages(t *testing.T) {
	elsewhere, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer elsewhere.Close()
	var log strings.Builder

	synctest.Test(t, func(*testing.T) {
		stdout, stderr, standard := os.Stdout, os.Stderr, slog.Default()
		defer func() { os.Stdout, os.Stderr = stdout, stderr; slog.SetDefault(standard) }()
		os.Stdout, os.Stderr = elsewhere, elsewhere
		slog.SetDefault(slog.New(slog.NewTextHandler(elsewhere, &slog.HandlerOptions{Level: slog.LevelDebug})))

		ref := actor.Spawn(actor.NewSystem(slog.New(slog.NewTextHandler(&log, nil))), "teller", new(tally))
		ref.Tell(secret("hunter2"))
		ref.Stop()
		<-ref.Stopped()
		ref.Tell(secret("hunter2"))
		synctest.Wait()
	})

	require.Regexp(t, `^\S+ level=ERROR msg="actor panicked" actor=teller\S* panic="bad message" stack=.*secret.*Deliver.*\n$`, log.String())
	require.NotContains(t, log.String(), "hunter2")
	stray, err := os.ReadFile(elsewhere.Name())
	require.NoError(t, err)
	require.Empty(t, string(stray))
}
