package declarations

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/internal/base/model"
)

// Ledger is all that the accepted builds of a service have declared. One that is in use never changes.
type Ledger struct {
	// Builds are in the order in which they were accepted. A build's number is its place here, from 1.
	Builds []Build  `json:"builds"`
	Things []*Thing `json:"things"`
	// Erasing says that the service has begun to erase, so its nodes look out for such commits.
	Erasing bool `json:"erasing,omitzero"`
	// Tenants has those that are deleted, or are being deleted.
	Tenants map[string]Closure `json:"tenants,omitempty"`

	// named has each thing under all of its names. A name's parts that name other things are their stored names.
	named map[Key]*Thing
}

// Build is an accepted [Set].
type Build struct {
	ID       string    `json:"id"`
	Accepted time.Time `json:"accepted,omitzero"`
	// Lacks lists the things from before it that it does not declare.
	Lacks []Key `json:"lacks,omitempty"`
}

// Key names a thing.
type Key struct {
	Sort deploy.Sort `json:"sort"`
	Name string      `json:"name"`
}

// Thing is something that was declared, under its stored name. Each revision of an event or a timer is one.
type Thing struct {
	Key
	// Aliases are the names that it was given later, the latest last.
	Aliases []string `json:"aliases,omitempty"`
	// Of lists what it belongs to, and is retired with.
	Of []Key `json:"of,omitempty"`
	// Since is the number of the first build that declared it.
	Since   int  `json:"since"`
	Retired bool `json:"retired,omitzero"`

	// Former lists the names that an event or a timer may have been stored under before the store knew of it.
	Former []string `json:"former,omitempty"`
	// First is the first name of its first revision, without its aggregate's.
	First string `json:"first,omitzero"`
	// Shape is that of an event or a timer or, if it has a personal field, of a command's reply.
	Shape *Shape `json:"shape,omitzero"`
	// Added has, by its path, the number of the build that brought each field which the first did not have.
	Added map[string]int `json:"added,omitempty"`

	// GivesUp says of a handler that some build has a give-up handler beside it.
	GivesUp bool `json:"givesUp,omitzero"`
	// Published says of an event that it is the latest revision in the latest build that has it, and is in that build's feed.
	Published bool `json:"published,omitzero"`

	// Variants are the forms that a projection has had, the one of the latest build last.
	Variants []Variant `json:"variants,omitempty"`
}

// Variant is all that a projection's rows depend on, apart from its functions.
type Variant struct {
	Revision int `json:"revision"`
	// Events has the stored name of each one's first revision, in order.
	Events []string `json:"events"`
	// Row is nil if the projection writes the service's own tables.
	Row *Shape `json:"row,omitzero"`
	// PerOwner says that each owner has rows of its own.
	PerOwner bool `json:"perOwner,omitzero"`
	// Marks is [MarksOf] its events if it has rows, which may hold a field that was marked after a forgetting.
	Marks string `json:"marks,omitzero"`
	// Indexes has their ids, in order, as the latest build with the variant declares them. The rows do not depend on them.
	Indexes []string `json:"indexes,omitempty"`
	// Unmarked says that a stored field of its events was marked after it had been declared. The rows do not depend on that.
	Unmarked bool `json:"unmarked,omitzero"`
}

// ID tells the variant from any other. It shows whether rows are kept per owner, which
// a reader must know even of a variant that it has not heard of yet.
func (v *Variant) ID() string {
	rows := *v
	if rows.Indexes, rows.Unmarked = nil, false; v.PerOwner {
		return fingerprint(&rows) + model.PerOwnerSuffix
	}
	return fingerprint(&rows)
}

var byteOrderMark = []byte("\uFEFF")

// Decode reads a ledger from a store or a file. No data is an empty one.
func Decode(data []byte) (*Ledger, error) {
	l := &Ledger{named: map[Key]*Thing{}}
	if data = bytes.TrimSpace(bytes.TrimPrefix(data, byteOrderMark)); len(data) == 0 {
		return l, nil
	}
	if err := json.Unmarshal(data, l, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("the declarations are unreadable: %w", err)
	}
	for i, t := range l.Things {
		if err := l.checkNext(t); err != nil {
			return nil, fmt.Errorf("the declarations are unreadable: thing %d: %w", i+1, err)
		}
		l.index(t)
	}
	return l, nil
}

// checkNext says why a thing cannot follow those that are indexed. Coming after all that it belongs to rules out a cycle.
func (l *Ledger) checkNext(t *Thing) error {
	if t == nil {
		return errors.New("it is null")
	}
	switch form, known := forms[t.Sort]; {
	case !known:
		return fmt.Errorf("there is no sort %.200q", t.Sort)
	case !form.syntax.MatchString(t.Name):
		return fmt.Errorf("the name %.200q does not have the form %q", t.Name, form.example)
	case l.named[t.Key] != nil:
		return fmt.Errorf("the %s %s is listed twice", t.Sort, t.Name)
	case slices.ContainsFunc(t.Of, func(of Key) bool { return l.named[of] == nil }):
		return fmt.Errorf("the %s %s belongs to something that is not listed before it", t.Sort, t.Name)
	case !t.isSound():
		return fmt.Errorf("the %s %s has a missing or faulty shape or variant", t.Sort, t.Name)
	}
	return nil
}

func (t *Thing) isSound() bool {
	return (t.Sort == deploy.Command || t.isStored() == (t.Shape != nil)) && t.Shape.isSound(0) &&
		(t.Sort == deploy.Projection) == (len(t.Variants) > 0) && !slices.ContainsFunc(t.Variants, func(v Variant) bool { return !v.Row.isSound(0) })
}

