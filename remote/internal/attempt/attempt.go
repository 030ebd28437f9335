// Package attempt sends one HTTP request exactly once, and tells apart a request
// that was never sent from one whose answer is missing. Commands that are under way
// together may share a request. The command caller and the client are both built on it.
package attempt

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/internal/base/secret"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// maxAnswer bounds the body of an answer, which may hold a large state.
	maxAnswer = 64 << 20
	// silentConnects is how long an open connection may be unresponsive, as a multiple of the connect timeout.
	silentConnects = 5
)

// Sender makes attempts.
type Sender struct {
	client         http.Client
	owned          *http.Transport // nil with a user's client
	connectTimeout time.Duration
	checks         *async.Tasks // the health checks of its pools
	batches        bool
}

// NewSender returns a sender that uses a copy of client. If client is nil, it makes its own, which keeps up to idle
// connections to each host and uses secure, which may be nil, for https.
func NewSender(client *http.Client, secure *tls.Config, connectTimeout time.Duration, idle int) *Sender {
	s := &Sender{connectTimeout: connectTimeout, checks: async.NewTasks()}
	if client != nil {
		s.client = *client
	} else {
		s.owned = &http.Transport{
			MaxIdleConnsPerHost: idle, IdleConnTimeout: time.Minute, ForceAttemptHTTP2: true, DisableCompression: true,
			// A dial outlives the request that it was for.
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout, TLSClientConfig: secure.Clone(),
			// A request that times out closes an HTTP/1 connection, but leaves an HTTP/2 one in use.
			HTTP2: wire.Liveness(silentConnects * connectTimeout),
		}
		s.client.Transport = s.owned
	}
	s.batches = allowsBatches(&s.client)
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s
}

// UseProxy makes a new sender's own client honour the proxy variables. Only clients call it: nodes and services
// reach each other directly.
func (s *Sender) UseProxy() {
	if s.owned != nil {
		s.owned.Proxy = http.ProxyFromEnvironment
	}
}

// allowsBatches reports whether a client treats all requests alike. A user's own transport may
// sign a request's path, or take credentials or a trace from its context, and a jar picks cookies by path.
func allowsBatches(client *http.Client) bool {
	switch transport := cmp.Or(client.Transport, http.DefaultTransport).(type) {
	case *http.Transport:
		return client.Jar == nil
	case interface{ AllowsBatches() bool }:
		return transport.AllowsBatches()
	default:
		return false
	}
}

// Close drops the idle connections of the sender's own client.
func (s *Sender) Close() {
	s.checks.Stop()
	if s.owned != nil {
		s.owned.CloseIdleConnections()
	}
}

// Request is a request without its destination.
type Request struct {
	Method string
	// Target is the escaped path, with any query.
	Target string
	Header http.Header
	Body   []byte
	// command says that the request could be a line of a batch.
	command bool
}

// Answer is a response that was read to its end.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send makes one attempt, which ends after timeout. Its error is
// [domain.ErrPeerUnavailable] if nothing was sent, and otherwise [domain.ErrUnknown].
func (s *Sender) Send(ctx context.Context, baseURL string, r *Request, timeout time.Duration) (answer Answer, _ *domain.Error) {
	if err := s.exchange(ctx, baseURL, r, bytes.NewReader(r.Body), timeout, func(response *http.Response) (err error) {
		answer, err = readWhole(response)
		return err
	}); err != nil {
		return Answer{}, err
	}
	return answer, nil
}

// exchange is [Sender.Send] with any body, and any way to read the response.
func (s *Sender) exchange(ctx context.Context, baseURL string, r *Request, body io.Reader, timeout time.Duration, read func(*http.Response) error) *domain.Error {
	if err := ctx.Err(); err != nil {
		return Unavailable(err)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A user's transport may not call the trace hooks. The request then counts as sent.
	var connecting, connected atomic.Bool
	connecting.Store(s.owned != nil)
	connectTimer := time.AfterFunc(s.connectTimeout, func() {
		if connecting.Load() && !connected.Load() {
			cancel()
		}
	})
	defer connectTimer.Stop()
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})

	request, err := http.NewRequestWithContext(traced, r.Method, baseURL+r.Target, body)
	if err != nil {
		return Unavailable(err)
	}
	request.Header = r.Header.Clone()
	request.Host = cmp.Or(r.Header.Get("Host"), request.Host) // net/http ignores it among the headers
	request.GetBody = nil                                     // net/http repeats a request only if it can get the body again
	if r.command && s.batches {
		request.Header.Set(wire.HeaderBatch, wire.BatchFormat)
	}
	response, err := s.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		err = read(response)
	}
	switch {
	case err == nil:
		return nil
	case connecting.Load() && !connected.Load():
		return Unavailable(err)
	default:
		return unanswered(err)
	}
}

func readWhole(response *http.Response) (Answer, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if len(body) > maxAnswer {
		err = fmt.Errorf("the answer is larger than %d bytes", maxAnswer)
	}
	return Answer{response.StatusCode, response.Header, body}, err
}

// Unavailable is the error of a request that was not sent.
func Unavailable(cause error) *domain.Error {
	return domain.ErrPeerUnavailable.Withf("the service took no connection").WithCause(cause)
}

func unanswered(cause error) *domain.Error {
	return domain.ErrUnknown.Withf("the request was sent, and no whole answer came").WithCause(cause)
}

// Scheme returns the URL scheme for a TLS config, which may be nil.
func Scheme(secure *tls.Config) string {
	if secure == nil {
		return "http"
	}
	return "https"
}

// BaseURL checks the URL of a service, and trims its trailing slashes.
func BaseURL(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || strings.ContainsAny(text, "?#") {
		if secret.MayBeIn(text) {
			return "", errors.New("the URL, which is not shown as it may hold a secret, is not an http or https URL without a query")
		}
		return "", fmt.Errorf("%q is not an http or https URL", text)
	}
	return strings.TrimRight(text, "/"), nil
}
