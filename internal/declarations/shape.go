package declarations

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// Shape is the form of a type's JSON. The names of Go types make no difference to it.
type Shape struct {
	Type   string            `json:"type"`
	Fields map[string]*Shape `json:"fields,omitzero"`
	// Key is the type of a map's keys. Elem is the shape of its values, or of a list's.
	Key  string `json:"key,omitzero"`
	Elem *Shape `json:"elem,omitzero"`
	// Length is set for an array. Up is set where a type holds itself, to how many levels out that is.
	Length int `json:"length,omitzero"`
	Up     int `json:"up,omitzero"`

	// Zero is the JSON of a field's zero value. It is empty for an object that is zero if all its fields are.
	Zero string `json:"zero,omitzero"`
	// Ignored marks a field that builds which lack it may pass over.
	Ignored bool `json:"ignored,omitzero"`
	// Personal marks a field that forgetting erases.
	Personal bool `json:"personal,omitzero"`
}

// The types that are not named after a kind of Go's.
const (
	typeObject = "object"
	typeList   = "list"
	typeMap    = "map"
	typeOuter  = "outer"
	typeNumber = "number"
)

const null = "null"

// ShapeOf needs a type that has passed [strictjson.CheckType].
func ShapeOf(t reflect.Type) *Shape { return shapeOf(t, nil) }

func shapeOf(t reflect.Type, outer []reflect.Type) *Shape {
	for seen := 0; t.Kind() == reflect.Pointer && seen < 8; seen++ { // a pointer type can point to itself
		t = t.Elem()
	}
	if i := slices.Index(outer, t); i >= 0 {
		return &Shape{Type: typeOuter, Up: len(outer) - i}
	}
	if leaf := leafType(t); leaf != "" {
		return &Shape{Type: leaf}
	}
	s, outer := &Shape{Type: typeList}, append(slices.Clip(outer), t)
	switch t.Kind() {
	case reflect.Struct:
		s.Type, s.Fields = typeObject, map[string]*Shape{}
		s.addFields(t, outer, false)
		return s
	case reflect.Map:
		s.Type, s.Key = typeMap, leafType(t.Key())
	case reflect.Array:
		s.Length = t.Len()
	default:
	}
	s.Elem = shapeOf(t.Elem(), outer)
	return s
}

// leafType returns "" for a type whose JSON has parts that troupe can tell.
func leafType(t reflect.Type) string {
	asJSON, asText := strictjson.OwnEncoding(t, false)
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return "time"
	case t == reflect.TypeFor[strictjson.Number]():
		return typeNumber
	case asJSON:
		return "own JSON"
	case asText:
		return "own text"
	case kind == reflect.Int || kind == reflect.Uint:
		return kind.String() + "64"
	case kind == reflect.Struct || kind == reflect.Map:
		return ""
	case kind != reflect.Slice && kind != reflect.Array:
		return kind.String()
	case t.Elem() == reflect.TypeFor[byte]():
		return "bytes"
	}
	return ""
}

// addFields marks all as personal if they are those of an embedded struct that is.
func (s *Shape) addFields(t reflect.Type, outer []reflect.Type, personal bool) {
	for field := range t.Fields() {
		options := strings.Split(field.Tag.Get("json"), ",")
		if inlined := field.Anonymous && options[0] == "" || slices.Contains(options[1:], "embed"); inlined && field.Type.Kind() == reflect.Struct {
			s.addFields(field.Type, outer, personal || strictjson.IsPersonal(field))
			continue
		}
		if !field.IsExported() {
			continue
		}
		part := shapeOf(field.Type, outer)
		for _, option := range options[1:] {
			if option == "string" || strings.HasPrefix(option, "format:") { // these change how a value is written
				part.Type += ", " + option
			}
		}
		part.Zero, part.Personal = zeroOf(field, part), personal || strictjson.IsPersonal(field)
		s.Fields[cmp.Or(options[0], field.Name)] = part
	}
}

