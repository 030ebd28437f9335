package domain

import (
	"bytes"

	"github.com/troupe/troupe/internal/base/model"
)

// WithJSON replaces the request's body with JSON that is sent byte for byte, for
// a program that passes on commands whose types it does not know. The service
// checks it as it does any client's.
func (r Request) WithJSON(body []byte) Request {
	r.body, r.codec = nil, model.Verbatim(bytes.Clone(body))
	return r
}
