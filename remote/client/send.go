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

// Send has the service decide a request, under a new request id if it has none.
// Its error is a [*domain.Error].
//
// It repeats the request, on the next URL, until the outcome is settled or ctx
// ends, and for a minute if ctx has no deadline. If an attempt may have
// committed and none settled it, the error is [domain.ErrUnknown] or
// [domain.ErrWaitTimeout], and the result has the request id to go on with.
//
// A request for another tenant than the default one names it in Wow-Scope, which
// takes a privileged caller. Other callers leave the tenant to their credentials.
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

	var last, open message.Outcome // open is the most that is known of attempts that may have committed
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
		if refusal.Retryable() { // a saga may meet a newer build; this program will not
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

// mayHaveCommitted also holds for what a proxy or a garbled answer says, since
// neither tells what the service did.
func mayHaveCommitted(err *domain.Error) bool {
	return err != nil && (err.Is(domain.ErrUnknown) || err.Is(domain.ErrWaitTimeout) ||
		err.Status == http.StatusBadGateway || err.Status >= http.StatusInternalServerError && strings.HasPrefix(err.Code, "http."))
}

// weight ranks the reports that leave a request open. A wait that timed out after
// the commit ends the doubt about it; one that timed out before does not.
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

// isFinal reports whether an answer says what became of the request id. A
// refusal does not: an earlier attempt may still have committed.
func isFinal(err *domain.Error) bool {
	return err == nil || err.Decided() || err.Is(domain.ErrRequestIDReused) || err.Is(domain.ErrParked) || err.Is(domain.ErrChainUnknown)
}
