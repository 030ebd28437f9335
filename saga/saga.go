package saga

import (
	"context"
	"errors"
	"fmt"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/subscription/spec"
)

// Saga is a declared saga. A saga that calls no commands is a plain event handler, which can notify an outside system.
type Saga struct {
	spec spec.Saga
	// compensations are the [OnRejected] handlers, by contract.
	compensations map[string]func(ctx context.Context, run *Run, call *spec.CallError) error
	giveUps       []giveUp
}

// Spec returns the saga as the runtime uses it.
func (s *Saga) Spec() *spec.Saga { return &s.spec }

// Rule is one part of a saga's declaration.
type Rule func(*Saga)

// New declares a saga. Its name is stored with its progress and goes into the
// request ids of its calls, so change it with deploy.Rename. A new saga starts
// at the end of the log, unless it is declared [FromStart].
func New(context, name string, rules ...Rule) *Saga {
	s := &Saga{spec: spec.Saga{Subscription: spec.NewSubscription(context, name)}}
	for _, rule := range rules {
		rule(s)
	}
	s.bindGiveUps()
	return s
}

// On binds an event of one of the service's aggregates to a handler.
//
// A handler may block, and should return when ctx ends. It can run more than once for an event, even on two nodes
// at a time, so it must make the same calls whenever it gets the same outcomes.
//
// If it returns an error or panics, it is retried, and its aggregate is parked once the attempts are used up. The
// aggregate is parked at once if the error is [Unrecoverable], or is a rejection that has no [OnRejected]. See also
// [OnGiveUp].
func On[E any](event domain.Event[E], handle func(ctx context.Context, run *Run, event E) error) Rule {
	return func(s *Saga) {
		s.spec.On(reactionTo(event, func(ctx context.Context, d spec.Delivery, body E) error {
			run := s.newRun(d)
			return run.conclude(ctx, handle(ctx, run, body))
		}), handle != nil)
	}
}

// Rejected is a call that its target rejected, or that could never be valid. The latter
// is not sent, and its error is [domain.ErrInvalid].
type Rejected[C any] struct {
	CommandID string
	Target    domain.Ref
	Body      C
	Err       *domain.Error
}

// OnRejected binds the rejections of a command to a handler that compensates for them. The handler gets each rejection
// that an event's handler returns as its error, and each rejection of a command from [Run.Then]. The event then counts
// as handled. If the compensation itself returns the rejection of one of its calls, the aggregate is parked.
func OnRejected[C any](command domain.Command[C], handle func(ctx context.Context, run *Run, rejected Rejected[C]) error) Rule {
	return func(s *Saga) {
		Calls(command)(s)
		if command.Contract() == nil {
			return
		}
		name := command.Contract().String()
		if handle == nil || s.compensations[name] != nil {
			s.spec.Faults = append(s.spec.Faults, fmt.Errorf("the rejections of %s need exactly one handler", name))
		}
		if s.compensations == nil {
			s.compensations = map[string]func(context.Context, *Run, *spec.CallError) error{}
		}
		s.compensations[name] = func(ctx context.Context, run *Run, call *spec.CallError) error {
			return handle(ctx, run, Rejected[C]{call.CommandID, call.Target, bodyOf[C](call.Request), call.Err})
		}
	}
}

// bodyOf returns a request's body. Of one that was given as JSON, it returns as much as fits C.
func bodyOf[C any](request domain.Request) (body C) {
	encoded, value, _ := request.Body() // one that cannot be encoded still has its value
	if typed, ok := value.(*C); ok {
		return *typed
	}
	_ = strictjson.UnmarshalKnown(encoded, &body)
	return body
}

// Callable is a [domain.Command] with any body.
type Callable interface {
	Contract() *domain.Contract
}

// Calls lists the commands that a saga may call, so that a node can check at
// start that it can reach them all.
func Calls(commands ...Callable) Rule {
	return func(s *Saga) {
		for _, command := range commands {
			switch {
			case command == nil || command.Contract() == nil:
				s.spec.Faults = append(s.spec.Faults, errors.New("it calls a command that was not declared"))
			case !s.spec.MayCall(command.Contract()):
				s.spec.Calls = append(s.spec.Calls, command.Contract())
			}
		}
	}
}

// FromStart makes a new saga handle the commits that are already in the log.
func FromStart(s *Saga) { s.spec.FromStart = true }

// WithPolicy gives a saga its own retries, timeout and concurrency. A zero field has the node's value.
func WithPolicy(policy Policy) Rule {
	return func(s *Saga) { s.spec.Subscription = withPolicy(s.spec.Subscription, policy) }
}
