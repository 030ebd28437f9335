package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// Send sends a request to the service and waits for the outcome. It generates a request id if the request has none.
// A non-nil error is a [*domain.Error].
//
// It retries on the next URL until the outcome is known or ctx ends, or for a minute if ctx has no deadline. If an
// attempt may have committed and no later one found out, the error is [domain.ErrUnknown] or
// [domain.ErrWaitTimeout]. The result then has the request id under which to retry.
//
// A request for a tenant other than the default names it in Wow-Scope, which requires a privileged caller. For
// other callers, the credentials determine the tenant.
func (c *Client) Send(ctx context.Context, request domain.Request) (domain.Result, error) {
	var cmd message.Command
	r, refusal := c.prepare(&cmd, request)
	if refusal != nil {
		return attempt.Outcome(&cmd, attempt.Answer{}, refusal).Unpack()
	}
	longest := message.DefaultWait
	if len(request.Hops) > 0 {
		longest = message.MaxWait // a repeat cannot follow the chain through another service's subscriptions
	}

	var last, open message.Outcome // open is the most informative outcome of the attempts that may have committed
	c.repeat(ctx, r, longest, func(answer attempt.Answer, err *domain.Error) *domain.Error {
		switch last = attempt.Outcome(&cmd, answer, err); {
		case mayHaveCommitted(last.Err):
			if weight(last) > weight(open) {
				open = last
			}
		case last.Err == nil || last.Err.Retry != domain.RetrySameRequest:
			return nil
		}
		return last.Err
	})
	if open.Err != nil && !isFinal(last.Err) {
		if last = open; !open.Err.Is(domain.ErrWaitTimeout) {
			last.Err = domain.ErrUnknown.Withf("the request may have committed; repeat it under its request id").WithCause(open.Err.Unwrap())
		}
		last.RequestID = cmd.RequestID // another server may name a later hop's command
	}
	last.Err = withContextError(ctx, last.Err)
	return last.Unpack()
}

func (c *Client) prepare(cmd *message.Command, request domain.Request) (*attempt.Request, *domain.Error) {
	if refusal := cmd.FromRequest(request); refusal != nil {
		return nil, refusal
	}
	cmd.RequestID = cmp.Or(cmd.RequestID, rand.Text())
	r, refusal := attempt.ForCommand(request.Contract, cmd)
	if refusal != nil {
		if refusal.Retryable() { // a saga may succeed under a newer build, but this program's contract will not change
			refusal = domain.ErrMalformed.Withf("%s", refusal.Message)
		}
		return nil, refusal
	}
	if len(request.Hops) > 0 {
		chain := wire.FormatWait(request.Hops)
		if read, err := wire.ParseWait(chain); err != nil || !slices.Equal(read, request.Hops) {
			return nil, domain.ErrWaitInvalid.Withf("the hops cannot be written in %s", wire.HeaderWait)
		}
		r.Header.Set(wire.HeaderWait, chain)
	}
	return r, c.addHeaders(r, request.Tenant)
}

// mayHaveCommitted reports whether an error leaves the outcome unknown. That includes a proxy's error and a garbled
// answer, since neither says what the service did.
func mayHaveCommitted(err *domain.Error) bool {
	return err != nil && (err.Is(domain.ErrUnknown) || err.Is(domain.ErrWaitTimeout) ||
		err.Status == http.StatusBadGateway || err.Status >= http.StatusInternalServerError && strings.HasPrefix(err.Code, "http."))
}

// weight ranks the outcomes that may have committed by how informative they are. A wait that timed out after the
// commit proves that it committed, while one that timed out earlier does not.
func weight(outcome message.Outcome) int {
	switch {
	case outcome.Err == nil:
		return 0
	case !outcome.Err.Is(domain.ErrWaitTimeout):
		return 2
	case outcome.Hop.Stage == domain.StageAccepted:
		return 1
	default:
		return 3
	}
}

// isFinal reports whether an answer gives the final outcome of the request id. A refusal of one attempt does not,
// because an earlier attempt may still have committed.
func isFinal(err *domain.Error) bool {
	return err == nil || err.Decided() || err.Is(domain.ErrRequestIDReused) || err.Is(domain.ErrParked) || err.Is(domain.ErrChainUnknown)
}
