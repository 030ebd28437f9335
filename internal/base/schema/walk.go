package schema

import (
	"cmp"
	"encoding/base64"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// The texts of numbers and booleans, where they stand in a string.
const (
	unsignedText = `^(0|[1-9][0-9]*)$`
	signedText   = `^(0|-?[1-9][0-9]*)$`
	booleanText  = `^(true|false)$`
	floatText    = `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$`
)

// packagePath matches the packages in the name of a generic type.
var packagePath = regexp.MustCompile(`[^\[\],* ]*\.`)

// walker describes types as either input or output. It never fails: a type that it cannot describe may be any value.
type walker struct {
	set       *Set
	qualifier string
	input     bool
	message   bool
	given     map[reflect.Type]Schema
}

// place describes a value of t where nil may be written.
func (w walker) place(t reflect.Type) *Schema {
	if _, asText := strictjson.OwnEncoding(t, w.input); w.message || asText || t.Kind() != reflect.Slice && t.Kind() != reflect.Map {
		return w.describe(t)
	}
	return orNull(w.describe(t))
}

func (w walker) describe(t reflect.Type) *Schema {
	if given, ok := w.given[t]; ok {
		return &given
	}
	switch asJSON, asText := strictjson.OwnEncoding(t, w.input); {
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[time.Duration]():
		return &Schema{Type: "integer", Format: "int64", Description: "In nanoseconds."}
	case t == reflect.TypeFor[strictjson.Number]():
		return &Schema{Type: "number"}
	case asJSON:
		return anyValue()
	case asText:
		return &Schema{Type: "string"}
	}
	isComposite := slices.Contains([]reflect.Kind{reflect.Struct, reflect.Map, reflect.Slice, reflect.Array, reflect.Pointer}, t.Kind())
	if !isComposite || t.Name() == "" {
		return w.structure(t)
	}
	// Name the type before describing it, since it may be recursive.
	key := use{t, w.input}
	if w.set.defined[key] == "" {
		name, definition := w.qualifier+"."+packagePath.ReplaceAllString(t.Name(), ""), new(Schema)
		if w.input {
			name += ".input"
		}
		w.set.defined[key] = w.set.Add(name, definition)
		*definition = *w.structure(t)
	}
	return &Schema{Ref: w.set.defined[key]}
}

// anyValue returns the schema of any value. Without a description it would be written as true, which few code
// generators accept.
func anyValue() *Schema { return &Schema{Description: "Any JSON value."} }

func (w walker) structure(t reflect.Type) *Schema {
	switch t.Kind() {
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	case reflect.String:
		return &Schema{Type: "string"}
	case reflect.Float32:
		return &Schema{Type: "number", Format: "float"}
	case reflect.Float64:
		return &Schema{Type: "number", Format: "double"}
	case reflect.Pointer:
		return orNull(w.describe(t.Elem()))
	case reflect.Slice, reflect.Array:
		return w.list(t)
	case reflect.Map:
		return &Schema{Type: "object", PropertyNames: w.keys(t.Key()), AdditionalProperties: w.place(t.Elem())}
	case reflect.Struct:
		object := &Schema{Type: "object", Properties: map[string]*Schema{}}
		if w.input {
			object.AdditionalProperties = &Schema{Not: &Schema{}}
		}
		w.addFields(object, t, true, nil)
		return object
	default:
		return integer(t)
	}
}

// integer gives bounds only for types of up to 32 bits. A schema's numbers are floats, which cannot hold 64-bit bounds.
func integer(t reflect.Type) *Schema {
	s := &Schema{Type: "integer", Format: "int64"}
	switch zero := reflect.Zero(t); {
	case zero.CanInt() && t.Bits() < 64:
		s.Format, s.Minimum, s.Maximum = "int32", new(-math.Exp2(float64(t.Bits()-1))), new(math.Exp2(float64(t.Bits()-1))-1)
	case zero.CanUint() && t.Bits() < 64:
		s.Minimum, s.Maximum = new(0.0), new(math.Exp2(float64(t.Bits()))-1)
	case zero.CanUint():
		s.Format, s.Minimum = "uint64", new(0.0)
	case !zero.CanInt():
		return anyValue()
	}
	return s
}

func orNull(s *Schema) *Schema {
	switch {
	case s.Type != "":
		s.Type, s.Types = "", []string{s.Type, "null"}
	case s.Ref != "":
		return &Schema{AnyOf: []*Schema{s, {Type: "null"}}}
	}
	return s // any other admits null already
}

func (w walker) list(t reflect.Type) *Schema {
	if t.Elem() == reflect.TypeFor[byte]() {
		s := &Schema{Type: "string", ContentEncoding: "base64", Format: "byte"}
		if t.Kind() == reflect.Array {
			s.MinLength = new(base64.StdEncoding.EncodedLen(t.Len()))
			s.MaxLength = s.MinLength
		}
		return s
	}
	s := &Schema{Type: "array", Items: w.place(t.Elem())}
	if t.Kind() == reflect.Array {
		s.MinItems, s.MaxItems = new(t.Len()), new(t.Len())
	}
	return s
}

// keys returns nil if any text may be a key.
func (w walker) keys(t reflect.Type) *Schema {
	if quoted := quote(w.describe(t)); quoted.Pattern != "" {
		return quoted
	}
	return nil
}

// quote turns the schema of a number or a boolean into that of its text.
func quote(s *Schema) *Schema {
	text := &Schema{Type: "string", Description: s.Description}
	switch types := append([]string{s.Type}, s.Types...); {
	case slices.Contains(types, "number"):
		text.Pattern = floatText
	case slices.Contains(types, "boolean"):
		text.Pattern = booleanText
	case !slices.Contains(types, "integer"):
		return s
	case s.Minimum != nil && *s.Minimum == 0:
		text.Pattern = unsignedText
	default:
		text.Pattern = signedText
	}
	if s.Types != nil {
		return orNull(text)
	}
	return text
}

// addFields adds the fields of a struct, and of the structs embedded in it. The argument present is false if the
// struct may be absent, as behind a pointer, and outer lists the structs that embed it.
func (w walker) addFields(object *Schema, t reflect.Type, present bool, outer []reflect.Type) {
	for field := range t.Fields() {
		options := strings.Split(field.Tag.Get("json"), ",")
		name, has := options[0], func(option string) bool { return slices.Contains(options[1:], option) }
		if field.Anonymous && name == "" || has("embed") {
			w.embed(object, field.Type, present && !strictjson.IsPersonal(field), append(outer, t))
			continue
		}
		if name = cmp.Or(name, field.Name); !field.IsExported() && !field.Anonymous || object.Properties[name] != nil {
			continue
		}
		describe, omitted := w.place, has("omitzero") || has("omitempty")
		if omitted {
			describe = w.describe
		}
		required := w.input && strictjson.IsRequired(field)
		if required { // and so it is not null
			describe = w.describe
			if field.Type.Kind() == reflect.Pointer {
				field.Type = field.Type.Elem()
			}
		}
		property := describe(field.Type)
		if has("string") {
			property = quote(property)
		}
		property.Description = cmp.Or(field.Tag.Get("jsonschema"), property.Description)
		object.Properties[name], object.PropertyOrder = property, append(object.PropertyOrder, name)
		if required || present && !w.input && !omitted && !strictjson.IsPersonal(field) { // an erased one is left out
			object.Required = append(object.Required, name)
		}
	}
}

func (w walker) embed(object *Schema, t reflect.Type, present bool, outer []reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t, present = t.Elem(), false
	}
	switch {
	case slices.Contains(outer, t):
	case t.Kind() == reflect.Struct:
		w.addFields(object, t, present, outer)
	case t.Kind() == reflect.Map:
		object.AdditionalProperties = w.place(t.Elem())
	default:
		object.AdditionalProperties = anyValue()
	}
}