// zeroOf encodes the field by itself, with its tag. One that is then left out, or fails, counts as null.
func zeroOf(field reflect.StructField, shape *Shape) (zero string) {
	if shape.Type == typeObject && field.Type.Kind() == reflect.Struct {
		return ""
	}
	_ = panics.Catch(func() error {
		alone := reflect.StructOf([]reflect.StructField{{Name: "Value", Type: field.Type, Tag: field.Tag}})
		data, err := strictjson.Marshal(reflect.New(alone).Interface())
		for _, value := range membersOf(data) {
			zero = string(value)
		}
		return err
	})
	return cmp.Or(zero, null)
}

// difference is a field that one shape lacks, or cannot read as the other writes it.
type difference struct {
	path string
	// theirs is the type that is written, and ours is empty if the field is lacking.
	theirs, ours string
}

// cannotRead lists what s cannot read of the values of another shape, in the order of their paths.
func (s *Shape) cannotRead(written *Shape, path string) (all []difference) {
	if !covers(s.Type, written.Type) || !covers(s.Key, written.Key) || s.Up != written.Up || s.Length != 0 && s.Length != written.Length {
		return []difference{{path, written.describe(), s.describe()}}
	}
	if s.Elem != nil {
		return s.Elem.cannotRead(written.Elem, path)
	}
	for _, name := range slices.Sorted(maps.Keys(written.Fields)) {
		if field, at := written.Fields[name], join(path, name); s.Fields[name] != nil {
			all = append(all, s.Fields[name].cannotRead(field, at)...)
		} else if !field.Ignored {
			all = append(all, difference{path: at, theirs: field.describe()})
		}
	}
	return all
}

// isIn reports whether the values of another shape have all of s's fields, in a form that s can read.
func (s *Shape) isIn(written *Shape) bool {
	isLacking := func(d difference) bool { return d.ours == "" }
	return !slices.ContainsFunc(written.cannotRead(s, ""), isLacking) &&
		len(slices.DeleteFunc(s.cannotRead(written, ""), isLacking)) == 0
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func (s *Shape) describe() string {
	switch {
	case s.Type == typeMap:
		return "map by " + s.Key
	case s.Length > 0:
		return "list of " + strconv.Itoa(s.Length)
	}
	return s.Type
}

// covers reports whether one type holds every value of another. A float covers no other,
// since a build with the narrower one would round what is stored, and not notice.
func covers(wide, narrow string) bool {
	wideKind, wideBits := splitNumber(wide)
	narrowKind, narrowBits := splitNumber(narrow)
	return wide == narrow || narrowBits > 0 && narrowKind != "float" && (wide == typeNumber ||
		wideBits > narrowBits && (wideKind == narrowKind || wideKind == "int" && narrowKind == "uint"))
}

// splitNumber returns 0 bits for a type that is not one like int32.
func splitNumber(name string) (kind string, bits int) {
	kind = strings.TrimRight(name, "0123456789")
	bits, _ = strconv.Atoi(name[len(kind):])
	return kind, bits
}

// joined returns the shape of all that s and an earlier shape can have written. S must be able to read that one.
func (s *Shape) joined(earlier *Shape) *Shape {
	both := *s
	if earlier == nil {
		earlier = &Shape{Zero: s.Zero}
	}
	both.Personal = s.Personal || earlier.Personal
	if both.Ignored = s.Ignored || earlier.Ignored; s.Zero != earlier.Zero {
		both.Zero = null // as when it has become a pointer, whose 0 is set
	}
	if s.Elem != nil {
		both.Elem = s.Elem.joined(earlier.Elem)
	}
	if s.Fields != nil {
		both.Fields = map[string]*Shape{}
		maps.Copy(both.Fields, earlier.Fields)
		for name, field := range s.Fields {
			both.Fields[name] = field.joined(earlier.Fields[name])
		}
	}
	return &both
}

// field returns the one at a path, which passes through lists and maps, or nil.
func (s *Shape) field(path string) *Shape {
	for s.Elem != nil {
		s = s.Elem
	}
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		if rest, within := strings.CutPrefix(path, name+"."); name == path {
			return s.Fields[name]
		} else if within && s.Fields[name].field(rest) != nil {
			return s.Fields[name].field(rest)
		}
	}
	return nil
}
