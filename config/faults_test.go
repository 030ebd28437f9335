package config

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
)

func TestTheReferenceShowsTheFaultsAsTheyAreReported(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	write(t, "troupe.toml", "public.adress = ':8080'\ntimeouts.drain = 30")
	t.Setenv("TROUPE_SEEDS", "localhost:7200")
	_, err = Start(t.Context(), "troupe.toml", troupe.Config{})
	require.Error(t, err)
	assert.Contains(t, string(page), "```text\n"+err.Error()+"\n```")
}

// fault returns the error for a line of the file, or for a variable.
func fault(t *testing.T, given string) string {
	t.Helper()
	file, environment := given, []string(nil)
	if strings.HasPrefix(given, variablePrefix) {
		file, environment = "", []string{given}
	}
	_, err := settle(t, troupe.Config{}, file, environment...)
	require.Error(t, err, given)
	return err.Error()
}

func TestAFaultNamesItsCause(t *testing.T) {
	t.Chdir(t.TempDir())
	writeKeyPair(t, "a")
	writeKeyPair(t, "b")
	write(t, "large", strings.Repeat("x", maxFile+1))
	for given, wanted := range map[string]string{
		"limits.cache_bytes = 1":               "nearest key is limits.cache-bytes",
		"[admin]\nstore = 'data'":              "admin.store in troupe.toml: is unknown; the nearest key is store",
		"public = ':8080'":                     "nearest key is public.address",
		"peers.order-history.url = 'x'":        "nearest key is wow.peers.order-history.url",
		"[limitz]":                             "limitz in troupe.toml: is unknown",
		`"\u001b[2J" = 1`:                      `\x1b[2J in troupe.toml`,
		"TROUPE_WOW_PEERS_ORDER_HISTORY_ULR=x": "nearest variable is TROUPE_WOW_PEERS_ORDER_HISTORY_URL",
		"TROUPE_TIMEOUTS_CALL=5":               `TROUPE_TIMEOUTS_CALL in the environment: "5": must be a duration`,
		"timeouts.call = 1.5":                  "must be a duration",
		"wow.peers.a.timeout = '0s'":           "must be a duration above 0",
		"wow.peers.a.timeout = '1s'":           "needs wow.peers.a.url",
		"wow.peers.a.url = ['http://a', 'b']":  "item 2 must be an http or https URL",
		"limits.commands = 0":                  "above 0",
		"limits.cache-bytes = '1,5GiB'":        "must be a size",
		"public.address = 8080":                `"8080": must be an address`,
		"public.open = 'yes'":                  "must be true or false",
		"service = 'a b'":                      "must be letters",
		"gossip.seeds = [':7200']":             "item 1 must be a host and a port",
		"admin.address = 'node-1:80'":          "must be an address",
		"store = 7":                            "must be text",
		"TROUPE_STORE=":                        "is empty",
		"TROUPE_ADMIN_TOKEN= ":                 "is empty",
		"TROUPE_GOSSIP_KEYS=":                  "is empty",
		"store = 'a'\nstore-file = 'b'":        "store-file in troupe.toml: cannot be set beside store",
		"store = 'a'\nstore = 'b'":             "store is already defined",
		"\ntimeouts.call = 10s":                "troupe.toml: line 2, column",
		"admin.token-file = 'large'":           "larger than 1 MiB",
		"internal.tls.ca-file = 'none'":        `"none": cannot be read`,
		"internal.tls.ca-file = 'a.key'":       "holds no certificate",
		"public.tls.cert-file = 'a.crt'":       "needs both",

		"admin.tls = {cert-file = 'a.crt', key-file = 'b.key'}": "is no pair with admin.tls.key-file",
	} {
		assert.Contains(t, fault(t, given), wanted)
	}
	assert.NotContains(t, fault(t, "admin.tls = {cert-file = 'none', key-file = 'a.key'}"), "needs both")
	_, err := resolve("missing.toml", nil, troupe.Config{})
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestNoFaultShowsASecret(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "keys", "8675309")
	for _, given := range []string{
		"admin.token = 8675309", "admin.token = 8675309_", "admin.token = 867530986753098675309", "admin.tokn = '8675309'",
		"admin.token-file = '8675309'", "gossip.keys = ['8675309']", "gossip.keys-file = 'keys'", "public.tls.key-file = '8675309'",
		"store = 'mysql://u:8675309@localhost'", "store = 'postgres:/u:8675309@localhost'", "store = 'host=localhost password=8675309'",
		"store = 'postgres://u:a@8675309@localhost'", "store = 'postgres://localhost:1/8675309@localhost'",
		"wow.peers.a.url = 'ftp://u:8675309@localhost'", "wow.peers.a.url = 'http://localhost?token=8675309'",
		"TROUPE_PUBLIC_ADDRESS=u:8675309@localhost:1", "TROUPE_STORE_URL=postgres://u:8675309@localhost",
	} {
		assert.NotContains(t, fault(t, given), "8675309")
	}
}
