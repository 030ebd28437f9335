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

// LocalOnly guards a handler that trusts anyone who reaches its loopback port. It refuses requests from web pages
// of other origins, and from pages that reach loopback through DNS rebinding.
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
		// The check allows safe methods, but a page must not read a state or a backup either. So every request is
		// checked as a POST.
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
		// Check the local address, because middleware often sets RemoteAddr from a header.
		if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); !ok || !local.IP.IsLoopback() {
			wire.WriteError(w, domain.ErrForbidden.Withf("the service has no Authenticate and is not Open, so it answers only on loopback"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// NoForgery refuses the cross-origin requests that a page can post without a CORS preflight, using its visitor's
// cookies or certificate. JSON is allowed because it needs a preflight, which only a proxy or middleware in front
// of the handler could approve.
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

// ReadyWithStore fails the readiness check while the store cannot be reached. Commands are still let through, and
// fail only if their own calls to the store do.
func ReadyWithStore(next http.Handler, reachable func() bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == wire.PathReady && !reachable() {
			wire.WriteError(w, domain.ErrStorageUnavailable.Withf("the store is unavailable"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
