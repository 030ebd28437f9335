package troupetest

import (
	"context"
	"fmt"
	"reflect"

	"github.com/troupe/troupe/internal/subscription/spec"
)

// StubStep stands in for the function of every saga's step with a name, in place of any earlier stub. Answer gets the
// id of the aggregate whose event is being handled, and the step's key. It is never called concurrently. Its result
// is stored as the function's would be. A step with no stub runs its own function.
func StubStep[T any](s *Scenario, name string, answer func(id, key string) (T, error)) {
	s.steps.Store(name, stepStub{reflect.TypeFor[T](), func(id, key string) (any, error) {
		s.answering <- struct{}{}
		defer func() { <-s.answering }()
		result, err := answer(id, key)
		return &result, err
	}})
}

type stepStub struct {
	result reflect.Type
	answer func(id, key string) (any, error)
}

// stubbedHandling gives steps their stubs.
type stubbedHandling struct {
	spec.Handling
	scenario *Scenario
	source   string
}

// Step implements [spec.Handling].
func (h stubbedHandling) Step(ctx context.Context, step spec.Step) error {
	if found, ok := h.scenario.steps.Load(step.Name); ok {
		stub := found.(stepStub)
		if want := reflect.TypeOf(step.Result).Elem(); stub.result != want {
			err := fmt.Errorf("the stub of the step %q returns %s, and the step %s", step.Name, stub.result, want)
			h.scenario.mistake.CompareAndSwap(nil, &err) // the saga may give up, or ignore the error
			return err
		}
		step.Do = func(_ context.Context, key string) (any, error) { return stub.answer(h.source, key) }
	}
	return h.Handling.Step(ctx, step)
}
