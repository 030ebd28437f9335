package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// keyPair is the PEM of a port's certificate and private key, which may come from different sources.
type keyPair struct{ certificate, key string }

var authorities = textual("PEM", func(pem string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM([]byte(pem)) {
		return nil, errors.New("holds no certificate in PEM")
	}
	return pool, nil
})

func (p *keyPair) keys(port pattern) []key {
	private := fromFile(field(port+".tls.key-file", text, &p.key))
	private.secret = true
	return []key{fromFile(field(port+".tls.cert-file", text, &p.certificate)), private}
}

// pair installs a port's certificate and key, replacing any that the program has set.
func (d *draft) pair(config **tls.Config, p keyPair, settings layer, port string) {
	public, private := settings[port+".tls.cert"].origin, settings[port+".tls.key"].origin
	if (public == "") != (private == "") {
		d.fault(cmp.Or(public, private), errors.New("needs both a cert-file and a key-file"))
	}
	if p.certificate == "" || p.key == "" { // not set, or its fault was already reported
		return
	}
	certificate, err := tls.X509KeyPair([]byte(p.certificate), []byte(p.key))
	if err != nil {
		d.fault(public, fmt.Errorf("is no pair with %s: %w", private, err))
		return
	}
	c := cloneTLS(config)
	c.Certificates, c.GetCertificate, c.GetClientCertificate = []tls.Certificate{certificate}, nil, nil
}

// trust replaces the trusted authorities, for both incoming and outgoing connections.
func (d *draft) trust(_ setting, pool *x509.CertPool) {
	c := cloneTLS(&d.InternalTLS)
	c.RootCAs, c.ClientCAs = pool, pool
}

// cloneTLS replaces a TLS config with a copy that may be changed.
func cloneTLS(config **tls.Config) *tls.Config {
	if *config = (*config).Clone(); *config == nil {
		*config = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return *config
}
