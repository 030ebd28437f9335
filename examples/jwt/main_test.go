package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestOnlyAValidTokenOpensItsOwnNotes(t *testing.T) {
	t.Chdir(t.TempDir())
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	_, otherKey, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	encoded, err := x509.MarshalPKIXPublicKey(public)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: encoded}), 0o600))
	node, handler, err := start(t.Context(), "login", "key.pem")
	require.NoError(t, err)
	defer func() { assert.NoError(t, node.Stop(t.Context())) }()

	sign := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
		all := jwt.MapClaims{"iss": "login", "aud": "notes", "sub": "ann", "tenant": "t1", "exp": time.Now().Add(time.Hour).Unix()}
		maps.Copy(all, changes)
		token, err := jwt.NewWithClaims(method, all).SignedString(key)
		require.NoError(t, err)
		return token
	}
	with := func(changes jwt.MapClaims) string { return sign(jwt.SigningMethodEdDSA, private, changes) }
	status := func(method, route, token string) int {
		request := httptest.NewRequestWithContext(t.Context(), method, "/api/notes/note/n/"+route, strings.NewReader(`{"text":"hi"}`))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, request)
		return answer.Code
	}

	assert.Equal(t, 200, status("POST", "write", with(nil)))
	assert.Equal(t, 200, status("GET", "state", with(nil)))
	assert.Equal(t, 404, status("GET", "state", with(jwt.MapClaims{"sub": "bob"})))
	assert.Equal(t, 404, status("GET", "state", with(jwt.MapClaims{"tenant": "t2"})))
	for name, token := range map[string]string{
		"none":              "",
		"unsigned":          sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
		"another algorithm": sign(jwt.SigningMethodHS256, []byte(public), nil),
		"another key":       sign(jwt.SigningMethodEdDSA, otherKey, nil),
		"another issuer":    with(jwt.MapClaims{"iss": "other"}),
		"another audience":  with(jwt.MapClaims{"aud": "other"}),
		"expired":           with(jwt.MapClaims{"exp": time.Now().Add(-time.Hour).Unix()}),
		"for ever":          with(jwt.MapClaims{"exp": nil}),
		"nobody's":          with(jwt.MapClaims{"sub": ""}),
		"in no tenant":      with(jwt.MapClaims{"tenant": ""}),
	} {
		assert.Equal(t, 401, status("GET", "state", token), name)
	}
}
