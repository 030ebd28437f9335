package cli

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/troupe/troupe/remote/admin"
)

// trust holds the flag that names the trusted certificate authorities.
type trust struct {
	CA string `name:"ca" env:"TROUPE_CA" placeholder:"FILE" help:"Certificates in PEM to trust instead of the system's."`
}

func (f trust) tls() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA == "" {
		return config, nil
	}
	data, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, fmt.Errorf("--ca: %w", err)
	}
	if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
		return nil, fmt.Errorf("--ca: %s holds no certificate in PEM", f.CA)
	}
	return config, nil
}

// adminPort holds the flags of a command that talks to a node's admin port.
type adminPort struct {
	Admin string `required:"" env:"TROUPE_ADMIN" placeholder:"URL" help:"The admin port of any of the service's nodes."`
	Token string `env:"TROUPE_ADMIN_TOKEN" help:"A bearer token for that port."`
	trust
}

// ProvideClient is called by kong, to make the client that it passes to the command's Run.
func (f *adminPort) ProvideClient(t *terminal) (*admin.Client, error) {
	config, err := f.tls()
	if err != nil {
		return nil, err
	}
	client, err := admin.NewClient(f.Admin, admin.Options{Token: f.Token, TLS: config})
	if err != nil {
		return nil, usageError{fmt.Errorf("--admin: %w", err)}
	}
	t.hangUp = client.Close
	return client, nil
}
