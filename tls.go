package troupe

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/remote/discovery"
)

func hasCertificate(config *tls.Config) bool {
	return len(config.Certificates) > 0 || config.GetCertificate != nil || config.GetConfigForClient != nil
}

// prepareTLS replaces InternalTLS with a copy that makes each end verify the other.
func (s *settings) prepareTLS() {
	if s.TLS != nil && !hasCertificate(s.TLS) {
		s.fault("TLS", "has no certificate")
	}
	if s.InternalTLS == nil {
		return
	}
	mutual := s.InternalTLS.Clone()
	mutual.ClientAuth = tls.RequireAndVerifyClientCert
	mutual.NextProtos = nil // the port and each of its clients name those that they speak
	mutual.ClientCAs, mutual.RootCAs = cmp.Or(mutual.ClientCAs, mutual.RootCAs), cmp.Or(mutual.RootCAs, mutual.ClientCAs)
	if mutual.RootCAs == nil {
		s.fault("InternalTLS", "needs RootCAs, or any certificate from a public authority would open the port")
	}
	if len(mutual.Certificates) == 0 && (mutual.GetCertificate == nil || mutual.GetClientCertificate == nil) {
		s.fault("InternalTLS", "needs Certificates, or both GetCertificate and GetClientCertificate")
	}
	if mutual.InsecureSkipVerify || mutual.GetConfigForClient != nil {
		s.fault("InternalTLS", "may set neither InsecureSkipVerify nor GetConfigForClient, which bypass the check of peers")
	}
	s.InternalTLS = mutual
}

// peerClient returns the URL scheme of the other nodes' internal ports, and a client that those ports accept. The
// caller keeps the client, and closes its idle connections when it is done.
func (s *settings) peerClient() (scheme string, client *http.Client) {
	if scheme = "http"; s.InternalTLS != nil {
		scheme = "https"
	}
	return scheme, &http.Client{Transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: s.Timeouts.CallConnect}).DialContext, IdleConnTimeout: time.Minute,
		TLSClientConfig: s.InternalTLS.Clone(), TLSHandshakeTimeout: s.Timeouts.CallConnect,
	}}
}

const plainCallsFault = "calls to %q would bypass InternalTLS; give it https URLs, or state TrustedNetwork"

// bypassesTLS reports whether a call to the URL would go unencrypted, although the config relies on InternalTLS.
func (s *settings) bypassesTLS(url string) bool {
	return s.InternalTLS != nil && !s.TrustedNetwork && strings.HasPrefix(strings.ToLower(url), "http:")
}

// checkedResolver refuses the URLs that would bypass InternalTLS. Those of Peers are refused at the start, but a
// resolver's are known only when a call needs them.
type checkedResolver struct {
	discovery.EndpointResolver
	bypassesTLS func(url string) bool
	logger      *slog.Logger
	complaint   rate.Sometimes
}

func (r *checkedResolver) Resolve(ctx context.Context, context string) ([]string, error) {
	urls, err := r.EndpointResolver.Resolve(ctx, context)
	if err != nil || !slices.ContainsFunc(urls, r.bypassesTLS) {
		return urls, err
	}
	err = fmt.Errorf(plainCallsFault, context)
	r.complaint.Do(func() { r.logger.Error("the resolver has returned an http URL", "error", err) })
	return nil, err
}
