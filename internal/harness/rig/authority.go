package rig

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"time"
)

// Authority issues certificates for one test.
type Authority struct {
	rig  *Rig
	root tls.Certificate
}

// Authority returns a new one, which nobody else trusts.
func (r *Rig) Authority() *Authority {
	a := &Authority{rig: r}
	a.root = a.sign(&x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign})
	return a
}

// Trust returns a config that trusts the authority, and has no certificate.
func (a *Authority) Trust() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(a.root.Leaf)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}
}

// Issue returns such a config with a certificate for one DNS name or IP address.
func (a *Authority) Issue(host string) *tls.Config {
	template := &x509.Certificate{DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		template = &x509.Certificate{IPAddresses: []net.IP{ip}}
	}
	config := a.Trust()
	config.Certificates = []tls.Certificate{a.sign(template)}
	return config
}

// sign signs with the root or, if there is none yet, with the new key itself.
func (a *Authority) sign(template *x509.Certificate) tls.Certificate {
	must := func(err error) {
		if err != nil {
			a.rig.T.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(err)
	template.Subject.CommonName, template.NotAfter = rand.Text(), time.Now().Add(time.Hour)
	issuer := a.root
	if issuer.Leaf == nil {
		issuer = tls.Certificate{Leaf: template, PrivateKey: private}
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	must(err)
	leaf, err := x509.ParseCertificate(encoded)
	must(err)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: private, Leaf: leaf}
}
