package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
)

// requestEach forwards each command as an HTTP/2 request of its own, on one
// connection. The ids are in the path and a header, so it parses no JSON at all.
type requestEach struct {
	server    *httptest.Server
	transport *http.Transport
	received  atomic.Int64
}

func openRequestEach(context.Context, string) (system, error) {
	r := &requestEach{transport: &http.Transport{Protocols: new(http.Protocols), DisableCompression: true, MaxConnsPerHost: 1}}
	r.transport.Protocols.SetUnencryptedHTTP2(true)
	r.server = serveH2C(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, err := io.Copy(io.Discard, request.Body); err != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		w.Header()["Content-Type"] = []string{"application/json"}
		_, _ = io.WriteString(w, `{"version":`+strconv.FormatInt(r.received.Add(1), 10)+`}`)
	}))
	return r, nil
}

func (r *requestEach) send(ctx context.Context, key, requestID string, _ payment) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.server.URL+"/bank/account/"+key+"/pay", bytes.NewReader(pennyJSON))
	if err != nil {
		return err
	}
	request.Header["Request-Id"] = []string{requestID}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the peer answered %s", response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

func (r *requestEach) total(context.Context, []string) (int64, error) {
	r.transport.CloseIdleConnections()
	r.server.Close()
	return r.received.Load(), nil
}
