package console_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/console"
)

func TestTheHandlerServesThePagesFilesAndNothingElse(t *testing.T) {
	answer := func(method, path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		console.Handler().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path, nil))
		return w
	}
	for path, mediaType := range map[string]string{"/": "text/html", "/lib/api.js": "javascript", "/style/base.css": "text/css"} {
		w := answer(http.MethodGet, path)
		assert.Equal(t, http.StatusOK, w.Code, path)
		assert.Contains(t, w.Header().Get("Content-Type"), mediaType)
		assert.Regexp(t, `default-src 'none'.*frame-ancestors 'none'`, w.Header().Get("Content-Security-Policy"))
	}
	for _, path := range []string{"/lib", "/lib/", "/console.go", "/package.json", "/%2e%2e/page/main.js%00"} {
		assert.Equal(t, http.StatusNotFound, answer(http.MethodGet, path).Code, path)
	}
	assert.Equal(t, http.StatusMethodNotAllowed, answer(http.MethodPost, "/").Code)
}
