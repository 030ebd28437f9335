package config

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/internal/harness/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, rig.IgnoreLastProbe()) }

func write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

// settle resolves a troupe.toml in the working directory.
func settle(t *testing.T, base troupe.Config, file string, environment ...string) (*draft, error) {
	t.Helper()
	write(t, "troupe.toml", file)
	return resolve("troupe.toml", environment, base)
}

// writeKeyPair writes name.crt and name.key, for loopback.
func writeKeyPair(t *testing.T, name string) {
	t.Helper()
	pair := (&rig.Rig{T: t}).Authority().Issue("127.0.0.1").Certificates[0]
	private, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	require.NoError(t, err)
	write(t, name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	write(t, name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
}
