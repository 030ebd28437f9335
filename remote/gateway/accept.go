package gateway

import (
	"net/http"
	"strings"

	"github.com/munnerz/goautoneg"

	"github.com/troupe/troupe/remote/wire"
)

// negotiate picks JSON or, if streams is true, an event stream. If the client accepts neither, it answers 406.
func (x *exchange) negotiate(streams bool) (mediaType string, ok bool) {
	switch wantsStream, takesJSON := x.prefersStream(); {
	case wantsStream && streams && !x.internal:
		return wire.TypeEventStream, true
	case takesJSON || wantsStream && x.internal:
		return wire.TypeJSON, true
	}
	wire.WriteStatus(x.w, http.StatusNotAcceptable, "the answer is "+wire.TypeJSON)
	return "", false
}

// prefersStream reads the request's Accept.
func (x *exchange) prefersStream() (wantsStream, takesJSON bool) {
	accept := strings.Join(x.r.Header["Accept"], ",")
	if accept == "" || accept == "*/*" || accept == wire.TypeJSON || strings.HasPrefix(accept, wire.TypeJSON+",") {
		return false, true
	}
	clauses := goautoneg.ParseAccept(strings.ToLower(accept))
	plain, _ := quality(clauses, "application", "json")
	stream, named := quality(clauses, "text", "event-stream")
	return named && stream > 0 && stream >= plain, plain > 0
}

// quality returns the weight that the most specific clause gives a media type,
// and whether that clause names it in full.
func quality(clauses []goautoneg.Accept, kind, subtype string) (weight float64, named bool) {
	for _, wanted := range [][2]string{{kind, subtype}, {kind, "*"}, {"*", "*"}} {
		for _, clause := range clauses {
			if wanted == [2]string{clause.Type, clause.SubType} {
				return clause.Q, clause.SubType == subtype
			}
		}
	}
	return 0, false
}
