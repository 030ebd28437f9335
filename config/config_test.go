package config

import (
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/pgtest"
)

var quiet = troupe.Config{Logger: slog.New(slog.DiscardHandler)}

func TestAStopFreesTheDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "troupe.toml", "store = 'data'")
	for range 2 {
		node, err := Start(t.Context(), "troupe.toml", quiet)
		require.NoError(t, err)
		require.NoError(t, node.Stop(t.Context()))
	}
	assert.FileExists(t, "data/troupe.json")
}

// The check for leaked goroutines finds a pool that is left open.
func TestAURLAndSeedsMakeAClusterAndLeaveNothingOpen(t *testing.T) {
	t.Setenv("TROUPE_STORE", pgtest.Database(t))
	t.Setenv("TROUPE_GOSSIP_ADDRESS", ":0")
	first, err := Start(t.Context(), "", quiet)
	require.NoError(t, err)
	defer func() { assert.NoError(t, first.Stop(t.Context())) }()

	t.Setenv("TROUPE_GOSSIP_SEEDS", first.Addresses().Gossip)
	second, err := Start(t.Context(), "", quiet)
	require.NoError(t, err)
	assert.Eventually(t, func() bool { return len(second.Members()) == 2 }, time.Minute, 10*time.Millisecond)
	assert.NoError(t, second.Stop(t.Context()))
	assert.NoError(t, second.Stop(t.Context()))

	t.Setenv("TROUPE_PUBLIC_ADDRESS", first.Addresses().Internal)
	_, err = Start(t.Context(), "", quiet)
	assert.ErrorContains(t, err, "address already in use")
}

func TestADatabaseThatCannotBeOpenedKeepsItsPassword(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	host := listener.Addr().String()
	for _, rest := range []string{
		"u:8675309@" + host, "u:8675309%zz@" + host, "u:8675309@" + host + "?sslmode=maybe", host + "?password=8675309&sslmode=maybe",
		host + "?password=8675309%zz", "u:8675309@" + host + "?pool_max_conns=many",
	} {
		t.Setenv("TROUPE_STORE", "postgres://"+rest)
		_, err := Start(t.Context(), "", quiet)
		require.ErrorContains(t, err, "TROUPE_STORE in the environment")
		assert.NotContains(t, err.Error(), "8675309")
	}
}
