package gateway

import (
	"cmp"
	"net/http"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

// commandRequest is a command, with what its sender waits for.
type commandRequest struct {
	*message.Command
	hops    []domain.Hop
	timeout time.Duration
}

func (x *exchange) serveCommand(ref domain.Ref, byID bool, name string) {
	o := commandRequest{Command: x.command(ref)}
	o.Name, o.ID = name, x.commandID
	contract := x.findContract(o.Command, byID)
	if contract == nil {
		x.refuseUnknown(o.Command)
		return
	}
	if !x.allow(http.MethodPost) {
		return
	}
	mediaType, ok := x.negotiate(true)
	if !ok || !x.passes(x.readHeaders(&o, contract, byID)) {
		return
	}
	if o.Body, ok = x.readBody(); ok && x.passes(x.checkReady()) {
		x.run(o, mediaType)
	}
}

// run hands a command to the router. A call from another service is answered at its commit, since any wait that it
// carries belongs to another node. An end user's wait is followed here.
func (x *exchange) run(o commandRequest, mediaType string) {
	ctx, cmd := x.r.Context(), o.Command
	cmd.Deadline, cmd.Punctual = time.Now().Add(o.timeout), true
	if !x.internal && x.Authenticate != nil {
		cmd.SetRandomID()
	}
	switch {
	case x.internal:
		outcome := x.Route(ctx, cmd)
		x.Waits.Announce(x.origin.Wait, outcome)
		x.answer(cmd, outcome)
	case mediaType == wire.TypeEventStream:
		x.stream(ctx, cmd, o.hops)
	default:
		x.answer(cmd, x.Waits.Follow(ctx, cmd, o.hops, nil))
	}
}

// findContract returns nil unless this port serves the command on a route with an id, or without one, as byID says.
func (x *exchange) findContract(cmd *message.Command, byID bool) *domain.Contract {
	contract := x.Catalog.Contract(cmd.Ref.Kind, cmd.Name)
	if contract == nil || contract.Internal && !x.internal {
		return nil
	}
	route, _ := contract.RouteFor(byID)
	if route.Path == "" {
		return nil
	}
	x.r.Pattern = route.Path
	return contract
}

// refuseUnknown answers an unknown command. An end user gets a plain 404, which hides whether the command exists. A
// service gets a result that names the error, since this node may just be older than its caller.
func (x *exchange) refuseUnknown(cmd *message.Command) {
	if !x.internal || x.r.Method != http.MethodPost {
		x.notFound()
		return
	}
	id, _, _ := wire.ParseRequestID(x.r.Header) // it is only echoed
	cmd.RequestID = cmp.Or(id, cmd.ID)
	x.answer(cmd, cmd.EndsWith(domain.ErrUnhandled.Withf("%s has no command %q on this route", cmd.Ref.Kind, cmd.Name)))
}

func (x *exchange) readHeaders(o *commandRequest, contract *domain.Contract, byID bool) *domain.Error {
	switch {
	case x.r.URL.RawQuery != "":
		return domain.ErrRequestMalformed.Withf("a command takes no query string")
	case x.internal && !x.Permits.Allow(x.service, contract):
		return domain.ErrCommandForbidden.Withf("%s may not call %s", x.service, contract)
	case byID && o.Ref.ID == "":
		return message.CheckAggregateID("") // otherwise the router would generate an id
	}
	return cmp.Or(x.readRequestID(o.Command), x.readIfMatch(o.Command, contract), x.readIfNoneMatch(o.Command), x.readWait(o))
}

func (x *exchange) readWait(o *commandRequest) *domain.Error {
	var err error
	o.timeout = message.DefaultWait
	if values := x.r.Header[wire.HeaderWaitTimeout]; values != nil {
		o.timeout, err = wire.ParseWaitTimeout(values[0], message.MaxWait)
	}
	if values := x.r.Header[wire.HeaderWait]; values != nil && err == nil && !x.internal {
		o.hops, err = wire.ParseWait(values[0])
	}
	if err != nil {
		return domain.ErrWaitInvalid.Withf("%v", err)
	}
	return nil
}

func (x *exchange) readRequestID(cmd *message.Command) *domain.Error {
	id, given, err := wire.ParseRequestID(x.r.Header)
	if err != nil {
		return domain.ErrRequestMalformed.Withf("%v", err)
	}
	if !given {
		return nil
	}
	cmd.RequestID = id
	if refusal := message.CheckRequestID(cmd.RequestID); refusal != nil || x.internal {
		return refusal
	}
	return message.CheckClientRequestID(cmd.RequestID)
}

func (x *exchange) readIfMatch(cmd *message.Command, contract *domain.Contract) *domain.Error {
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

// readIfNoneMatch lets a command only create. It follows readIfMatch.
func (x *exchange) readIfNoneMatch(cmd *message.Command) *domain.Error {
	switch values := x.r.Header["If-None-Match"]; {
	case values == nil:
		return nil
	case len(values) > 1 || values[0] != "*":
		return domain.ErrRequestMalformed.Withf(`on a command, If-None-Match takes only "*"`)
	case x.r.Header["If-Match"] != nil && (cmd.Expected == nil || *cmd.Expected != 0):
		return domain.ErrVersionMismatch.WithStatus(http.StatusPreconditionFailed).
			Withf("If-Match needs an aggregate that exists, and If-None-Match one that does not")
	}
	cmd.Expected = new(int64)
	return nil
}

func (x *exchange) answer(cmd *message.Command, outcome message.Outcome) {
	if outcome.CommandID == "" {
		wire.WriteError(x.w, outcome.Err) // refused before it became a command
		return
	}
	if err := outcome.Err; err != nil && err.Is(domain.ErrVersionMismatch) && cmd.Expected != nil && outcome.CommandID == cmd.ID {
		precondition := *err
		precondition.Status = http.StatusPreconditionFailed
		outcome.Err = &precondition
	}
	wire.WriteOutcome(x.w, &outcome)
}
