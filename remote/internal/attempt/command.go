package attempt

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

// ForCommand returns the request that sends a command on its contract's route,
// with the headers that both ports take.
func ForCommand(contract *domain.Contract, cmd *partition.Command) (*Request, *domain.Error) {
	byID := cmd.Ref.ID != "" && contract.IDProperty == ""
	route, ok := contract.RouteFor(byID)
	if !ok {
		return nil, wire.BadGateway("the contract of %s lists no route for this request", contract)
	}
	// What cannot be a header or one segment of a path is refused here, in the target's words.
	if refusal := partition.CheckRequestID(cmd.RequestID); refusal != nil {
		return nil, refusal
	}
	if byID {
		if refusal := partition.CheckAggregateID(cmd.Ref.ID); refusal != nil {
			return nil, refusal
		}
	}
	r := &Request{
		Method: route.Method, Target: strings.Replace(route.Path, "{id}", url.PathEscape(cmd.Ref.ID), 1), Body: cmd.Body,
		Header: http.Header{
			"Content-Type":       {wire.TypeJSON},
			"Accept":             {wire.TypeJSON + ", " + wire.TypeProblem},
			wire.HeaderRequestID: {cmd.RequestID},
		},
	}
	if cmd.Expected != nil {
		r.Header.Set("If-Match", wire.FormatIfMatch(*cmd.Expected))
	}
	return r, nil
}

// Report makes a report of an attempt to send cmd. If no result came, it still
// names the command.
func Report(cmd *partition.Command, answer Answer, err *domain.Error) wait.Report {
	if err == nil {
		report := wire.ReadAnswer(answer.Status, answer.Header, answer.Body)
		if report.CommandID != "" {
			return report
		}
		err = report.Err
	}
	return wait.ReportOf(cmd, partition.Failure(err))
}
