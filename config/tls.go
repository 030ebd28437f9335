package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// keyPair is the PEM of a port's certificate and private key, which may come from different sources.
type keyPair struct{ certificate, key traced }

var authorities = textual("PEM", func(pem string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM([]byte(pem)) {
		return nil, errors.New("holds no certificate in PEM")
	}
	return pool, nil
})

func (p *keyPair) keys(port pattern) []key {
	half := func(name pattern, to *traced) key {
		return fromFile(assign(port+name, text, func(s setting, pem string) { *to = traced{pem, s.origin} }))
	}
	private := half(".tls.key-file", &p.key)
	private.secret = true
	return []key{half(".tls.cert-file", &p.certificate), private}
}

// pair puts a certificate in place of any that the program has set.
func (d *draft) pair(config **tls.Config, p keyPair) {
	if p == (keyPair{}) {
		return
	}
	if p.certificate.text == "" || p.key.text == "" {
		d.fault(cmp.Or(p.certificate.origin, p.key.origin), errors.New("needs both a cert-file and a key-file"))
		return
	}
	certificate, err := tls.X509KeyPair([]byte(p.certificate.text), []byte(p.key.text))
	if err != nil {
		d.fault(p.certificate.origin, fmt.Errorf("is no pair with %s: %w", p.key.origin, err))
		return
	}
	c := own(config)
	c.Certificates, c.GetCertificate, c.GetClientCertificate = []tls.Certificate{certificate}, nil, nil
}

// trust replaces the authorities for both directions.
func (d *draft) trust(_ setting, pool *x509.CertPool) {
	c := own(&d.InternalTLS)
	c.RootCAs, c.ClientCAs = pool, pool
}

// own replaces a TLS config with a copy that may be changed.
func own(config **tls.Config) *tls.Config {
	if *config = (*config).Clone(); *config == nil {
		*config = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return *config
}
