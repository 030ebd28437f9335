package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/internal/attempt"
	"github.com/troupe/troupe/remote/wire"
)

// State reads the latest state of an aggregate into an S, which may omit fields that the client does not need.
// Names are case-sensitive, and a number that is decoded into an any becomes a [encoding/json.Number].
//
// It repeats the read as [Client.Send] would. The error is [domain.ErrNotFound]
// if the aggregate has no commit.
func State[S any](ctx context.Context, c *Client, ref domain.Ref) (domain.State[S], error) {
	var state domain.State[S]
	if refusal := message.CheckAggregateID(ref.ID); refusal != nil {
		return state, refusal
	}
	body, failure := c.get(ctx, ref.Tenant, "/"+ref.Kind.Context+"/"+ref.Kind.Name+"/"+url.PathEscape(ref.ID)+"/state")
	if failure != nil {
		return state, failure
	}
	encoded, err := wire.DecodeState(body)
	if err == nil {
		state.Lifetime = encoded.Lifetime
		err = strictjson.UnmarshalKnown(encoded.Value, &state.Value)
	}
	if err != nil {
		return state, fmt.Errorf("the state of %s: %w", ref, err)
	}
	return state, nil
}

// get returns the body of a read, which it repeats while another attempt may succeed.
func (c *Client) get(ctx context.Context, tenant, target string) (body []byte, failure *domain.Error) {
	r := &attempt.Request{Method: http.MethodGet, Header: http.Header{"Accept": {wire.TypeJSON + ", " + wire.TypeProblem}}, Target: target}
	if failure = c.addHeaders(r, tenant); failure != nil {
		return nil, failure
	}
	c.repeat(ctx, r, message.DefaultWait, func(answer attempt.Answer, err *domain.Error) *domain.Error {
		if body, failure = answer.Body, err; err == nil && answer.Status != http.StatusOK {
			failure = wire.ReadProblem(answer.Status, answer.Header, answer.Body).Err
		}
		if failure != nil && (failure.Retryable() || mayHaveCommitted(failure)) {
			return failure
		}
		return nil
	})
	return body, withContextError(ctx, failure)
}
