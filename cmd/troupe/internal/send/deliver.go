package send

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/troupe/troupe/domain"
)

// noRoute is the code of a 404 that does not come from an aggregate.
const noRoute = "http.404"

// deliver sends a job's command until its outcome is known or Patience runs out. It stops the run on a failure that
// would affect every other line too.
func (r *run) deliver(ctx context.Context, j *job) {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	decidedBefore := r.decided.Load()
	result, failure := r.request(ctx, &j.command)

	j.result.Version, j.result.Repeat = result.Version, result.Duplicate
	switch {
	case failure == nil && result.Ref.ID != j.ID:
		j.result.Outcome, j.result.Reason = Failed, fmt.Sprintf("it was decided for %q, which its body names, and not for its id", result.Ref.ID)
	case failure == nil && result.Duplicate:
		j.result.Outcome = Duplicate
	case failure == nil:
		j.result.Outcome = Committed
	case failure.Decided():
		j.result.Outcome, j.result.Code, j.result.Reason = Rejected, failure.Code, explain(failure)
	default:
		j.result.Outcome, j.result.Code, j.result.Reason = Failed, failure.Code, explain(failure)
	}

	switch {
	case j.result.Outcome != Failed || failure == nil:
		r.decided.Add(1)
	case failure.Status == http.StatusUnauthorized:
		r.stop(errors.New("the service wants other credentials; give --token or --header"))
	case failure.Retry == domain.RetrySameRequest && r.decided.Load() == decidedBefore: // the client retries these until it times out
		r.stop(fmt.Errorf("the service has decided nothing for %s", r.Patience))
	}
}

// request sends a command on the route that has the id in its path. A command that names its aggregate in its body
// has no such route, and a public port need not publish which commands those are. So after a 404 it tries the route
// without an id.
func (r *run) request(ctx context.Context, c *command) (domain.Result, *domain.Error) {
	result, err := r.Client.Send(ctx, c.request())
	failure, _ := errors.AsType[*domain.Error](err)
	if failure == nil || failure.Code != noRoute {
		return result, failure
	}
	if property := c.idProperty(); property != "" {
		result, err = r.Client.Send(ctx, c.request(domain.NamedBy(property)))
		failure, _ = errors.AsType[*domain.Error](err)
	}
	if failure != nil && failure.Code == noRoute {
		failure.Message = fmt.Sprintf("the service has no public command %q for %s", c.Name, c.Aggregate)
	}
	return result, failure
}

func explain(failure *domain.Error) string {
	if failure.Is(domain.ErrMalformed) && len(failure.Violations) == 1 {
		return failure.Message // which has that violation
	}
	parts := []string{failure.Message}
	for _, violation := range failure.Violations {
		parts = append(parts, violation.Path+": "+violation.Message)
	}
	return strings.Join(parts, "; ")
}
