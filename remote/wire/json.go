package wire

import (
	"bytes"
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

// marshal encodes one of this package's types. It cannot fail: raw JSON in them was validated on input, and invalid
// UTF-8, as in a refused id that is echoed, gets replacement characters.
func marshal(v any) []byte {
	data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return data
}

// measuredByServer is the size up to which net/http sets an answer's Content-Length itself, which is cheaper.
const measuredByServer = 1 << 10

var newline = []byte("\n")

// Write sends an answer. It ends in a newline, for the sake of terminals.
func Write(w http.ResponseWriter, status int, mediaType string, body []byte) {
	body = bytes.TrimSuffix(body, newline)
	header := w.Header()
	header["Content-Type"] = []string{mediaType}
	if length := len(body) + len(newline); length > measuredByServer {
		header["Content-Length"] = []string{strconv.Itoa(length)}
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that is gone needs no answer
	_, _ = w.Write(newline)
}
