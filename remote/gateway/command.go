package gateway

import (
	"cmp"
	"net/http"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/wait"
	"github.com/troupe/troupe/partition"
	"github.com/troupe/troupe/remote/wire"
)

func (x *exchange) serveCommand(ref domain.Ref, byID bool, name string) {
	cmd := &partition.Command{Ref: ref, Name: name, ID: x.commandID, Origin: x.origin}
	contract := x.Catalog.Contract(ref.Kind, name)
	var route domain.Route
	if contract != nil && (x.internal || !contract.Internal) {
		route, _ = contract.RouteFor(byID)
	}
	if route.Path == "" {
		x.refuseUnknown(cmd)
		return
	}
	x.r.Pattern = route.Path
	if !x.allow(http.MethodPost) {
		return
	}
	mediaType, ok := x.negotiate(true)
	if !ok {
		return
	}
	hops, timeout, refusal := x.readHeaders(cmd, contract, byID)
	if refusal != nil {
		wire.WriteError(x.w, refusal)
		return
	}
	if cmd.Body, ok = x.readBody(); !ok {
		return
	}
	if !x.Ready() {
		wire.WriteError(x.w, errNotReady())
		return
	}

	cmd.Deadline, cmd.Punctual = time.Now().Add(timeout), true
	ctx := x.r.Context()
	switch {
	case x.internal:
		report := wait.ReportOf(cmd, x.Route(ctx, cmd))
		x.Waits.Announce(x.origin.Wait, report)
		x.answer(cmd, report)
	case mediaType == wire.TypeEventStream:
		x.stream(ctx, cmd, hops)
	default:
		x.answer(cmd, x.Waits.Follow(ctx, cmd, hops, nil))
	}
}

// refuseUnknown hides from end users whether a command exists. A service is told,
// with a result, since this node may only be older than its caller.
func (x *exchange) refuseUnknown(cmd *partition.Command) {
	if !x.internal || x.r.Method != http.MethodPost {
		x.notFound()
		return
	}
	cmd.RequestID = cmp.Or(x.r.Header.Get(wire.HeaderRequestID), cmd.ID)
	x.answer(cmd, wait.ReportOf(cmd, partition.Failure(
		domain.ErrUnhandled.Withf("%s has no command %q on this route", cmd.Ref.Kind, cmd.Name))))
}

// readHeaders fills in what the request says of its command, and returns how to wait for it.
func (x *exchange) readHeaders(cmd *partition.Command, contract *domain.Contract, byID bool) (hops []domain.Hop, timeout time.Duration, refusal *domain.Error) {
	header := x.r.Header
	switch {
	case x.r.URL.RawQuery != "":
		return nil, 0, domain.ErrRequestMalformed.Withf("a command takes no query string")
	case x.internal && !x.Permits.allow(x.service, contract):
		return nil, 0, domain.ErrCommandForbidden.Withf("%s may not call %s", x.service, contract)
	case byID && cmd.Ref.ID == "":
		return nil, 0, partition.CheckAggregateID("") // or the router would make one up
	}
	if refusal := cmp.Or(x.readRequestID(cmd), x.readIfMatch(cmd, contract)); refusal != nil {
		return nil, 0, refusal
	}

	var err error
	timeout = partition.DefaultWait
	if values := header[wire.HeaderWaitTimeout]; values != nil {
		timeout, err = wire.ParseWaitTimeout(values[0], partition.MaxWait)
	}
	if values := header[wire.HeaderWait]; values != nil && err == nil && !x.internal { // a call is answered at its commit
		hops, err = wire.ParseWait(values[0])
	}
	if err != nil {
		return nil, 0, domain.ErrWaitInvalid.Withf("%v", err)
	}
	return hops, timeout, nil
}

func (x *exchange) readRequestID(cmd *partition.Command) *domain.Error {
	values := x.r.Header[wire.HeaderRequestID]
	if values == nil {
		return nil
	}
	cmd.RequestID = values[0]
	if refusal := partition.CheckRequestID(cmd.RequestID); refusal != nil || x.internal {
		return refusal
	}
	return partition.CheckClientRequestID(cmd.RequestID)
}

func (x *exchange) readIfMatch(cmd *partition.Command, contract *domain.Contract) *domain.Error {
	version, wildcard, err := wire.ParseIfMatch(x.r.Header["If-Match"])
	if err != nil {
		return domain.ErrRequestMalformed.Withf("%v", err)
	}
	if wildcard && contract.Creation == domain.CreationRequired {
		return domain.ErrVersionMismatch.WithStatus(http.StatusPreconditionFailed).
			Withf("If-Match needs an aggregate that exists, and %s creates one", contract.Name)
	}
	cmd.Expected = version
	return nil
}

func (x *exchange) answer(cmd *partition.Command, report wait.Report) {
	if report.CommandID == "" {
		wire.WriteError(x.w, report.Err) // refused before it became a command
		return
	}
	if err := report.Err; err != nil && err.Is(domain.ErrVersionMismatch) && cmd.Expected != nil && report.CommandID == cmd.ID {
		precondition := *err
		precondition.Status = http.StatusPreconditionFailed
		report.Err = &precondition
	}
	wire.WriteReport(x.w, &report)
}
