package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/async"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// defaultRetryTime is how long a request is retried if its context has no deadline.
	defaultRetryTime = time.Minute
	// grace is how much longer than the server's own wait an answer may take.
	grace           = 2 * time.Second
	connectTimeout  = 2 * time.Second
	idleConnections = 512
)

// Config configures a [Client].
type Config struct {
	// URLs are the base URLs of the service's nodes, or of a load balancer in front of them. Requests rotate among
	// them, and avoid a node that has stopped answering.
	URLs []string
	// TLS, if set, configures https URLs, for example with a private authority or a client certificate.
	TLS *tls.Config
	// HTTPClient, if set, replaces the client's own, and cannot be combined with TLS. Its redirects are not
	// followed. If it has a cookie jar, or a Transport that is not an [*http.Transport], each command gets a
	// request of its own, with the context of its Send. A Transport that treats all requests alike can say so with
	// a method AllowsBatches() bool.
	HTTPClient *http.Client
	// Header is sent with each request, and may hold credentials.
	Header http.Header
}

// Client is a service's client. It is safe for concurrent use.
type Client struct {
	urls   []string
	header http.Header
	sender *attempt.Sender
	pool   *attempt.Pool
}

// New returns a client. It connects on first use, through [http.ProxyFromEnvironment] unless it has an HTTPClient.
func New(config Config) (*Client, error) {
	c := &Client{header: http.Header{}, sender: attempt.NewSender(config.HTTPClient, config.TLS, connectTimeout, idleConnections)}
	c.sender.UseProxy()
	c.pool = c.sender.NewPool()
	if config.TLS != nil && config.HTTPClient != nil {
		return nil, errors.New("a client takes TLS or an HTTPClient, which has a TLS config of its own")
	}
	if len(config.URLs) == 0 {
		return nil, errors.New("a client needs the URL of a service")
	}
	for name, values := range config.Header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the header %q cannot be sent as it is", name)
			}
			c.header.Add(name, value)
		}
	}
	for _, text := range config.URLs {
		url, err := attempt.BaseURL(text)
		if err != nil {
			return nil, err
		}
		c.urls = append(c.urls, url)
	}
	return c, nil
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.sender.Close() }

// addHeaders adds the client's own headers, where the request has none of that name.
func (c *Client) addHeaders(r *attempt.Request, tenant string) *domain.Error {
	if tenant != "" && tenant != domain.DefaultTenant {
		scope, err := wire.FormatScope(tenant)
		if err != nil {
			return domain.ErrMalformed.Withf("the tenant id cannot be sent in %s: %v", wire.HeaderScope, err)
		}
		// The client's own scope may name an owner or a space, which must still hold. Of two tenants, the last counts.
		r.Header[wire.HeaderScope] = []string{strings.Join(append(slices.Clip(c.header[wire.HeaderScope]), scope), ", ")}
	}
	for name, values := range c.header {
		if r.Header[name] == nil {
			r.Header[name] = values
		}
	}
	return nil
}

// repeat sends a request until judge returns nil or the time is up. Each attempt lets the server wait for at most
// longest.
func (c *Client) repeat(ctx context.Context, r *attempt.Request, longest time.Duration, judge func(attempt.Answer, *domain.Error) *domain.Error) {
	deadline, bounded := ctx.Deadline()
	if !bounded {
		deadline = time.Now().Add(defaultRetryTime)
	}
	pauses := backoff.ExponentialBackOff{InitialInterval: 10 * time.Millisecond, MaxInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	var url string
	for {
		// The server gives up a little before the client, so that it can still say how far it got.
		left := time.Until(deadline)
		timeout := min(left-min(left/10, grace), longest)
		r.Header[wire.HeaderWaitTimeout] = []string{wire.FormatWaitTimeout(timeout)}
		// A first attempt that ends in time by itself is spared the cost of a context.
		if !bounded && (url != "" || timeout+grace >= left) {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, deadline) //nolint:fatcontext // it happens once
			defer cancel()
			bounded = true
		}
		url = c.pool.Next(c.urls, url)
		err := judge(c.pool.Send(ctx, url, r, timeout+grace))
		if err == nil {
			return
		}
		pause := pauses.NextBackOff()
		if err.Status == http.StatusTooManyRequests {
			// Retry-After is honoured only for overload. After other errors, another node may serve the request at
			// once.
			pause = max(pause, err.RetryAfter)
		}
		// An attempt at the deadline could only turn a sure refusal into an unknown outcome. The context may end a
		// moment after that time, and its error is part of the answer.
		if left := time.Until(deadline); pause >= left {
			if async.Sleep(ctx, left) && bounded {
				<-ctx.Done()
			}
			return
		}
		if !async.Sleep(ctx, pause) {
			return
		}
	}
}

// withContextError adds the error of ctx to a retryable error, if ctx has ended and so prevented further attempts.
func withContextError(ctx context.Context, err *domain.Error) *domain.Error {
	if err == nil || !err.Retryable() || ctx.Err() == nil {
		return err
	}
	return err.WithCause(errors.Join(err.Unwrap(), ctx.Err()))
}
