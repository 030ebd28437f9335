package declarations

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
)

// Set is what one build declares. It never changes.
type Set struct {
	// ID is a hash of all the rest. Builds that differ only in their functions have the same.
	ID string
	// things has each after those that it belongs to.
	things  []*declared
	changes []deploy.Change
}

// declared is a thing as one build has it. All of its names are that build's.
type declared struct {
	Key
	Of []Key
	// Former lists the earlier names of an event's or a timer's revision, and First is that of its first revision.
	Former []string
	First  string
	// Shape is also set for a command whose reply has a personal field.
	Shape *Shape
	// Variants are a projection's revisions, in rising order.
	Variants           []Variant
	GivesUp, Published bool `json:",omitzero"` // as in [Thing]
	// served is set for an aggregate that the build runs, unlike one of another service that it calls.
	served bool
}

// Subscription is a saga or, if it has a revision, one revision of a projection.
type Subscription struct {
	// Name is "context/name".
	Name     string
	Revision int
	// Events names each that it handles, as "context.aggregate." and its first name. GivesUp has those with a give-up handler.
	Events, GivesUp []string
	Calls           []*domain.Contract
	// Row is nil for a saga, and for a projection that writes the service's own tables.
	Row      *Shape
	PerOwner bool
	Marks    string // as in [Variant]
	// Indexes has the ids of a projection's, in order.
	Indexes []string
}

// sorts has each after those that its things can belong to.
var sorts = []deploy.Sort{deploy.Service, deploy.Aggregate, deploy.Command, deploy.Event, deploy.Timer, deploy.Saga, deploy.Handler, deploy.Projection}

// NewSet needs declarations that have no fault, and changes that have passed [CheckChanges].
func NewSet(service string, aggregates []domain.Definition, subscriptions []Subscription, changes []deploy.Change) *Set {
	things := thingSet{}
	things.add(deploy.Service, service)
	for _, definition := range aggregates {
		things.addAggregate(definition)
	}
	for _, s := range subscriptions {
		things.addSubscription(s)
	}
	set := &Set{things: slices.SortedFunc(maps.Values(things), compareDeclared), changes: slices.Clone(changes)}
	slices.SortFunc(set.changes, func(a, b deploy.Change) int { return cmp.Compare(a.String(), b.String()) })
	set.ID = fingerprint(set.things, set.changes)
	return set
}

func compareDeclared(a, b *declared) int {
	return cmp.Or(cmp.Compare(slices.Index(sorts, a.Sort), slices.Index(sorts, b.Sort)), cmp.Compare(len(a.Of), len(b.Of)), cmp.Compare(a.Name, b.Name))
}

func fingerprint(parts ...any) string {
	data, _ := json.Marshal(parts, json.Deterministic(true)) // names and numbers
	return fmt.Sprintf("%016x", xxh3.Hash(data))
}

type thingSet map[Key]*declared

func (s thingSet) add(sort deploy.Sort, name string, of ...Key) *declared {
	key := Key{sort, name}
	if s[key] == nil {
		s[key] = &declared{Key: key, Of: of}
	}
	return s[key]
}

func (s thingSet) addAggregate(definition domain.Definition) {
	kind := s.add(deploy.Aggregate, definition.Kind().String())
	kind.served = true
	for _, contract := range definition.Contracts() {
		if command := s.addCommand(contract); command != nil && contract.Reply != nil && ShapeOf(contract.Reply).hasMarks() {
			command.Shape = ShapeOf(contract.Reply)
		}
	}
	aggregate, _ := definition.Model()
	for _, applier := range aggregate.Appliers {
		s.addLineage(deploy.Event, kind.Key, applier.Lineage)
	}
	for _, event := range aggregate.Published {
		s[Key{deploy.Event, kind.Name + "." + event.Stored}].Published = true
	}
	for _, timer := range aggregate.Timers {
		s.addLineage(deploy.Timer, kind.Key, timer)
	}
}

// addCommand serves for those of other services too, since the ids of a saga's calls derive from their names.
// It returns nil for a built-in one.
func (s thingSet) addCommand(contract *domain.Contract) *declared {
	kind := s.add(deploy.Aggregate, contract.Kind.String())
	if isErasure(contract.String()) {
		return nil
	}
	return s.add(deploy.Command, contract.String(), kind.Key)
}

