package attempt

import (
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpproxy"
)

// Proxy is [http.ProxyFromEnvironment], as the environment is now. Only clients use
// it: nodes and services reach each other directly.
func Proxy() func(*http.Request) (*url.URL, error) {
	proxyFor := httpproxy.FromEnvironment().ProxyFunc()
	return func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) }
}

// ViaProxy makes a new sender's own client use [Proxy].
func (s *Sender) ViaProxy() *Sender {
	if s.owned != nil {
		s.owned.Proxy = Proxy()
	}
	return s
}