// isSound holds for no shape at all, too.
func (s *Shape) isSound(depth int) bool {
	if s == nil {
		return true
	}
	for _, field := range s.Fields {
		if field == nil || !field.isSound(depth+1) {
			return false
		}
	}
	return s.Up <= depth && (s.Type != typeList && s.Type != typeMap || s.Elem != nil) && s.Elem.isSound(depth+1)
}

// isStored says that its occurrences are kept, with their bodies.
func (k Key) isStored() bool { return k.Sort == deploy.Event || k.Sort == deploy.Timer }

// runsByItself says that retiring it must stop it, even in a build that has it.
func (k Key) runsByItself() bool {
	return k.Sort == deploy.Saga || k.Sort == deploy.Handler || k.Sort == deploy.Projection || k.Sort == deploy.Timer
}

// Encode returns the ledger as it is stored.
func (l *Ledger) Encode() []byte {
	data, _ := json.Marshal(l, json.Deterministic(true)) // names, numbers and times
	return data
}

// Indented returns the ledger as a file to read and to keep.
func (l *Ledger) Indented() []byte {
	data := jsontext.Value(l.Encode())
	_ = data.Indent() // it is valid
	return append(data, '\n')
}

func (l *Ledger) clone() *Ledger {
	own, _ := Decode(l.Encode()) // it is sound
	return own
}

func (l *Ledger) index(t *Thing) {
	for _, name := range t.names() {
		l.named[Key{t.Sort, name}] = t
	}
}

func (t *Thing) names() []string { return slices.Concat(t.Former, []string{t.Name}, t.Aliases) }

// latestName is the last one that it was given.
func (t *Thing) latestName() string { return t.names()[len(t.names())-1] }

// Find returns the thing that has had a name, or nil.
func (l *Ledger) Find(key Key) *Thing { return l.named[l.withStoredParts(key)] }

// withStoredParts gives the things within a name, such as a command's aggregate, their stored names.
func (l *Ledger) withStoredParts(key Key) Key { return key.mapParts(l.storedName) }

// storedName also serves for a built-in event, which is no thing.
func (l *Ledger) storedName(key Key) string {
	key = l.withStoredParts(key)
	if t := l.named[key]; t != nil {
		return t.Name
	}
	return key.Name
}

// mapParts replaces the names of the other things that a name is made from.
func (k Key) mapParts(name func(part Key) string) Key {
	switch k.Sort {
	case deploy.Command, deploy.Event, deploy.Timer:
		kind, member := splitMember(k.Name)
		k.Name = name(Key{deploy.Aggregate, kind}) + "." + member
	case deploy.Handler:
		saga, event, _ := strings.Cut(k.Name, ":")
		k.Name = name(Key{deploy.Saga, saga}) + ":" + name(Key{deploy.Event, event})
	default:
	}
	return k
}

// splitMember parts "context.aggregate.member" at its second dot.
func splitMember(name string) (kind, member string) {
	context, rest, _ := strings.Cut(name, ".")
	aggregate, member, _ := strings.Cut(rest, ".")
	return context + "." + aggregate, member
}

// IsRetired reports whether a thing is, or something that it belongs to. Nil is not.
func (l *Ledger) IsRetired(t *Thing) bool {
	return t != nil && (t.Retired || slices.ContainsFunc(t.Of, func(of Key) bool { return l.IsRetired(l.named[of]) }))
}

// isStopped reports whether a thing is retired even for the builds that have it. The retirement of its aggregate or
// its event is not enough: such a build still stores the event, and what follows from that must not be lost.
func (l *Ledger) isStopped(t *Thing) bool {
	return t.runsByItself() && (t.Retired || slices.ContainsFunc(t.Of, func(of Key) bool { return l.isStopped(l.named[of]) }))
}

// Number returns that of the build with an id, or 0.
func (l *Ledger) Number(id string) int {
	return 1 + slices.IndexFunc(l.Builds, func(b Build) bool { return b.ID == id })
}

// Declares reports whether the build with a number has a thing.
func (l *Ledger) Declares(build int, t *Thing) bool {
	return t.Since <= build && !slices.Contains(l.Builds[build-1].Lacks, t.Key)
}

// Lacking lists what the build with a number lacks of all that is not retired. It leaves out what belongs to another of those.
func (l *Ledger) Lacking(build int) []*Thing {
	return l.outermost(func(t *Thing) bool { return !l.Declares(build, t) && !l.IsRetired(t) })
}

// outermost lists the things that match, and that belong to none which does.
func (l *Ledger) outermost(match func(*Thing) bool) (found []*Thing) {
	for _, t := range l.Things {
		if match(t) && !slices.ContainsFunc(t.Of, func(of Key) bool { return match(l.named[of]) }) {
			found = append(found, t)
		}
	}
	return found
}

// LatestName is a thing's name after all renames, its own and those of its parts.
func (l *Ledger) LatestName(t *Thing) string {
	return Key{t.Sort, t.latestName()}.mapParts(func(part Key) string {
		if of := l.named[part]; of != nil {
			return l.LatestName(of)
		}
		return part.Name
	}).Name
}

// apply carries out any change but a rename, and reports whether the ledger has what that names.
func (l *Ledger) apply(c deploy.Change) (found bool) {
	if c.Sort != deploy.Field {
		t := l.Find(Key{c.Sort, c.Name})
		if t != nil {
			t.Retired = c.Verb == deploy.Retires
		}
		return t != nil
	}
	name, path, _ := strings.Cut(c.Name, ":")
	for _, sort := range []deploy.Sort{deploy.Event, deploy.Timer} {
		if t := l.Find(Key{sort, name}); t != nil && t.Shape.field(path) != nil {
			field := t.Shape.field(path)
			field.Ignored, field.Personal, found = field.Ignored || c.Verb == deploy.Ignores, field.Personal || c.Verb == deploy.Marks, true
		}
	}
	return found
}
