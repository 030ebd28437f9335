// Package webtest has helpers for the tests of the HTTP packages: plain requests, fakes of other servers, and an
// in-memory network. It has its own code for the wire format, so that it checks package wire independently.
package webtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Header holds a request's headers. A line break separates the values of a repeated header, and [Absent] removes a
// header.
type Header map[string]string

// Absent is the value of a header that is not sent.
const Absent = "\x00"

// With returns a copy of the headers with one more.
func (h Header) With(name, value string) Header {
	all := Header{name: value}
	for name, value := range h {
		if _, replaced := all[name]; !replaced {
			all[name] = value
		}
	}
	return all
}

// Call returns the headers of a call from the service "sales". The argument members holds any further JSON members
// of Wow-Call, each preceded by a comma.
func Call(commandID, members string) Header {
	call := fmt.Sprintf(`{"format":1,"commandId":%q,"tenantId":"(0)","causation":{"correlationId":"root"}%s}`, commandID, members)
	return Header{"Wow-Service": "sales", "Wow-Call": base64.RawURLEncoding.EncodeToString([]byte(call))}
}

// Reply is a response that was read to its end.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	tb testing.TB
}

// Open sends a request, on a connection of its own. A body is typed as JSON unless header says otherwise.
func Open(tb testing.TB, method, url, body string, header Header) *http.Response {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, url, strings.NewReader(body))
	require.NoError(tb, err)
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range header {
		switch {
		case value == Absent:
			request.Header.Del(name)
		case name == "Host":
			request.Host = value
		case name == "Transfer-Encoding":
			request.ContentLength = -1
		default:
			request.Header[name] = strings.Split(value, "\n")
		}
	}
	transport := new(http.Transport)
	tb.Cleanup(transport.CloseIdleConnections)
	response, err := transport.RoundTrip(request)
	require.NoError(tb, err)
	return response
}

// Do is [Open], with the answer read.
func Do(tb testing.TB, method, url, body string, header Header) Reply {
	tb.Helper()
	return Read(tb, Open(tb, method, url, body, header)) //nolint:bodyclose // Read does
}

// Read reads and closes a response.
func Read(tb testing.TB, response *http.Response) Reply {
	tb.Helper()
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(tb, err)
	return Reply{response.StatusCode, response.Header, string(body), tb}
}

// At returns the member of a JSON text at a dotted path, or nil.
func At(tb testing.TB, text, path string) (value any) {
	tb.Helper()
	require.NoError(tb, json.Unmarshal([]byte(text), &value), text)
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

// At returns the member of the body at a dotted path, or nil.
func (r Reply) At(path string) any {
	r.tb.Helper()
	return At(r.tb, r.Body, path)
}

// Members maps dotted paths to the values that are expected there.
type Members map[string]any

// In asserts that a JSON text has the members.
func (m Members) In(tb testing.TB, text string) {
	tb.Helper()
	for path, want := range m {
		assert.EqualValues(tb, want, At(tb, text, path), "%s of %s", path, text)
	}
}

// Is asserts the reply's status, and some members of its body.
func (r Reply) Is(status int, members Members) Reply {
	r.tb.Helper()
	require.Equal(r.tb, status, r.Status, r.Body)
	members.In(r.tb, r.Body)
	return r
}

// IsProblem asserts that the reply is a well-formed problem that leaks no internal detail. An empty code stands for
// a problem that has none.
func (r Reply) IsProblem(status int, code, retry string) Reply {
	r.tb.Helper()
	members := Members{"status": status, "retry": retry, "type": "about:blank", "code": nil}
	if code != "" {
		members["type"], members["code"] = "urn:wow:error:"+code, code
	}
	r.Is(status, members)
	assert.Equal(r.tb, "application/problem+json", r.Header.Get("Content-Type"))
	assert.NotEmpty(r.tb, r.At("title"))
	if retry == "none" {
		assert.Empty(r.tb, r.Header.Values("Retry-After"))
	} else {
		assert.Equal(r.tb, "1", r.Header.Get("Retry-After"))
	}
	assert.NotRegexp(r.tb, `secret|127\.0\.0\.1|goroutine|\.go:|\b(rig|wire)\.[A-Za-z]`, r.Body)
	return r
}