// addLineage adds each revision, under its latest name. One belongs to its aggregate and to the revisions before it.
func (s thingSet) addLineage(sort deploy.Sort, kind Key, lineage *model.Lineage) {
	of, steps := []Key{kind}, lineage.Steps()
	var former []string
	for i, step := range steps {
		name := kind.Name + "." + step.Stored
		if i+1 < len(steps) && steps[i+1].Revision == step.Revision {
			former = append(former, name)
			continue
		}
		d := s.add(sort, name, of...)
		d.Former, d.First, d.Shape = former, lineage.FirstName, ShapeOf(step.Type)
		of, former = append(slices.Clip(of), d.Key), nil
	}
}

func (s thingSet) addSubscription(sub Subscription) {
	if sub.Revision > 0 {
		p := s.add(deploy.Projection, sub.Name)
		p.Variants = append(p.Variants, Variant{
			Revision: sub.Revision, Events: slices.Sorted(slices.Values(sub.Events)), Row: sub.Row, PerOwner: sub.PerOwner, Marks: sub.Marks, Indexes: sub.Indexes,
		})
		slices.SortFunc(p.Variants, func(a, b Variant) int { return cmp.Compare(a.Revision, b.Revision) })
		return
	}
	saga := s.add(deploy.Saga, sub.Name)
	for _, event := range sub.Events {
		of := Key{deploy.Event, event}
		if kind, _ := splitMember(event); isErasure(event) {
			of = Key{deploy.Aggregate, kind}
		}
		s.add(deploy.Handler, sub.Name+":"+event, saga.Key, of).GivesUp = slices.Contains(sub.GivesUp, event)
	}
	for _, contract := range sub.Calls {
		s.addCommand(contract)
	}
}

// The forms of names, by sort.
const (
	word         = `[a-z][a-z0-9]*(?:-[a-z0-9]+)*`
	memberName   = word + `\.` + word + `\.` + word
	revisionName = memberName + `(?:@[0-9]+)?`
)

var forms = map[deploy.Sort]struct {
	syntax  *regexp.Regexp
	example string
}{
	deploy.Service:    {whole(`[\w.-]+`), "bank"},
	deploy.Aggregate:  {whole(word + `\.` + word), "bank.account"},
	deploy.Command:    {whole(memberName), "bank.account.deposit"},
	deploy.Event:      {whole(revisionName), "bank.account.deposited"},
	deploy.Timer:      {whole(revisionName), "bank.account.reminder"},
	deploy.Field:      {whole(revisionName + `:.+`), "bank.account.deposited:fee"},
	deploy.Saga:       {whole(word + `/` + word), "bank/transfer"},
	deploy.Handler:    {whole(word + `/` + word + `:` + word + `\.` + word + `\.(?:wow\.)?` + word), "bank/transfer:bank.account.sent"},
	deploy.Projection: {whole(word + `/` + word), "bank/balances"},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^` + pattern + `$`) }

// CheckChanges reports each change that no store could make sense of.
func CheckChanges(changes []deploy.Change) (faults []error) {
	for _, c := range changes {
		if err := checkChange(c); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", c, err))
		} else if revive := deploy.Revive(c.Sort, c.Name); c.Verb == deploy.Retires && slices.Contains(changes, revive) {
			faults = append(faults, fmt.Errorf("%s contradicts %s; keep only the later one", c, revive))
		}
	}
	return faults
}

func checkChange(c deploy.Change) error {
	form, known := forms[c.Sort]
	switch renames := c.Verb == deploy.Renames; {
	case !known || !slices.Contains([]deploy.Verb{deploy.Renames, deploy.Retires, deploy.Revives, deploy.Ignores, deploy.Marks}, c.Verb):
		return errors.New("it is none of the changes that package deploy has")
	case !form.syntax.MatchString(c.Name) || renames && !form.syntax.MatchString(c.To):
		return fmt.Errorf("the name of such a %s has the form %q", c.Sort, form.example)
	case (c.Sort == deploy.Field) != (c.Verb == deploy.Ignores || c.Verb == deploy.Marks):
		return errors.New("a field can only be ignored or marked, and nothing else can; to rename one, evolve its event")
	case renames && c.Name == c.To:
		return errors.New("both names are the same")
	case renames && (c.Sort == deploy.Event || c.Sort == deploy.Timer):
		return errors.New("use domain.Rename for an event, and domain.RenameTimer for a timer")
	case renames && c.Sort == deploy.Handler:
		return errors.New("a handler follows the renames of its saga and its event")
	case !renames && c.Sort == deploy.Service:
		return errors.New("a service can only be renamed")
	}
	return nil
}
