package attempt

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

var sendsJSON, takesJSON = []string{wire.TypeJSON}, []string{wire.TypeJSON + ", " + wire.TypeProblem}

// ForCommand returns the request that sends a command on its contract's route,
// with the headers that both ports take.
func ForCommand(contract *domain.Contract, cmd *message.Command) (*Request, *domain.Error) {
	byID := cmd.Ref.ID != "" && contract.IDProperty == ""
	route, ok := contract.RouteFor(byID)
	if !ok {
		return nil, wire.BadGateway("the contract of %s lists no route for this request", contract)
	}
	// An id that cannot be sent as a header or a path segment is refused here, with the error that the target would
	// return.
	if refusal := message.CheckRequestID(cmd.RequestID); refusal != nil {
		return nil, refusal
	}
	if byID {
		if refusal := message.CheckAggregateID(cmd.Ref.ID); refusal != nil {
			return nil, refusal
		}
	}
	r := &Request{
		Method: route.Method, Target: strings.Replace(route.Path, "{id}", url.PathEscape(cmd.Ref.ID), 1), Body: cmd.Body,
		Header:  http.Header{"Content-Type": sendsJSON, "Accept": takesJSON, wire.HeaderRequestID: {cmd.RequestID}},
		command: route.Method == http.MethodPost,
	}
	if cmd.Expected != nil {
		r.Header.Set("If-Match", wire.FormatIfMatch(*cmd.Expected))
	}
	return r, nil
}

// Outcome returns the outcome of an attempt to send cmd. It identifies the command even if no result came.
func Outcome(cmd *message.Command, answer Answer, err *domain.Error) message.Outcome {
	if err == nil {
		outcome := wire.ReadAnswerTo(cmd, answer.Status, answer.Header, answer.Body)
		if outcome.CommandID != "" {
			return outcome
		}
		err = outcome.Err
	}
	return cmd.EndsWith(err)
}
