package declarations

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
)

// ErrOutdated is wrapped by the error of a build that meets what only another can read or handle.
var ErrOutdated = errors.New("this build lacks")

// Binding is a build together with one revision of a ledger that has accepted it. It never changes.
type Binding struct {
	Set    *Set
	Ledger *Ledger
	// Revision is the value of the cell [RevisionKey].
	Revision []byte

	own map[*Thing]*declared
	// behind marks the events and timers of which some build has a field that this one lacks.
	behind map[*Thing]bool
	// kinds has each name of a renamed aggregate. Renamed says that anything has several names.
	kinds   map[domain.Kind]kindNames
	renamed bool
	// othersGiveUp says that another build has a give-up handler which this one lacks.
	othersGiveUp bool
	// othersPublish has the stored names of the events that this build knows, and that only a later one publishes.
	othersPublish map[Key]bool
	marks         map[domain.Kind]*Marks // by stored name
}

// Current is a node's latest binding. Stored names are the same in all that it ever holds.
type Current = atomic.Pointer[Binding]

func bind(set *Set, ledger *Ledger, revision []byte) *Binding {
	b := &Binding{Set: set, Ledger: ledger, Revision: revision, own: map[*Thing]*declared{}, behind: map[*Thing]bool{}, kinds: map[domain.Kind]kindNames{}}
	b.marks, b.othersPublish = map[domain.Kind]*Marks{}, map[Key]bool{}
	for _, d := range set.things {
		t := ledger.Find(d.Key)
		b.own[t], b.behind[t] = d, t.isStored() && fingerprint(d.Shape) != fingerprint(t.Shape)
	}
	for _, t := range ledger.Things {
		b.othersGiveUp = b.othersGiveUp || t.GivesUp && b.own[t] != nil && !b.own[t].GivesUp
		if own := b.own[t]; t.Published && (own == nil || !own.Published) {
			b.addOthersPublish(t)
		}
		b.renamed = b.renamed || len(t.Aliases) > 0
		if t.Sort == deploy.Aggregate {
			b.marks[kindOf(t.Name)] = ledger.Marks(kindOf(t.Name))
		}
		for _, name := range t.names() {
			if t.Sort == deploy.Aggregate && len(t.Aliases) > 0 {
				b.kinds[kindOf(name)] = kindNames{kindOf(t.Name), kindOf(b.shown(t))}
			}
		}
	}
	return b
}

// addOthersPublish notes an event with all its earlier revisions, as far as this build has them.
func (b *Binding) addOthersPublish(latest *Thing) {
	for _, key := range append(slices.Clone(latest.Of), latest.Key) {
		if own := b.own[b.Ledger.Find(key)]; own != nil && key.Sort == deploy.Event {
			b.othersPublish[own.Key] = true
		}
	}
}

// OthersPublish reports whether a later build publishes an event, which has the name that this build stores it under.
func (b *Binding) OthersPublish(kind domain.Kind, event string) bool {
	return len(b.othersPublish) > 0 && b.othersPublish[Key{deploy.Event, kind.String() + "." + event}]
}

// IsLater reports whether a build was accepted after this one. One that the ledger does not have yet is.
func (b *Binding) IsLater(build string) bool {
	number := b.Ledger.Number(build)
	return number == 0 || number > b.Ledger.Number(b.Set.ID)
}

// Alone binds a set to a ledger that has nothing else, for running a build with no store.
func Alone(set *Set) (*Binding, error) {
	empty, _ := Decode(nil)
	ledger, plan := empty.Admit(set, time.Time{})
	if ledger == nil {
		return nil, plan.Err()
	}
	return bind(set, ledger, nil), nil
}

// ID differs for another build, and for another revision of the ledger.
func (b *Binding) ID() string { return b.Set.ID + "/" + string(b.Revision) }

// IsRetired reports whether this build is to pass over the work of the thing with a name.
func (b *Binding) IsRetired(sort deploy.Sort, name string) bool {
	return b.passesOver(b.Ledger.Find(Key{sort, name}))
}

func (b *Binding) passesOver(t *Thing) bool {
	if b.own[t] != nil {
		return b.Ledger.isStopped(t)
	}
	return b.Ledger.IsRetired(t)
}

// Serves reports whether this build runs an aggregate. It does not if its sagas only call it.
func (b *Binding) Serves(kind domain.Kind) bool {
	d := b.own[b.Ledger.Find(Key{deploy.Aggregate, kind.String()})]
	return d != nil && d.served
}

// Dropped lists the retired aggregates that this build lacks, each under all its names with the stored one first.
func (b *Binding) Dropped() (all [][]domain.Kind) {
	for _, t := range b.Ledger.Things {
		if t.Sort == deploy.Aggregate && t.Retired && b.own[t] == nil {
			all = append(all, b.Kinds(kindOf(t.Name)))
		}
	}
	return all
}

// Has reports whether this build declares the thing with a name.
func (b *Binding) Has(sort deploy.Sort, name string) bool {
	return b.own[b.Ledger.Find(Key{sort, name})] != nil
}

