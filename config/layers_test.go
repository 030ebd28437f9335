package config

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/store/memory"
)

func TestTheEnvironmentLiesOverTheFileAndThatOverTheCode(t *testing.T) {
	t.Chdir(t.TempDir())
	base := troupe.Config{
		Service: "code", Public: ":1", Internal: ":1", Gossip: ":1", Open: true, Store: memory.New(),
		Peers: map[string][]string{"kept": {"http://code"}, "order-history": {"http://code"}},
	}
	d, err := settle(t, base, `
		store = "data"
		public = {address = ":2", open = false}
		internal.address = ":2"
		admin.token-file = "not-on-this-machine"
		limits.cache-bytes = "1.5GiB"
		[timeouts]
		[wow.peers.billing]
		url = "http://file"
		[permits]
		"*" = ["a"]
		"eu.Sales" = ["b"]`,
		"TROUPE_INTERNAL_ADDRESS=:3\r", "TROUPE_GOSSIP_ADDRESS=", "TROUPE_ADMIN_TOKEN=a=b", "HOME=/",
		"TROUPE_WOW_PEERS_ORDER_HISTORY_URL=http://a, http://b", "TROUPE_WOW_PEERS_ORDER_HISTORY_TIMEOUT=3s",
		"TROUPE_PERMITS_EU_SALES=c", "TROUPE_PERMITS_BACK_OFFICE=d,e")
	require.NoError(t, err)
	assert.Equal(t, troupe.Config{
		Service: "code", Public: ":2", Internal: ":3", Dir: "data", Admin: troupe.Admin{Token: "a=b"}, Limits: troupe.Limits{CacheBytes: 3 << 29},
		Peers:        map[string][]string{"kept": {"http://code"}, "billing": {"http://file"}, "order-history": {"http://a", "http://b"}},
		CallTimeouts: map[string]time.Duration{"order-history": 3 * time.Second},
		Permits:      auth.Permits{"*": {"a"}, "eu.Sales": {"c"}, "back-office": {"d", "e"}},
	}, d.Config)
	assert.Equal(t, map[string][]string{"kept": {"http://code"}, "order-history": {"http://code"}}, base.Peers)
}

func TestFilesAreFoundBesideTheSettingsHoweverTheyWereSaved(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"clean":       func(text string) string { return text },
		"marked CRLF": func(text string) string { return "\uFEFF" + crlf(text) },
		"blank lines": func(text string) string { return "\n\n" + strings.ReplaceAll(text, "\n", "\n\n") },
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return wide
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeKeyPair(t, "node")
			for _, name := range []string{"node.crt", "node.key"} {
				pem, err := os.ReadFile(name)
				require.NoError(t, err)
				write(t, "etc/"+name, save(string(pem)))
			}
			write(t, "etc/keys", save(sampleKey+"\n"+sampleKey+"\n"))
			write(t, "token", save("sesame\n"))
			write(t, "etc/troupe.toml", save("store = 'data'\ngossip.keys-file = 'keys'\n"+
				"[internal.tls]\ncert-file = 'node.crt'\nkey-file = 'node.key'\nca-file = 'node.crt'\n"))

			base := troupe.Config{InternalTLS: &tls.Config{MinVersion: tls.VersionTLS13}}
			d, err := resolve("etc/troupe.toml", []string{"TROUPE_ADMIN_TOKEN_FILE=token"}, base)
			require.NoError(t, err)
			assert.Equal(t, filepath.Join("etc", "data"), d.Dir)
			assert.Equal(t, "sesame", d.Admin.Token)
			assert.Equal(t, [][]byte{[]byte("0123456789abcdef"), []byte("0123456789abcdef")}, d.GossipKeys)
			assert.Len(t, d.InternalTLS.Certificates, 1)
			assert.NotNil(t, d.InternalTLS.RootCAs)
			assert.EqualValues(t, tls.VersionTLS13, d.InternalTLS.MinVersion, "the program's choice is kept")
			assert.Empty(t, base.InternalTLS.Certificates)
		})
	}
}
