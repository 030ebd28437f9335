package troupetest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/troupetest"
)

// failing keeps the message with which a check has ended its test.
type failing struct {
	testing.TB
	message string
}

func (f *failing) Fatalf(format string, args ...any) {
	f.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestCheckDeployKeepsItsFileAndRefusesWhatAStoreWould(t *testing.T) {
	file, kind := filepath.Join(t.TempDir(), "testdata", "declarations.json"), domain.Kind{Context: "bank", Name: "note"}
	check := func(events ...string) string {
		var rules []domain.Rule[int]
		for _, name := range events {
			rules = append(rules, domain.Apply(domain.NewEvent[struct{}](kind, name), func(*int, struct{}) {}))
		}
		f, done := &failing{TB: t}, make(chan struct{})
		go func() {
			defer close(done)
			troupetest.CheckDeploy(f, troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(kind, rules...)}}, file)
		}()
		<-done
		return f.message
	}

	t.Setenv("TROUPE_TEST_ACCEPT", "")
	assert.Contains(t, check("written"), "TROUPE_TEST_ACCEPT=1")
	require.NoFileExists(t, file)
	t.Setenv("TROUPE_TEST_ACCEPT", "1")
	assert.Empty(t, check("written"))
	accepted, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Contains(t, check("torn"), "event bank.note.written: it may be stored")

	t.Setenv("TROUPE_TEST_ACCEPT", "")
	assert.Empty(t, check("written"))
	assert.Contains(t, check("written", "torn"), "held:\n  event bank.note.torn")
	after, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, accepted, after)

	require.NoError(t, os.WriteFile(file, nil, 0o600))
	assert.Contains(t, check("torn"), "is empty")
}