// StoredEvent is one name under which an event may be in the log.
type StoredEvent struct {
	Kind domain.Kind
	Name string
	// Lineage is the stored name of the event's first revision, as in [Variant].
	Lineage string
	// Dropped says that it is retired, and that this build lacks it.
	Dropped bool
}

// Events lists those of all builds.
func (b *Binding) Events() (events []StoredEvent) {
	for _, t := range b.Ledger.Things {
		if t.Sort == deploy.Aggregate {
			events = append(events, erasureEvents(t)...)
		}
		if t.Sort != deploy.Event {
			continue
		}
		for _, name := range t.names() {
			kind, member := splitMember(name)
			events = append(events, StoredEvent{kindOf(kind), member, t.lineage(), b.passesOver(t)})
		}
	}
	return events
}

// Handled lists the lineages for which any build gives a saga a handler that is not retired.
func (b *Binding) Handled(saga string) (lineages []string) {
	for _, t := range b.Ledger.Things {
		if t.Sort == deploy.Handler && t.Of[0].Name == saga && !b.passesOver(t) {
			_, event, _ := strings.Cut(t.Name, ":")
			lineages = append(lineages, event)
		}
	}
	return lineages
}

// OthersGiveUp reports whether only other builds have a give-up handler for a saga's event.
func (b *Binding) OthersGiveUp(saga string, kind domain.Kind, event *model.Lineage) bool {
	if !b.othersGiveUp {
		return false
	}
	t := b.Ledger.Find(Key{deploy.Handler, saga + ":" + kind.String() + "." + event.FirstName})
	return t != nil && t.GivesUp && !b.own[t].GivesUp
}

// Variants lists those that this build can run with one revision of a projection, its own last.
// The others lack some of its events. Running one keeps its rows current while the new ones are built.
func (b *Binding) Variants(projection string, revision int) (variants []Variant) {
	t := b.Ledger.Find(Key{deploy.Projection, projection})
	declared := b.Ledger.variantsOf(b.own[t])
	own := declared[slices.IndexFunc(declared, func(v Variant) bool { return v.Revision == revision })]
	for _, v := range t.Variants {
		if v.ID() != own.ID() && own.canRun(&v) {
			variants = append(variants, v)
		}
	}
	return append(variants, own)
}

// ReadsRows reports whether this build can decode the rows of a variant, and finds all its fields in
// them. It says so of one that it has not heard of yet, too.
func (b *Binding) ReadsRows(projection, variant string) bool {
	t := b.Ledger.Find(Key{deploy.Projection, projection})
	i := slices.IndexFunc(t.Variants, func(v Variant) bool { return v.ID() == variant })
	return i < 0 || slices.ContainsFunc(b.own[t].Variants, func(own Variant) bool {
		return own.Row != nil && t.Variants[i].Row != nil && own.Row.isIn(t.Variants[i].Row)
	})
}

// Runner picks the node that is to run a projection: the first with the newest build that declares it.
// It returns "" if there is none. A build that the ledger lacks so far counts as the newest.
func (b *Binding) Runner(projection string, ranked []string, buildOf func(node string) string) (runner string) {
	t, best := b.Ledger.Find(Key{deploy.Projection, projection}), 0
	for _, node := range ranked {
		number := b.Ledger.Number(buildOf(node))
		if number == 0 {
			number = math.MaxInt
		} else if !b.Ledger.Declares(number, t) {
			continue
		}
		if number > best {
			runner, best = node, number
		}
	}
	return runner
}

// Trim returns the body of a stored event or timer without the fields that only other builds have. It fails with
// [ErrOutdated] if the build lacks the whole, or a field that is set and not ignored.
func (b *Binding) Trim(sort deploy.Sort, kind domain.Kind, stored string, body []byte) ([]byte, error) {
	t := b.Ledger.Find(Key{sort, kind.String() + "." + stored})
	if b.own[t] == nil {
		return nil, fmt.Errorf("%w the %s %q", ErrOutdated, sort, stored)
	}
	if !b.behind[t] {
		return body, nil
	}
	return (&place{own: b.own[t].Shape, all: t.Shape}).trim(body)
}

// Reread decodes a stored event that its lineage has failed to, in case another build has written it.
func (b *Binding) Reread(kind domain.Kind, lineage *model.Lineage, stored string, body []byte) (any, error) {
	t := b.Ledger.Find(Key{deploy.Event, kind.String() + "." + stored})
	trimmed, err := (&place{own: b.own[t].Shape, all: t.Shape}).trim(body) // even if it is not behind, since the ledger may be
	if err != nil {
		return nil, err
	}
	value, err := lineage.Read(stored, trimmed, nil)
	if err != nil && slices.ContainsFunc(b.own[t].Shape.cannotRead(t.Shape, ""), func(d difference) bool { return d.ours != "" }) {
		return nil, fmt.Errorf("%w a later build's wider type: %w", ErrOutdated, err)
	}
	return value, err
}
