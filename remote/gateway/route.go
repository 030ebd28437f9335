package gateway

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/wire"
)

// route serves /context/aggregate[/id]/command, /context/aggregate/id/state and /context/views/projection[/key]. It
// parses the path itself, because a ServeMux cleans paths and could change an id. Like a ServeMux, it sets the
// request's Pattern, for telemetry.
func (x *exchange) route() {
	document, path := x.Documents[x.r.URL.Path], segments(x.r.URL)
	switch {
	case document != nil && (x.internal || x.PublishManifest):
		x.serveDocument(document)
	case !x.passes(x.checkPath()):
	case x.r.URL.Path == wire.PathFeed && !x.internal && x.Catalog.Publishes():
		x.serveFeed()
	case len(path) >= 3 && path[1] == "views" && x.Views.Publishes(path[0], path[2]):
		x.serveView(path[0], path[2], path[3:])
	case len(path) == 4 && path[3] == "state" && x.Catalog.Serves(path[0]):
		x.serveState(x.ref(path, path[2]))
	default:
		x.routeCommand(path)
	}
}

// routeCommand serves the routes of commands, which are the only ones that a batch can reach.
func (x *exchange) routeCommand(path []string) {
	switch {
	case len(path) < 3 || len(path) > 4 || !x.Catalog.Serves(path[0]):
		x.notFound()
	case len(path) == 3:
		x.serveCommand(x.ref(path, ""), false, path[2])
	default:
		x.serveCommand(x.ref(path, path[2]), true, path[3])
	}
}

func (x *exchange) checkPath() *domain.Error {
	if sent, _, _ := strings.Cut(x.r.RequestURI, "?"); strings.Contains(sent, ";") {
		return domain.ErrRequestMalformed.Withf(`the path may not contain ";"`)
	}
	return nil
}

// segments splits a path before decoding it, so that an escaped slash is not a separator. It cannot use
// EscapedPath, which discards the client's escapes if any other character was left unescaped.
func segments(u *url.URL) []string {
	const most = 5 // the last holds the rest of a row's key
	// If RawPath is empty, the path had no escaped slash. If middleware has rewritten Path, RawPath is stale.
	if decoded, _ := url.PathUnescape(u.RawPath); u.RawPath == "" || decoded != u.Path {
		return strings.SplitN(strings.TrimPrefix(u.Path, "/"), "/", most)
	}
	path := strings.SplitN(strings.TrimPrefix(u.RawPath, "/"), "/", most)
	for i := range path {
		path[i], _ = url.PathUnescape(path[i]) // cannot fail, since the whole path decoded
	}
	return path
}

func (x *exchange) ref(path []string, id string) domain.Ref {
	return domain.Ref{Kind: domain.Kind{Context: path[0], Name: path[1]}, Tenant: x.tenant, ID: id}
}

func (x *exchange) serveDocument(document func() ([]byte, error)) {
	if !x.allow(http.MethodGet) {
		return
	}
	if text, err := document(); err != nil {
		wire.WriteError(x.w, domain.ErrFailed.Withf("the document cannot be written: %v", err))
	} else {
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, text)
	}
}

func (x *exchange) notFound() { wire.WriteStatus(x.w, http.StatusNotFound, "there is no such route") }

// allow reports whether the request has the route's method, and otherwise answers 405.
func (x *exchange) allow(method string) bool {
	if x.r.Method == method || method == http.MethodGet && x.r.Method == http.MethodHead {
		return true
	}
	x.w.Header().Set("Allow", method)
	wire.WriteStatus(x.w, http.StatusMethodNotAllowed, "the route takes "+method)
	return false
}

// allowRead reports whether the request is a GET that accepts JSON, and otherwise answers with an error. It forbids
// shared caches to keep the response, even a 404, because they would serve it to another tenant.
func (x *exchange) allowRead() bool {
	x.w.Header().Set("Cache-Control", "private, no-cache")
	if !x.allow(http.MethodGet) {
		return false
	}
	_, ok := x.negotiate(false)
	return ok
}

// answerRead sends the result of a read, if memory can be reserved to hold it for a slow client.
func (x *exchange) answerRead(body []byte) {
	if x.hold(len(body)) {
		wire.Write(x.w, http.StatusOK, wire.TypeJSON, body)
	}
}
