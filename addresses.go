package troupe

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"strconv"

	"golang.org/x/net/http/httpguts"
)

func (s *settings) prepareAddresses() {
	if s.Gossip == "" && len(s.Seeds) > 0 {
		s.Gossip = ":0"
	}
	s.public, s.internal, s.gossip = s.address("Public", s.Public), s.address("Internal", s.Internal), s.address("Gossip", s.Gossip)
	if s.gossip.IsValid() && s.Internal == "" {
		s.internal = netip.AddrPortFrom(s.gossip.Addr(), 0)
	}
	s.prepareAdvertisedGossip()
	s.prepareAdvertisedInternal()
	s.checkExposure()
	for _, seed := range s.Seeds {
		if host, port, err := splitAddress(seed); err != nil || host == "" || port == 0 {
			s.fault("Seeds", `%q needs both the host and the port of a node's gossip, as in "localhost:7200"`, seed)
		}
	}
	for i, key := range s.GossipKeys {
		if size := len(key); size != 16 && size != 24 && size != 32 {
			s.fault("GossipKeys", "key %d has %d bytes, not 16, 24 or 32", i+1, size)
		}
	}
}

func (s *settings) prepareAdvertisedGossip() {
	s.advertised.gossip = cmp.Or(s.address("AdvertiseGossip", s.AdvertiseGossip), s.gossip)
	if s.Gossip == "" && s.AdvertiseGossip != "" {
		s.fault("AdvertiseGossip", "needs Gossip")
	} else if s.advertised.gossip.Addr().IsUnspecified() {
		s.fault("AdvertiseGossip", "must name the one address at which other nodes reach %s", s.gossip)
	}
}

func (s *settings) prepareAdvertisedInternal() {
	to := &s.advertised
	switch {
	case s.AdvertiseInternal != "":
		var err error
		to.host, to.port, err = splitAddress(s.AdvertiseInternal)
		if ip, _ := netip.ParseAddr(to.host); err != nil || to.host == "" || ip.IsUnspecified() || !httpguts.ValidHostHeader(s.AdvertiseInternal) {
			s.fault("AdvertiseInternal", `%q needs the one host and the port at which others reach this node, as in "bank-1.internal:7100"`, s.AdvertiseInternal)
		} else if s.Internal == "" && s.Gossip == "" {
			s.fault("AdvertiseInternal", "needs Internal")
		}
	case s.internal.IsValid() && !s.internal.Addr().IsUnspecified():
		to.host = s.internal.Addr().String()
	case s.internal.IsValid() && to.gossip.IsValid():
		to.host = to.gossip.Addr().String()
	}
	if exposed(to.gossip) && isLoopback(to.host) {
		s.fault("Internal", "%s is on loopback, where the nodes that Gossip finds cannot reach it", to.host)
	}
}

func (s *settings) checkExposure() {
	if exposed(s.public) && s.anonymous() {
		s.fault("Public", "%s is beyond loopback; set Authenticate, or state that it is Open", s.public)
	}
	if s.TrustedNetwork {
		return
	}
	const unguarded = "%s is beyond loopback; set %s, or state that the network is trusted with TrustedNetwork"
	if s.internalExposed() && s.InternalTLS == nil {
		s.fault("Internal", unguarded, cmp.Or(s.AdvertiseInternal, s.internal.String()), "InternalTLS")
	}
	if (exposed(s.gossip) || exposed(s.advertised.gossip)) && len(s.GossipKeys) == 0 {
		s.fault("Gossip", unguarded, cmp.Or(s.AdvertiseGossip, s.Gossip), "GossipKeys")
	}
}

// anonymous reports whether the public port takes requests without credentials, although the config does not
// declare it Open.
func (s *settings) anonymous() bool { return s.Authenticate == nil && !s.Open }

// internalExposed reports whether the internal port can be reached from other hosts. That includes a port on
// loopback that is advertised under another host, since a proxy then exposes it.
func (s *settings) internalExposed() bool {
	return exposed(s.internal) || s.advertised.host != "" && !isLoopback(s.advertised.host)
}

func exposed(address netip.AddrPort) bool { return address.IsValid() && !address.Addr().IsLoopback() }

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}

// advertisedAddress returns the address at which others reach the internal port. It is also the node's name in the
// cluster. It is empty if there is no internal port, or if its host is unknown.
func (n *Node) advertisedAddress() string {
	to := n.settings.advertised
	if to.host == "" {
		return ""
	}
	return net.JoinHostPort(to.host, strconv.Itoa(int(cmp.Or(to.port, n.internal.Address().Port()))))
}

func (s *settings) address(field, text string) netip.AddrPort {
	if text == "" {
		return netip.AddrPort{}
	}
	host, port, err := splitAddress(text)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	ip, notIP := netip.ParseAddr(host)
	if err != nil || notIP != nil {
		s.fault(field, "%q is not an IP address or localhost, with a port", text)
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip.Unmap(), port)
}

func splitAddress(text string) (host string, port uint16, err error) {
	host, digits, err := net.SplitHostPort(text)
	number, notPort := strconv.ParseUint(digits, 10, 16)
	return host, uint16(number), errors.Join(err, notPort)
}
