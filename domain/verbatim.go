package domain

import (
	"bytes"

	"github.com/troupe/troupe/internal/base/model"
)

// WithJSON replaces the request's body with JSON that is sent byte for byte. It is for a program that relays
// commands whose types it does not know. The service validates the body as it does any other.
func (r Request) WithJSON(body []byte) Request {
	r.body, r.codec = nil, model.Verbatim(bytes.Clone(body))
	return r
}
