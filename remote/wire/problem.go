package wire

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// maxRetryAfter bounds how long another server can make a caller pause.
const maxRetryAfter = time.Minute

type problem struct {
	Type       string                    `json:"type"`
	Title      string                    `json:"title"`
	Status     int                       `json:"status"`
	Detail     string                    `json:"detail,omitzero"`
	Code       string                    `json:"code,omitzero"`
	Retry      domain.Retry              `json:"retry"`
	Violations []domain.Violation        `json:"violations,omitempty"`
	Result     jsontext.Value            `json:"result,omitzero"`
	Extensions map[string]jsontext.Value `json:",embed"`
}

// standardMembers are the names that an error's details may not take in a problem.
var standardMembers = []string{
	"type", "title", "status", "detail", "code", "retry", "violations", "result",
	"instance", "requestId", "traceId", "errors",
}

// WriteStatus answers with a problem that has only an HTTP status, and no error code.
func WriteStatus(w http.ResponseWriter, status int, detail string) {
	writeProblem(w, &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Retry: domain.RetryNone})
}

// WriteError answers with the problem of a request that did not become a command.
func WriteError(w http.ResponseWriter, err *domain.Error) { writeProblem(w, toProblem(err)) }

// WriteOutcome answers with a command's result, inside a problem if it has an error.
func WriteOutcome(w http.ResponseWriter, outcome *message.Outcome) {
	switch {
	case outcome.Err != nil:
		p := toProblem(outcome.Err)
		p.Result = EncodeResult(outcome)
		if p.Extensions["version"] == nil && outcome.Version > 0 {
			p.Extensions["version"] = strconv.AppendInt(nil, outcome.Version, 10)
		}
		writeProblem(w, p)
	case outcome.Hop.Stage == domain.StageAccepted:
		Write(w, http.StatusAccepted, TypeJSON, EncodeResult(outcome))
	default:
		Write(w, http.StatusOK, TypeJSON, EncodeResult(outcome))
	}
}

func toProblem(err *domain.Error) *problem {
	title := strings.ReplaceAll(err.Code[strings.LastIndexByte(err.Code, '.')+1:], "-", " ")
	first := min(len(title), 1)
	p := &problem{
		Type: "urn:wow:error:" + err.Code, Title: strings.ToUpper(title[:first]) + title[first:],
		Status: statusOr(err.Status, err.Rejected), Detail: err.Message,
		Code: err.Code, Retry: cmp.Or(err.Retry, domain.RetryNone), Violations: err.Violations,
	}
	if strictjson.Unmarshal(err.Details, &p.Extensions) != nil || p.Extensions == nil {
		p.Extensions = map[string]jsontext.Value{}
	}
	for name := range p.Extensions {
		if slices.Contains(standardMembers, name) {
			delete(p.Extensions, name)
		}
	}
	return p
}

func writeProblem(w http.ResponseWriter, p *problem) {
	if p.Retry != domain.RetryNone {
		w.Header().Set("Retry-After", "1")
	}
	Write(w, p.Status, TypeProblem, strictjson.ReplaceNUL(marshal(p)))
}

// ReadAnswer makes an outcome of any answer to a command. Its result is empty if
// the answer had none that could be read.
func ReadAnswer(status int, header http.Header, body []byte) message.Outcome {
	if status/100 != 2 {
		return ReadProblem(status, header, body)
	}
	outcome, err := decodeResult(body)
	if err != nil {
		outcome.Err = BadGateway("the answer is no command result: %v", err).WithCause(err)
	}
	return outcome
}

// ReadAnswerTo is [ReadAnswer], but quicker for the usual answer to a known command.
func ReadAnswerTo(cmd *message.Command, status int, header http.Header, body []byte) message.Outcome {
	if status == http.StatusOK {
		if outcome, ok := readPlainResult(body, cmd); ok {
			return outcome
		}
	}
	return ReadAnswer(status, header, body)
}

// ReadProblem makes an outcome of an answer that is no success.
func ReadProblem(status int, header http.Header, body []byte) message.Outcome {
	var p problem
	unreadable := strictjson.UnmarshalMessage(body, &p)
	if unreadable != nil {
		p = problem{}
		if jsontext.Value(body).Kind() == '{' { // so it is not a proxy's error page
			p.Detail = "the answer is unreadable: " + unreadable.Error()
		}
	}
	outcome, err := decodeResult(p.Result)
	if err != nil || outcome.Err == nil {
		outcome = message.Outcome{Err: &domain.Error{
			Code: "http." + strconv.Itoa(status), Message: cmp.Or(p.Detail, p.Title, http.StatusText(status)), Violations: p.Violations,
		}}
		if p.Code != "" && len(p.Extensions) > 0 {
			outcome.Err.Details = marshal(p.Extensions)
		}
	}
	e := outcome.Err
	e.Code, e.Status, e.Retry = cmp.Or(p.Code, e.Code), status, p.Retry
	switch {
	case e.Retryable() || e.Retry == domain.RetryNone:
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		e.Retry = domain.RetrySameRequest
	default:
		e.Retry = domain.RetryNone
	}
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil && seconds > 0 && e.Retryable() {
		e.RetryAfter = time.Duration(min(seconds, int(maxRetryAfter.Seconds()))) * time.Second
	}
	return outcome
}

// BadGateway is the error of a call that could not be made, or whose answer
// makes no sense. Repeating it under the same request id is safe.
func BadGateway(format string, args ...any) *domain.Error {
	err := domain.ErrFailed.Withf(format, args...)
	err.Status, err.Retry = http.StatusBadGateway, domain.RetrySameRequest
	return err
}
