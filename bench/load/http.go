package load

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/valyala/fasthttp"
)

// RequestIDHeader carries a request id to troupe.
const RequestIDHeader = "Wow-Request-Id"

// HTTP1 is a client with a connection for each caller. It is fasthttp's, since
// that of net/http costs as much as a server, and would hide half of any difference.
type HTTP1 struct{ client fasthttp.HostClient }

// NewHTTP1 returns a client of the server at an address.
func NewHTTP1(address string) *HTTP1 {
	return &HTTP1{fasthttp.HostClient{Addr: address, MaxConns: 8192, MaxIdemponentCallAttempts: 1, DisablePathNormalizing: true}}
}

// Send posts a command, and reads the answer without parsing its body.
func (h *HTTP1) Send(_ context.Context, command Command) error {
	return h.Post("/bank/account/"+command.Key+"/pay", command.Body.JSON, RequestIDHeader, command.RequestID)
}

// Post sends JSON. The headers are names and values in turn.
func (h *HTTP1) Post(path string, body []byte, headers ...string) error {
	request := fasthttp.AcquireRequest()
	request.Header.SetMethod(http.MethodPost)
	request.Header.SetContentType("application/json")
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	request.SetBodyRaw(body)
	return h.do(request, path, func([]byte) {})
}

// Get shows read the body of an answer, which it must not keep.
func (h *HTTP1) Get(path string, read func(body []byte)) error {
	return h.do(fasthttp.AcquireRequest(), path, read)
}

func (h *HTTP1) do(request *fasthttp.Request, path string, read func(body []byte)) error {
	response := fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	request.SetRequestURI(path)
	request.Header.SetHost(h.client.Addr)
	if err := h.client.Do(request, response); err != nil {
		return err
	}
	if response.StatusCode() != http.StatusOK {
		return fmt.Errorf("the server answered %d: %s", response.StatusCode(), response.Body())
	}
	read(response.Body())
	return nil
}

// HTTP2 is net/http's client, on unencrypted HTTP/2.
type HTTP2 struct {
	url       string
	transport *http.Transport
}

// NewHTTP2 returns a client that opens one connection, and another only when that has no stream left.
func NewHTTP2(address string) *HTTP2 {
	transport := &http.Transport{Protocols: new(http.Protocols), DisableCompression: true, MaxConnsPerHost: 1}
	transport.Protocols.SetUnencryptedHTTP2(true)
	return &HTTP2{"http://" + address, transport}
}

// Send posts a command, and reads the answer without parsing its body.
func (h *HTTP2) Send(ctx context.Context, command Command) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url+"/bank/account/"+command.Key+"/pay", bytes.NewReader(command.Body.JSON))
	if err != nil {
		return err
	}
	request.Header["Content-Type"], request.Header[RequestIDHeader] = []string{"application/json"}, []string{command.RequestID}
	response, err := h.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// Serve serves HTTP/1.1 and unencrypted HTTP/2 on loopback, with a stream for every caller. It returns the address.
func Serve(ctx context.Context, handler http.Handler) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 8192}}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	go func() { _ = server.Serve(listener) }() // a failure shows as that of the requests
	return listener.Addr().String(), nil
}
