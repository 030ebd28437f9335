package rig

import (
	"context"
	"errors"
	"sync"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
)

// Count is the state of the tests' aggregate.
type Count struct {
	Total int64  `json:"total"`
	Text  string `json:"text"`
}

// Step is the body of its commands and events. Adding 0 with no text is a
// no-op, and going below 0 is rejected.
type Step struct {
	By int64 `json:"by"`
	// Tag names the command in [Rig.Deciders] and [Rig.Hold].
	Tag string `json:"tag,omitzero"`
	// Text replaces that of the state.
	Text string `json:"text,omitzero"`
	// Fault is one of the constants below, or empty.
	Fault string `json:"fault,omitzero"`
}

// What a [Step] can make go wrong.
const (
	PanicInDecide = "panic-in-decide"
	PanicInApply  = "panic-in-apply"
	PlainError    = "plain-error"
)

// Named is the body of the command that names its aggregate itself.
type Named struct {
	Name string `json:"name"`
	Step
}

// Counter is the contract of the tests' aggregate in one context.
type Counter struct {
	Kind domain.Kind
	// Add may create, Open must, and Bump and Credit need an aggregate that exists.
	// Credit is internal, and names it in its body.
	Add, Open, Bump domain.Command[Step]
	Credit          domain.Command[Named]
	Added           domain.Event[Step]
	ErrNegative     domain.Code
}

// NewCounter declares the aggregate "counter" in a context.
func NewCounter(context string) Counter {
	kind := domain.Kind{Context: context, Name: "counter"}
	return Counter{
		Kind:        kind,
		Add:         domain.NewCommand[Step](kind, "add", domain.MayCreate),
		Open:        domain.NewCommand[Step](kind, "open", domain.Creates),
		Bump:        domain.NewCommand[Step](kind, "bump"),
		Credit:      domain.NewCommand[Named](kind, "credit", domain.Internal, domain.NamedBy("name")),
		Added:       domain.NewEvent[Step](kind, "added"),
		ErrNegative: domain.NewRejection(kind, "negative"),
	}
}

// RetireAllBut returns the changes of a build that keeps only one of the counter's commands.
func (c Counter) RetireAllBut(kept string) (changes []deploy.Change) {
	for _, contract := range []*domain.Contract{c.Add.Contract(), c.Open.Contract(), c.Bump.Contract(), c.Credit.Contract()} {
		if contract.Name != kept {
			changes = append(changes, deploy.Retire(deploy.Command, contract.String()))
		}
	}
	return changes
}

// Decision says that a node ran the decide function.
type Decision struct{ Node, Tag string }

// Aggregate returns the counter's behaviour for one node, which notes its decisions in the rig.
func (r *Rig) Aggregate(c Counter, node string) *domain.Aggregate[Count] {
	decide := func(count Count, step Step) (domain.Events, error) {
		r.noteDecision(Decision{node, step.Tag})
		switch {
		case step.Fault == PanicInDecide:
			panic("a secret in a panic")
		case step.Fault == PlainError:
			return nil, errors.New("a secret in an error")
		case count.Total+step.By < 0:
			return nil, c.ErrNegative.Withf("only %d left", count.Total).WithDetails(map[string]int64{"total": count.Total})
		case step.By == 0 && step.Text == "":
			return nil, nil
		}
		return c.Added.Of(step), nil
	}
	return domain.NewAggregate(c.Kind,
		domain.Handle(c.Add, decide), domain.Handle(c.Open, decide), domain.Handle(c.Bump, decide),
		domain.Handle(c.Credit, func(count Count, named Named) (domain.Events, error) { return decide(count, named.Step) }),
		domain.Apply(c.Added, func(count *Count, step Step) {
			count.Total, count.Text = count.Total+step.By, step.Text
			if step.Fault == PanicInApply {
				panic("a secret in a panic")
			}
		}),
	)
}

func (r *Rig) noteDecision(d Decision) {
	var hold chan struct{}
	r.Change(func() { r.decisions, hold = append(r.decisions, d), r.holds[d.Tag] })
	if hold != nil {
		<-hold
	}
}

// Deciders lists, in order, the nodes that began to decide a command with the tag.
func (r *Rig) Deciders(tag string) (nodes []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range r.decisions {
		if d.Tag == tag {
			nodes = append(nodes, d.Node)
		}
	}
	return nodes
}

// AwaitDecision returns once some node has begun to decide a command with the tag.
func (r *Rig) AwaitDecision(tag string) {
	r.T.Helper()
	r.Await("a decision of "+tag, func() bool { return len(r.Deciders(tag)) > 0 })
}

// Hold blocks the decide function, and so its partition's actor, on commands
// with the tag, until release is called or the test ends.
func (r *Rig) Hold(tag string) (release func()) {
	hold := make(chan struct{})
	r.Change(func() { r.holds[tag] = hold })
	release = sync.OnceFunc(func() { close(hold) })
	context.AfterFunc(r.T.Context(), release)
	return release
}
