package strictjson

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

// layout is what reflection says of a type, worked out once. It lets a walk
// over a value pass by the parts that cannot hold what it looks for.
type layout struct {
	reflect.Type
	// is has the traits of the type itself. holds adds those of all its parts.
	is, holds trait
	// parts are a struct's fields, a map's key and value, or the one element of another type.
	parts []part
	// zeroDigest is set for a type that is hashed by its own encoding.
	zeroDigest func() uint64
	// members is set for a struct.
	members func() []member
}

// part is a type in its place within another.
type part struct {
	*layout
	// The rest is set for a field only. A hidden one is not in its struct's
	// JSON, and an inlined one lends that its own members.
	field, name                          string
	required                             bool
	nameDigest                           uint64
	hidden, inlined, omitEmpty, omitZero bool
}

// trait is a set of reasons to look at a type's values.
type trait uint16

const (
	// delicate values would be changed by the library if it had no hooks.
	delicate trait = 1 << iota
	// encodesItself has a method that writes its JSON or its text.
	encodesItself
	// opaque values must be tried to learn whether they come back from their JSON.
	opaque
	// fragilePointer may come back nil, since its target may be written as null or be left out.
	fragilePointer
	// ownZero has a method IsZero, so omitzero may leave out a value that is not Go's zero.
	ownZero
	// reference is a pointer, a slice or a map.
	reference
	mapping
	// instant is [time.Time], or a type that is defined as one.
	instant
	// nullSensitive may not take a null member for an absent one: a map makes an entry, and a decoder does as it likes.
	nullSensitive
	// demanding is a struct with a required field.
	demanding
)

type zeroer interface{ IsZero() bool }

var (
	zeroers = []reflect.Type{reflect.TypeFor[zeroer]()}
	layouts sync.Map // of reflect.Type to *layout
)

// layoutOf returns the layout of v's type.
func layoutOf(v any) *layout {
	t := reflect.TypeOf(v)
	if t == nil {
		return &layout{}
	}
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	reached := layoutSet{}
	l := reached.add(t)
	reached.spreadTraits()
	layouts.Store(t, l)
	return l
}

// layoutSet has a type and all that it leads to.
type layoutSet map[reflect.Type]*layout

func (s layoutSet) add(t reflect.Type) *layout {
	if l := s[t]; l != nil {
		return l
	}
	l := &layout{Type: t, is: traitsOf(t)}
	s[t] = l
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		l.parts = []part{{layout: s.add(t.Elem())}}
	case reflect.Map:
		l.parts = []part{{layout: s.add(t.Key())}, {layout: s.add(t.Elem())}}
	case reflect.Struct:
		l.members = sync.OnceValue(func() []member { return membersOf(l) })
		for field := range t.Fields() {
			p := s.addField(field)
			if p.required {
				l.is |= demanding
			}
			if l.parts = append(l.parts, p); p.inlined && p.Kind() != reflect.Struct {
				l.is |= opaque
			}
		}
	default:
	}
	// A map's encoder may follow its random order, so its entries are hashed if JSON could hold them.
	if l.is&encodesItself != 0 && (t.Kind() != reflect.Map || CheckType(t.Key()) != nil || CheckType(t.Elem()) != nil) {
		l.zeroDigest = sync.OnceValue(l.digestOfZero)
	}
	return l
}

func (s layoutSet) addField(field reflect.StructField) part {
	tag := field.Tag.Get("json")
	options := strings.Split(tag, ",")
	name, has := options[0], func(option string) bool { return slices.Contains(options[1:], option) }
	return part{
		layout: s.add(field.Type), field: field.Name, nameDigest: xxh3.HashString(cmp.Or(name, field.Name)),
		hidden: tag == "-" || !field.IsExported() && !field.Anonymous, inlined: field.Anonymous && name == "" || has("embed"),
		omitEmpty: has("omitempty"), omitZero: has("omitzero"),
		name: cmp.Or(name, field.Name), required: IsRequired(field),
	}
}

// spreadTraits repeats until nothing changes, since types may hold each other.
func (s layoutSet) spreadTraits() {
	for changed := true; changed; {
		changed = false
		for _, l := range s {
			holds := l.is
			for _, p := range l.parts {
				if p.hidden { // only a type's own methods get there
					holds |= p.holds & (instant | mapping)
				} else {
					holds |= p.holds
				}
			}
			changed, l.holds = changed || holds != l.holds, holds
		}
	}
}

func traitsOf(t reflect.Type) (is trait) {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Interface:
		is = delicate
	case reflect.Slice:
		is = reference
	case reflect.Map:
		is = reference | mapping
	case reflect.Pointer:
		if is = reference; isNilable(t.Elem()) || t.Elem() == numberType || implements(t.Elem(), jsonEncoders) || implements(t.Elem(), zeroers) {
			is |= fragilePointer
		}
	case reflect.Struct:
		if t.ConvertibleTo(timeType) {
			is = instant
		}
	default:
	}
	// A type that is handed the encoder or decoder may pass any other to it.
	if t == numberType || t == timeType || implements(t, streamers) || reflect.PointerTo(t).Implements(reflect.TypeFor[zoned]()) {
		is |= delicate
	}
	if implements(t, encoders) {
		is |= encodesItself | opaque
	}
	if implements(t, decoders) {
		is |= opaque
	}
	if t.Kind() == reflect.Map && !isNilable(t.Elem()) || t != timeType && implements(t, jsonDecoders) {
		is |= nullSensitive
	}
	if implements(t, zeroers) {
		is |= ownZero
	}
	return is
}

func isNilable(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
}
