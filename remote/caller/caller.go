package caller

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// Config configures a [Caller]. It has no defaults, because the node fills those in.
type Config struct {
	// Service is the name that this service calls under.
	Service  string
	Resolver discovery.EndpointResolver
	// Client may be nil. Its redirects are not followed.
	Client *http.Client
	// TLS, if set, is for https on the caller's own client.
	TLS *tls.Config

	// Timeout is how long a target has to commit, unless Timeouts has an entry for its context. The answer may take
	// Grace longer.
	Timeout  time.Duration
	Timeouts map[string]time.Duration
	Grace    time.Duration
	// ConnectTimeout bounds getting a connection to one instance.
	ConnectTimeout time.Duration
	// IdleConnections is how many idle connections the caller's own client keeps to each instance.
	IdleConnections int
}

// Caller calls commands in other contexts. It is safe for concurrent use.
type Caller struct {
	config Config
	sender *attempt.Sender

	mu      sync.Mutex
	targets map[string]*target
}

// New returns a caller. It connects on first use.
func New(config Config) *Caller {
	return &Caller{
		config: config, targets: map[string]*target{},
		sender: attempt.NewSender(config.Client, config.TLS, config.ConnectTimeout, config.IdleConnections),
	}
}

// Close drops the caller's idle connections.
func (c *Caller) Close() { c.sender.Close() }

// Reaches reports whether the context can be called, without a lookup.
func (c *Caller) Reaches(context string) bool { return c.config.Resolver.Reaches(context) }

// Call sends a command, whose ids and tenant are set, and reports its outcome.
// If ctx ends first, the outcome's error wraps that of ctx.
func (c *Caller) Call(ctx context.Context, contract *domain.Contract, cmd *message.Command) message.Outcome {
	name := contract.Kind.Context
	request, refusal := attempt.ForCommand(contract, cmd)
	if refusal == nil && !c.Reaches(name) {
		refusal = wire.BadGateway("no URL is known for the context %q", name)
	}
	if refusal != nil {
		return attempt.Outcome(cmd, attempt.Answer{}, refusal)
	}

	call := wire.Call{CommandID: cmd.ID, Tenant: cmd.Ref.Tenant}
	if cmd.Origin != nil {
		call.Origin = *cmd.Origin
	}
	timeout := cmp.Or(c.config.Timeouts[name], c.config.Timeout)
	if w := call.Origin.Wait; w != nil {
		timeout = min(timeout, max(time.Until(time.UnixMilli(w.Deadline)), time.Millisecond))
	}
	request.Header[wire.HeaderService] = []string{c.config.Service}
	request.Header[wire.HeaderCall] = []string{call.Encode()}
	request.Header[wire.HeaderWaitTimeout] = []string{wire.FormatWaitTimeout(timeout)}
	wire.WriteTrace(request.Header, call.Origin.Trace)

	outcome := c.offer(ctx, c.target(name), cmd, request, timeout+c.config.Grace)
	switch {
	case outcome.Err != nil && !outcome.Err.Decided() && ctx.Err() != nil:
		outcome.Err = outcome.Err.WithCause(ctx.Err())
	case outcome.Err == nil && outcome.Hop.Stage == domain.StageAccepted:
		outcome.Err = domain.ErrUnknown.Withf("the target accepted the command, and did not say that it committed")
	}
	return outcome
}

// offer tries the context's instances in turn, each at most once. It moves on only if the request has certainly not
// run.
func (c *Caller) offer(ctx context.Context, t *target, cmd *message.Command, request *attempt.Request, timeout time.Duration) message.Outcome {
	urls, cause := c.resolve(ctx, t)
	var standingDown *message.Outcome
	for _, url := range urls {
		answer, err := t.Send(ctx, url, request, timeout)
		if err != nil && err.Is(domain.ErrPeerUnavailable) {
			cause = err.Unwrap()
			continue
		}
		outcome := attempt.Outcome(cmd, answer, err)
		if outcome.Err == nil || !isStandingDown(outcome.Err) {
			return outcome
		}
		standingDown = &outcome
	}
	if standingDown != nil {
		return *standingDown
	}
	if ctx.Err() == nil {
		c.config.Resolver.Unreachable(t.context)
	}
	return attempt.Outcome(cmd, attempt.Answer{}, attempt.Unavailable(cause))
}

func isStandingDown(err *domain.Error) bool {
	return err.Status == http.StatusServiceUnavailable && (err.Is(domain.ErrClosing) || err.Code == "wow.node.standby")
}

func (c *Caller) resolve(ctx context.Context, t *target) (urls []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.ConnectTimeout)
	defer cancel()
	err = panics.Catch(func() (err error) {
		urls, err = c.config.Resolver.Resolve(ctx, t.context)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t.Order(urls), nil
}

// Probe reports whether some instance of the context seems to take commands.
// Any answer but a server error counts, since not every peer serves /readyz.
func (c *Caller) Probe(ctx context.Context, context string) bool {
	urls, _ := c.resolve(ctx, c.target(context)) // with no URLs, the result is false
	for _, url := range urls {
		request := &attempt.Request{Method: http.MethodGet, Target: wire.PathReady, Header: http.Header{}}
		if answer, err := c.sender.Send(ctx, url, request, c.config.ConnectTimeout); err == nil && answer.Status < http.StatusInternalServerError {
			return true
		}
	}
	c.config.Resolver.Unreachable(context)
	return false
}
