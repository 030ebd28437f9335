package client

import (
	"cmp"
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

// State reads the latest state of an aggregate into an S, which may leave out
// what the client has no use for. Names match in their exact case, and a number
// in a place of type any is a [encoding/json.Number].
//
// It repeats the read as [Client.Send] would. The error is [domain.ErrNotFound]
// if the aggregate has no commit.
func State[S any](ctx context.Context, c *Client, ref domain.Ref) (domain.State[S], error) {
	var state domain.State[S]
	r := &attempt.Request{
		Method: http.MethodGet, Header: http.Header{"Accept": {wire.TypeJSON + ", " + wire.TypeProblem}},
		Target: "/" + ref.Kind.Context + "/" + ref.Kind.Name + "/" + url.PathEscape(ref.ID) + "/state",
	}
	failure := cmp.Or(message.CheckAggregateID(ref.ID), c.addHeaders(r, ref.Tenant))
	var body []byte
	if failure == nil {
		c.repeat(ctx, r, message.DefaultWait, func(answer attempt.Answer, err *domain.Error) *domain.Error {
			if body, failure = answer.Body, err; err == nil && answer.Status != http.StatusOK {
				failure = wire.ReadProblem(answer.Status, answer.Header, answer.Body).Err
			}
			if failure != nil && (failure.Retryable() || mayHaveCommitted(failure)) {
				return failure
			}
			return nil
		})
	}
	if failure != nil {
		return state, cutShort(ctx, failure)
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
