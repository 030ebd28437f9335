package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// Lineage is a stored type, an event or a timer, with all the names and shapes that it has had. It is immutable:
// evolving one makes another.
type Lineage struct {
	Codec // for the current revision
	// Stored is the current name, followed by "@" and the revision if that is 2 or more.
	Name, Stored string
	Revision     int
	// FirstName is the name before any rename.
	FirstName string
	Faults    []error

	previous *Lineage
	former   map[string]func(data []byte, source any) (any, error) // by stored name
}

// NewLineage starts a lineage at revision 1.
func NewLineage[T any](name string) *Lineage {
	l := &Lineage{Codec: CodecFor[T](), Name: name, Stored: name, Revision: 1, FirstName: name}
	l.Faults = []error{strictjson.CheckType(l.Type), strictjson.CheckMarks(l.Type)}
	return l
}

// Evolve returns the successor of l, with the given name and revision, and with the type that upcast returns.
func Evolve[Old, New any](l *Lineage, name string, revision int, upcast func(Old) New) *Lineage {
	next := NewLineage[New](name)
	next.Revision, next.FirstName, next.Faults = revision, l.FirstName, slices.Concat(l.Faults, next.Faults)
	if revision > 1 {
		next.Stored += "@" + strconv.Itoa(revision)
	}
	next.previous, next.former = l, map[string]func([]byte, any) (any, error){}
	for _, stored := range l.StoredNames() {
		next.former[stored] = func(data []byte, source any) (any, error) {
			old, err := l.Read(stored, data, source)
			if err != nil {
				return nil, err
			}
			return new(upcast(*old.(*Old))), nil
		}
	}
	switch step := revision - l.Revision; {
	case upcast == nil:
		next.Faults = append(next.Faults, fmt.Errorf("revision %d needs an upcaster", revision))
	case next.former[next.Stored] != nil:
		next.Faults = append(next.Faults, fmt.Errorf("it has had the name and revision %s before", next.Stored))
	case step != 1 && (step != 0 || name == l.Name):
		next.Faults = append(next.Faults, fmt.Errorf("there is a gap in its upcasters: revision %d follows %d", revision, l.Revision))
	}
	return next
}

// Steps lists the lineage as it was after each declaration, the first one first.
func (l *Lineage) Steps() []*Lineage {
	if l.previous == nil {
		return []*Lineage{l}
	}
	return append(l.previous.Steps(), l)
}

// StoredNames lists, in order, every name under which the type may be stored.
func (l *Lineage) StoredNames() []string {
	names := append(slices.Collect(maps.Keys(l.former)), l.Stored)
	slices.Sort(names)
	return slices.Compact(names)
}

// Knows reports whether stored is one of those names.
func (l *Lineage) Knows(stored string) bool { return stored == l.Stored || l.former[stored] != nil }

// Read is [Codec.Decode] for data under any of those names. It runs the upcasters.
func (l *Lineage) Read(stored string, data []byte, source any) (any, error) {
	if stored == l.Stored {
		return l.Decode(data, source)
	}
	return l.former[stored](data, source)
}
