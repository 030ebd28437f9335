package interop_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oapi-codegen/oapi-codegen/v2/pkg/codegen"
	_ "github.com/oapi-codegen/runtime" // generated clients import it
	"github.com/pb33f/libopenapi"
	validator "github.com/pb33f/libopenapi-validator"
	"github.com/pb33f/libopenapi-validator/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/store/memory"
)

// service is a running node, behind a proxy that checks each answer against the node's document.
type service struct {
	*troupe.Node
	validator.Validator
	document []byte
	url      string

	mu       sync.Mutex
	statuses []int // of the answers that were checked
}

func start(t *testing.T, declared troupe.Config) *service {
	t.Helper()
	s := new(service)
	var err error
	s.document, err = troupe.OpenAPI(declared)
	require.NoError(t, err)
	parsed, err := libopenapi.NewDocument(s.document)
	require.NoError(t, err)
	var faults []error
	s.Validator, faults = validator.NewValidator(parsed, config.WithFormatAssertions())
	require.Empty(t, faults)
	_, violations := s.ValidateDocument()
	require.Empty(t, violations)

	declared.Store, declared.Public, declared.Internal, declared.Logger = memory.New(), ":0", ":0", slog.New(slog.DiscardHandler)
	s.Node, err = troupe.Start(t.Context(), declared)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Stop(context.Background())) })

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Addresses().Public})
	proxy.ModifyResponse = func(answer *http.Response) error {
		body, err := io.ReadAll(answer.Body)
		answer.Body = io.NopCloser(bytes.NewReader(body))
		_, violations := s.ValidateHttpResponse(answer.Request, answer)
		assert.Empty(t, violations, "%s: %s", answer.Request.URL.Path, body)
		answer.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		defer s.mu.Unlock()
		s.statuses = append(s.statuses, answer.StatusCode)
		return err
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	s.url = front.URL
	return s
}

func (s *service) checked() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.statuses
}

// client generates the source of a package that calls the service. A second validator has its say first.
func (s *service) client(t *testing.T, name string) string {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(s.document)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	source, err := codegen.Generate(document, codegen.Configuration{PackageName: name, Generate: codegen.GenerateOptions{Client: true, Models: true}})
	require.NoError(t, err)
	return source
}
