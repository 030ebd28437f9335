package wire

import (
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

const (
	succeeded = "succeeded"
	rejected  = "rejected"
	failed    = "failed"
)

// replyMember is the member of a result's "results" that holds the command's reply.
const replyMember = "reply"

// result is a command result as it is read. [EncodeResult] writes the same members.
type result struct {
	Format          int                       `json:"format"`
	CommandID       string                    `json:"commandId"`
	RequestID       string                    `json:"requestId"`
	CorrelationID   string                    `json:"correlationId"`
	Ref             ref                       `json:"ref"`
	Hop             hop                       `json:"hop"`
	Function        function                  `json:"function"`
	Status          string                    `json:"status"`
	Version         *int64                    `json:"version"`
	Duplicate       bool                      `json:"duplicate"`
	Error           *resultError              `json:"error"`
	Results         map[string]jsontext.Value `json:"results"`
	Derived         []string                  `json:"derived"`
	SignalTime      int64                     `json:"signalTime"`
	TransformedFrom *struct{}                 `json:"transformedFrom"`
	ChainEnded      bool                      `json:"chainEnded"`
	Pending         []hop                     `json:"pending"`
}

type ref struct {
	Type   domain.Kind `json:"type"`
	Tenant string      `json:"tenantId"`
	ID     nullable    `json:"id"`
}

type function struct {
	Kind      string `json:"kind"`
	Context   string `json:"context"`
	Processor string `json:"processor"`
	Name      string `json:"name"`
}

type resultError struct {
	Code       string             `json:"code"`
	Message    string             `json:"message"`
	Violations []domain.Violation `json:"violations"`
	Extensions jsontext.Value     `json:"extensions"`
	// Status is troupe's addition to the format, because a signal has no enclosing problem that gives the status.
	Status int `json:"status,omitzero"`
}

// outcome checks a result that was read. A status that it does not know counts
// as failed, never as a success or a rejection.
func (r *result) outcome() (message.Outcome, error) {
	if r.CommandID == "" || r.RequestID == "" || r.CorrelationID == "" || r.Ref.Type.Name == "" || r.Hop.Stage == "" || r.Status == "" {
		return message.Outcome{}, errors.New("the result lacks a required member")
	}
	if (r.Status == succeeded) != (r.Error == nil) {
		return message.Outcome{}, errors.New("the result's status and error disagree")
	}
	if r.Error != nil && r.Error.Code == "" { // otherwise it would look like a domain's rejection
		return message.Outcome{}, errors.New("the result's error lacks its code")
	}
	outcome := message.Outcome{Result: domain.Result{
		Ref:     domain.Ref{Kind: r.Ref.Type, Tenant: r.Ref.Tenant, ID: string(r.Ref.ID)},
		Command: r.Function.Name, CommandID: r.CommandID, RequestID: r.RequestID, CorrelationID: r.CorrelationID,
		Duplicate: r.Duplicate, Hop: r.Hop.domain(), Pending: mapAll(r.Pending, hop.domain),
	}}
	outcome.Reply = []byte(r.Results[replyMember])
	outcome.Projected = r.Function.Kind == "project"
	if len(r.Derived) > 0 {
		outcome.Derived = r.Derived
	}
	if r.Version != nil {
		outcome.Version = *r.Version
	}
	if e := r.Error; e != nil {
		outcome.Err = &domain.Error{Code: e.Code, Message: e.Message, Rejected: r.Status == rejected, Retry: domain.RetryNone}
		outcome.Err.Status = statusOr(e.Status, outcome.Err.Rejected)
		if len(e.Violations) > 0 {
			outcome.Err.Violations = e.Violations
		}
		if e.Extensions.Kind() == '{' && len(e.Extensions) > len("{}") {
			outcome.Err.Details = []byte(e.Extensions)
		}
	}
	return outcome, nil
}

// statusOr returns status if it is an error status, and otherwise the default for a rejection or a failure.
func statusOr(status int, isRejection bool) int {
	switch {
	case status >= http.StatusBadRequest && status <= 599:
		return status
	case isRejection:
		return http.StatusUnprocessableEntity
	default:
		return http.StatusInternalServerError
	}
}

// decodeResult reads a command result.
func decodeResult(data []byte) (message.Outcome, error) {
	var r result
	if err := strictjson.UnmarshalMessage(data, &r); err != nil {
		return message.Outcome{}, err
	}
	return r.outcome()
}
