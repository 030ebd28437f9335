package aggregate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
)

// Type is one declared aggregate.
type Type struct {
	*model.Aggregate
	catalog *Catalog
	// kind is its name in this build, and name the same as text.
	kind, stored domain.Kind
	name         string
	// shape tells the snapshots that the type can use.
	shape    uint64
	handlers map[string]*Handler
	// events and timers have what a decide function may emit, by the name that its declaration gives.
	events, timers map[string]emitted
}

// emitted is one revision of an event or a timer, with the name that it is written under.
type emitted struct {
	*model.Lineage
	written string
}

// Handler is how one command is decided. That of a read has only its type.
type Handler struct {
	Type     *Type
	Contract *domain.Contract
	decider  *model.Decider
	stored   string
}

func newType(catalog *Catalog, kind domain.Kind, declared *model.Aggregate, contracts []*domain.Contract) *Type {
	t := &Type{Aggregate: declared, catalog: catalog, kind: kind, name: kind.String()}
	t.handlers = map[string]*Handler{"": {Type: t}}
	builtIn := []*domain.Contract{domain.Forget(kind).Contract(), domain.Delete(kind).Contract()}
	for _, contract := range append(builtIn, contracts...) { // the aggregate may have opened them
		decider := declared.Deciders[contract.Name]
		if model.IsErasureCommand(contract.Name) {
			decider = eraser
		}
		t.handlers[contract.Name] = &Handler{t, contract, decider, contract.Name}
	}
	for timer := range declared.Timers {
		t.addFiring(model.TimerCommand+timer, declared.Deciders[model.TimerCommand+timer])
	}
	t.addFiring(emptyFiring, doNothing)
	return t
}

// addFiring adds a command with no route.
func (t *Type) addFiring(name string, decider *model.Decider) {
	t.handlers[name] = &Handler{t, &domain.Contract{Kind: t.kind, Name: name, Creation: domain.CreationNone, Internal: true}, decider, name}
}

func (t *Type) bind(b *declarations.Binding, executable uint64) {
	t.stored, t.events, t.timers = b.Kinds(t.kind)[0], map[string]emitted{}, map[string]emitted{}
	for _, h := range slices.Collect(maps.Values(t.handlers)) {
		if h.Contract == nil {
			continue
		}
		h.stored = b.StoredMember(deploy.Command, t.kind, h.Contract.Name)
		for _, name := range b.Members(deploy.Command, t.kind, h.Contract.Name) {
			t.handlers[name] = h
		}
	}
	index := func(to map[string]emitted, sort deploy.Sort, lineage *model.Lineage) {
		for _, step := range lineage.Steps() {
			to[step.Stored] = emitted{step, b.StoredMember(sort, t.kind, step.Stored)}
		}
	}
	for _, applier := range t.Appliers {
		index(t.events, deploy.Event, applier.Lineage)
	}
	for _, timer := range t.Timers {
		index(t.timers, deploy.Timer, timer)
	}

	trust := fmt.Sprint("executable ", executable)
	if t.Revision != nil {
		trust = fmt.Sprint("revision ", *t.Revision)
	}
	shapes := []string{snapshotLayout, trust, strictjson.Shape(t.State.Type)}
	for _, name := range slices.Sorted(maps.Keys(t.events)) {
		shapes = append(shapes, name, strictjson.Shape(t.events[name].Type))
	}
	t.shape = max(xxh3.HashString(fmt.Sprint(shapes)), 1)
}

// Stored returns a checked command under the names that the store has: itself, or else a copy.
func (h *Handler) Stored(cmd *message.Command) *message.Command {
	if cmd.Ref.Kind == h.Type.stored && cmd.Name == h.stored {
		return cmd
	}
	stored := *cmd
	stored.Ref.Kind, stored.Name = h.Type.stored, h.stored
	return &stored
}

// Decode returns a command's body as its decide function takes it, and the digest by which
// repeats are compared. A saga's call needs none: see [Instance.repeat]. It may run users' code.
func (h *Handler) Decode(cmd *message.Command) (body any, digest uint64, refusal *domain.Error) {
	// A peer's command is validated again, since the peer's build may have other rules.
	if h.HasRules() && !cmd.Validated {
		if refusal = h.Validate(cmd); refusal != nil {
			return nil, 0, refusal
		}
	}
	err := panics.Catch(func() (err error) {
		if body, err = h.decider.Decode(cmd.Body, cmd.Value); err == nil && !cmd.IsCall() {
			digest = h.decider.Digest(body)
		}
		return err
	})
	switch {
	case err == nil:
		return body, digest, nil
	case panics.Caused(err):
		return nil, 0, domain.ErrFailed.Withf("decoding the body of %s panicked", cmd.Name).WithCause(err)
	default:
		return nil, 0, cmp.Or(h.Validate(cmd), message.MalformedBody(err))
	}
}

// read decodes a stored event in today's shape. Source is as for [model.Codec.Decode].
func (t *Type) read(applier *model.Applier, name string, data []byte, source any) (any, error) {
	value, err := applier.Read(name, data, source)
	if err != nil {
		return t.catalog.Binding().Reread(t.kind, applier.Lineage, name, data)
	}
	return value, nil
}

// passOver fails unless an event that this build lacks is built in, or retired.
func (t *Type) passOver(event string) error {
	if event == model.ErasedEvent || model.IsErasureEvent(event) || t.catalog.Binding().IsRetired(deploy.Event, t.name+"."+event) {
		return nil
	}
	return fmt.Errorf("%w the event %q", declarations.ErrOutdated, event)
}
