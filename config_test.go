package troupe_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func TestAZeroConfigIsDurableAndOpensNoPort(t *testing.T) {
	t.Chdir(t.TempDir())
	node, err := troupe.Start(t.Context(), troupe.Config{})
	require.NoError(t, err)
	assert.Zero(t, node.Addresses())
	assert.FileExists(t, filepath.Join("troupe-data", "troupe.json"))
	require.NoError(t, node.Stop(t.Context()))
}

func TestABadConfigReportsAllItsFaultsAtOnce(t *testing.T) {
	t.Parallel()
	r, bank := rig.New(t), rig.NewCounter("bank")
	counters := r.Aggregate(bank, "")
	type leaky struct{ hidden int }
	_ = leaky{}.hidden
	_, err := troupe.Start(t.Context(), troupe.Config{
		Service:    "no spaces",
		Aggregates: []domain.Definition{counters, counters, domain.NewAggregate[leaky](domain.Kind{Context: "bank", Name: "Leaky"}), nil},
		Sagas:      []*saga.Saga{saga.New("bank", "calls-out", saga.Calls(rig.NewCounter("far").Add))},
		Dir:        "data", Store: memory.New(),
		Public: "0.0.0.0:80", Internal: "192.0.2.1:90", Gossip: "nowhere", Seeds: []string{"no-port"},
		Permits:      auth.Permits{"sales": {"[a]"}},
		Peers:        map[string][]string{"near": {"ftp://near"}},
		CallTimeouts: map[string]time.Duration{"near": 0},
		Limits:       troupe.Limits{SlotsPerPeer: -1, CommandBytes: 100},
		Timeouts:     troupe.Timeouts{Grace: -time.Second},
	})
	for _, fault := range []string{
		`Service: "no spaces"`, "bank.counter is declared twice", `"Leaky" is not kebab-case`, "hidden is unexported", "aggregate 3 is nil",
		`no URL is known for the context "far"`, "Dir: cannot be set beside Store",
		"Public: 0.0.0.0:80 is beyond loopback", "Internal: 192.0.2.1:90 is beyond loopback", `Gossip: "nowhere"`, `Seeds: "no-port"`,
		`Permits: the pattern "[a]"`, `"ftp://near" is not an http or https URL`, `CallTimeouts: that of "near"`,
		"Limits.SlotsPerPeer: must be positive", "Limits.CommandBytes: must be at least", "Timeouts.Grace: must be positive",
	} {
		assert.ErrorContains(t, err, fault)
	}
}

func TestAnAddressWithoutAHostIsOnLoopback(t *testing.T) {
	t.Parallel()
	at := rig.New(t).Service("bank", 1, nil).Nodes[0].Addresses()
	for _, address := range []string{at.Public, at.Internal, at.Gossip} {
		assert.Regexp(t, `^127\.0\.0\.1:[1-9]`, address)
	}
}

func TestAStartThatFailsNamesTheCauseAndHoldsNothing(t *testing.T) {
	t.Parallel()
	s := rig.New(t).Service("bank", 1, nil)
	quiet, at := slog.New(slog.DiscardHandler), s.Nodes[0].Addresses()
	inUse, newer, free := t.TempDir(), t.TempDir(), t.TempDir()
	holder, err := troupe.Start(t.Context(), troupe.Config{Dir: inUse, Logger: quiet})
	require.NoError(t, err)
	defer func() { assert.NoError(t, holder.Stop(t.Context())) }()
	require.NoError(t, os.WriteFile(filepath.Join(newer, "troupe.json"), []byte(`{"format":3}`), 0o600))

	for cause, config := range map[string]troupe.Config{
		"locked":               {Dir: inUse},
		"it has format 3":      {Dir: newer},
		"the public port":      {Dir: free, Public: at.Public},
		"gossip on":            {Dir: free, Gossip: at.Gossip},
		"its store has the id": {Dir: free, Service: "bank", Seeds: []string{at.Gossip}},
	} {
		config.Logger = quiet
		_, err := troupe.Start(t.Context(), config)
		require.ErrorContains(t, err, cause)
	}
	assert.Len(t, s.Nodes[0].Members(), 1)
}
