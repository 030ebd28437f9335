package gateway

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

// LocalOnly guards a handler that trusts whoever reaches its loopback port. It
// keeps out web pages: those on other origins, and those whose name was rebound
// to loopback.
func LocalOnly(next http.Handler) http.Handler {
	next = SameOrigin(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: strings.ToLower(r.Host)}).Hostname()
		_, notAddress := netip.ParseAddr(host)
		if notAddress != nil && host != "localhost" && !strings.HasSuffix(host, ".localhost") {
			wire.WriteError(w, domain.ErrForbidden.Withf("this port is on loopback and takes no credentials, so it answers only to localhost or an IP address"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// SameOrigin refuses every request from a web page of another origin.
func SameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The check lets safe methods pass, but a page has no business reading a state or a backup either.
		if protection.Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil {
			wire.WriteError(w, domain.ErrForbidden.Withf("this port takes no requests from web pages of other origins"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// LoopbackOnly is [LocalOnly] for a handler that does not know where its server listens.
func LoopbackOnly(next http.Handler) http.Handler {
	next = LocalOnly(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Not RemoteAddr, which middleware often takes from a header.
		if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); !ok || !local.IP.IsLoopback() {
			wire.WriteError(w, domain.ErrForbidden.Withf("the service has no Authenticate and is not Open, so it answers only on loopback"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// NoForgery refuses what a page of another origin can post unasked, with the
// cookies or the certificate of its visitor. For JSON a browser asks first, and
// only a proxy or middleware before the handler would agree.
func NoForgery(next http.Handler) http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sameOrigin.Check(r) != nil && !isJSON(r.Header.Get("Content-Type")) {
			wire.WriteError(w, domain.ErrForbidden.Withf("a request from a web page of another origin must be %s", wire.TypeJSON))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// ReadyWithStore fails the readiness check while the store cannot be reached.
// Commands still pass, and find out for themselves.
func ReadyWithStore(next http.Handler, reachable func() bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == wire.PathReady && !reachable() {
			wire.WriteError(w, domain.ErrStorageUnavailable.Withf("the store is unavailable"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
