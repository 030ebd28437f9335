package troupe

import (
	"crypto/tls"
	"crypto/x509"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These settle configs without starting them, since tests listen on loopback only.

var (
	someCertificate = []tls.Certificate{{}}
	someMutualTLS   = &tls.Config{Certificates: someCertificate, RootCAs: x509.NewCertPool()}
	someKeys        = [][]byte{make([]byte, 32)}
)

func TestUnsafeOrUnreachableAddressesAreRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fault  string
		config Config
	}{
		{"Public: 0.0.0.0:443 is beyond loopback", Config{Public: "0.0.0.0:443", TLS: &tls.Config{Certificates: someCertificate}}},
		{"set InternalTLS", Config{Gossip: "192.0.2.1:1", GossipKeys: someKeys}},
		{"set GossipKeys", Config{Gossip: "192.0.2.1:1", InternalTLS: someMutualTLS}},
		{"Internal: bank.example:1 is beyond loopback", Config{Internal: ":1", AdvertiseInternal: "bank.example:1"}},
		{"Gossip: 192.0.2.1:1 is beyond loopback", Config{Gossip: ":1", AdvertiseGossip: "192.0.2.1:1"}},
		{"AdvertiseGossip: must name the one address", Config{Gossip: "0.0.0.0:1", TrustedNetwork: true}},
		{"AdvertiseGossip: needs Gossip", Config{AdvertiseGossip: ":1"}},
		{"AdvertiseInternal: needs Internal", Config{AdvertiseInternal: "localhost:1"}},
		{`Seeds: ":7200" needs both the host and the port`, Config{Seeds: []string{":7200"}}},
		{`AdvertiseInternal: ":1" needs the one host`, Config{Internal: ":1", AdvertiseInternal: ":1"}},
		{"needs the one host", Config{Internal: ":1", AdvertiseInternal: "0.0.0.0:1"}},
		{"needs the one host", Config{Internal: ":1", AdvertiseInternal: "a/b:1"}},
		{"Internal: 127.0.0.1 is on loopback", Config{Internal: ":1", Gossip: "192.0.2.1:1", TrustedNetwork: true}},
		{"key 2 has 6 bytes", Config{GossipKeys: [][]byte{someKeys[0], []byte("secret")}}},
		{"TLS: has no certificate", Config{TLS: &tls.Config{}}},
		{"InternalTLS: needs RootCAs", Config{InternalTLS: &tls.Config{Certificates: someCertificate}}},
		{"InternalTLS: needs Certificates", Config{InternalTLS: &tls.Config{RootCAs: x509.NewCertPool()}}},
		{"InsecureSkipVerify", Config{InternalTLS: &tls.Config{InsecureSkipVerify: true}}},
		{"would bypass InternalTLS", Config{InternalTLS: someMutualTLS, Peers: map[string][]string{"shop": {"http://shop.example"}}}},
	} {
		_, err := newSettings(c.config)
		assert.ErrorContains(t, err, c.fault)
	}
}

func TestPortsOnAllInterfacesAreKnownByTheAdvertisedHost(t *testing.T) {
	t.Parallel()
	for _, config := range []Config{{InternalTLS: someMutualTLS, GossipKeys: someKeys}, {TrustedNetwork: true}} {
		config.Internal, config.Gossip, config.AdvertiseGossip = "0.0.0.0:7100", "0.0.0.0:7200", "192.0.2.1:0"
		s, err := newSettings(config)
		require.NoError(t, err)
		assert.Equal(t, "192.0.2.1", s.advertised.host)
	}
}
