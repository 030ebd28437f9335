// Package client talks to a troupe service on its public port, with the same
// contracts that the service is declared with.
//
// It repeats a request whose outcome is open under the same request id, so each
// is decided once however often it is sent.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/troupe/troupe/actor"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// patience is how long a request is repeated if its context has no deadline.
	patience = time.Minute
	// grace is how much longer than the server's own wait an answer may take.
	grace           = 2 * time.Second
	connectTimeout  = 2 * time.Second
	idleConnections = 512
)

// Config is what a [Client] is made from.
type Config struct {
	// URLs are the base URLs of the service's nodes, or of a balancer before them.
	URLs []string
	// HTTPClient may be nil. Its redirects are not followed.
	HTTPClient *http.Client
	// Header is sent with each request, and may hold credentials.
	Header http.Header
}

// Client is a service's client. It is safe for concurrent use.
type Client struct {
	urls   []string
	header http.Header
	sender *attempt.Sender
	turn   atomic.Uint64
}

// New returns a client. It connects on first use.
func New(config Config) (*Client, error) {
	c := &Client{header: config.Header.Clone(), sender: attempt.NewSender(config.HTTPClient, connectTimeout, idleConnections)}
	if len(config.URLs) == 0 {
		return nil, errors.New("a client needs the URL of a service")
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

// Send has the service decide a request, under a new request id if it has none.
// Its error is a [*domain.Error].
//
// It repeats the request, on the next URL, until the outcome is settled or ctx
// ends, and for a minute if ctx has no deadline. If an attempt may have
// committed and none settled it, the error is [domain.ErrUnknown] or
// [domain.ErrWaitTimeout], and the result has the request id to go on with.
func (c *Client) Send(ctx context.Context, request domain.Request) (domain.Result, error) {
	var cmd partition.Command
	refusal := cmd.FromRequest(request)
	cmd.RequestID = cmp.Or(cmd.RequestID, rand.Text())
	var r *attempt.Request
	if refusal == nil {
		r, refusal = attempt.ForCommand(request.Contract, &cmd)
	}
	if refusal == nil {
		refusal = c.addHeaders(r, request.Tenant)
	}
	report := attempt.Report(&cmd, attempt.Answer{}, cmp.Or(refusal, attempt.Unavailable(nil)))
	if refusal != nil {
		return report.Unpack()
	}
	if len(request.Hops) > 0 {
		r.Header.Set(wire.HeaderWait, wire.FormatWait(request.Hops))
	}

	var open *wait.Report // of the last attempt that may have committed
	c.repeat(ctx, r, func(answer attempt.Answer, err *domain.Error) *domain.Error {
		if report = attempt.Report(&cmd, answer, err); mayHaveCommitted(report.Err) {
			open = new(report)
		}
		return report.Err
	})
	if open != nil && !settles(report.Err) {
		if !open.Err.Is(domain.ErrWaitTimeout) {
			open.Err = domain.ErrUnknown.Withf("the request may have committed; repeat it under its request id").WithCause(open.Err.Unwrap())
		}
		report = *open
	}
	if report.Err != nil && report.Err.Retryable() {
		report.RequestID = cmd.RequestID // not that of a later hop's command
	}
	return report.Unpack()
}

// mayHaveCommitted also holds for what a proxy or a garbled answer says, since
// neither tells what the service did.
func mayHaveCommitted(err *domain.Error) bool {
	return err != nil && (err.Is(domain.ErrUnknown) || err.Is(domain.ErrWaitTimeout) ||
		err.Status == http.StatusBadGateway || err.Status >= http.StatusInternalServerError && strings.HasPrefix(err.Code, "http."))
}

// settles reports whether an answer says what became of the request id. A
// refusal does not: an earlier attempt may still have committed.
func settles(err *domain.Error) bool {
	return err == nil || err.Decided() || err.Is(domain.ErrRequestIDReused) || err.Is(domain.ErrParked)
}

func (c *Client) addHeaders(r *attempt.Request, tenant string) *domain.Error {
	maps.Copy(r.Header, c.header)
	if tenant != "" && tenant != domain.DefaultTenant {
		scope, err := wire.FormatScope(tenant)
		if err != nil {
			return domain.ErrMalformed.Withf("the tenant id cannot be sent in %s: %v", wire.HeaderScope, err)
		}
		r.Header.Set(wire.HeaderScope, scope)
	}
	return nil
}

// repeat makes attempts until judge finds no error that is worth another, or the time is up.
func (c *Client) repeat(ctx context.Context, r *attempt.Request, judge func(attempt.Answer, *domain.Error) *domain.Error) {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(patience)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	pauses := backoff.ExponentialBackOff{InitialInterval: 10 * time.Millisecond, MaxInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	for turn := c.turn.Add(1); ; turn++ {
		timeout := min(time.Until(deadline), partition.DefaultWait)
		r.Header.Set(wire.HeaderWaitTimeout, wire.FormatWaitTimeout(timeout))
		err := judge(c.sender.Send(ctx, c.urls[turn%uint64(len(c.urls))], r, timeout+grace))
		if err == nil || err.Retry != domain.RetrySameRequest && !mayHaveCommitted(err) {
			return
		}
		pause := pauses.NextBackOff()
		if err.Status == http.StatusTooManyRequests {
			pause = max(pause, err.RetryAfter) // only load is worth the whole pause: another node may serve the rest
		}
		if !actor.Sleep(ctx, pause) {
			return
		}
	}
}
