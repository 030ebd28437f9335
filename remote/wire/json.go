package wire

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// format is the version of results, signals and calls.
const format = 1

// nullable is a string that the contract writes as null when it is empty.
type nullable string

// MarshalJSONTo implements [json.MarshalerTo].
func (s nullable) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if s == "" {
		return encoder.WriteToken(jsontext.Null)
	}
	return encoder.WriteToken(jsontext.String(string(s)))
}

// marshal encodes one of this package's types. That cannot fail: their raw
// parts were checked where they came in, and what is not UTF-8, such as a
// refused id that is echoed, gets replacement characters.
func marshal(v any) []byte {
	data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return data
}

// measuredByServer is a size of answer up to which net/http adds the length itself, more cheaply.
const measuredByServer = 1 << 10

// Write sends an answer.
func Write(w http.ResponseWriter, status int, mediaType string, body []byte) {
	header := w.Header()
	header["Content-Type"] = []string{mediaType}
	if len(body) > measuredByServer {
		header["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that is gone needs no answer
}
