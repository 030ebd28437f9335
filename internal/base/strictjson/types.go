package strictjson

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

var (
	jsonEncoders = []reflect.Type{reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.MarshalerTo]()}
	encoders     = append([]reflect.Type{reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextAppender]()}, jsonEncoders...)
	jsonDecoders = []reflect.Type{reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[json.UnmarshalerFrom]()}
	decoders     = append([]reflect.Type{reflect.TypeFor[encoding.TextUnmarshaler]()}, jsonDecoders...)
	streamers    = []reflect.Type{reflect.TypeFor[json.MarshalerTo](), reflect.TypeFor[json.UnmarshalerFrom]()}

	// skipEncoders bypasses users' own encoders in a trial encoding, since they may refuse a zero value.
	skipEncoders = json.WithMarshalers(json.JoinMarshalers(
		writeNull[*Number](), writeNull[json.Marshaler](), writeNull[json.MarshalerTo](),
		writeNull[encoding.TextMarshaler](), writeNull[encoding.TextAppender](),
	))
)

func writeNull[T any]() *json.Marshalers {
	return json.MarshalFunc(func(T) ([]byte, error) { return []byte("null"), nil })
}

func implements(t reflect.Type, interfaces []reflect.Type) bool {
	return slices.ContainsFunc(interfaces, reflect.PointerTo(t).Implements)
}

// OwnEncoding reports whether t writes or, for input, reads itself: as JSON, or else as text.
func OwnEncoding(t reflect.Type, input bool) (asJSON, asText bool) {
	own, ownJSON := encoders, jsonEncoders
	if input {
		own, ownJSON = decoders, jsonDecoders
	}
	asJSON = implements(t, ownJSON)
	return asJSON, !asJSON && implements(t, own)
}

// CheckType reports each part of t that would not survive a round trip through JSON. A type that both encodes and
// decodes itself is trusted.
func CheckType(t reflect.Type) error {
	return checkType(t, t.String(), map[reflect.Type]bool{})
}

func checkType(t reflect.Type, path string, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	// Only a named type can be recursive, so only those are marked as seen. Others are reported at each occurrence.
	seen[t] = t.Name() != "" && t.Kind() != reflect.Interface
	if implements(t, encoders) {
		return checkEncoder(t, path)
	}
	if implements(t, decoders) && !implements(t, jsonDecoders) && !isText(t) {
		return fmt.Errorf("%s decodes itself from text but is not encoded as text", path)
	}
	switch t.Kind() {
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return fmt.Errorf("%s has type %s, which JSON cannot bring back", path, t)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return checkType(t.Elem(), path, seen)
	case reflect.Map:
		if key := t.Key(); !isText(key) && !isInteger(key) && !implements(key, encoders) {
			return fmt.Errorf("%s has keys of type %s, which cannot name a JSON member", path, key)
		}
		return errors.Join(checkType(t.Key(), path, seen), checkType(t.Elem(), path, seen))
	case reflect.Struct:
		if err := checkFields(t, path, map[string]string{}, seen); err != nil {
			return err
		}
		// A trial encoding is the most reliable check of the tags.
		if _, err := json.Marshal(reflect.New(t).Interface(), options, skipEncoders); err != nil {
			return fmt.Errorf("%s cannot be encoded: %w", path, err)
		}
	default:
	}
	return nil
}

// checkEncoder checks a type that encodes itself.
func checkEncoder(t reflect.Type, path string) error {
	if !implements(t, decoders) {
		return fmt.Errorf("%s encodes itself but cannot decode itself", path)
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	// Reflection cannot tell a struct's own method from one that it got by embedding.
	for field := range t.Fields() {
		lends := field.Anonymous && (implements(field.Type, encoders) || slices.ContainsFunc(encoders, field.Type.Implements))
		switch {
		case lends && (field.Type.Kind() == reflect.Pointer || field.Type.Kind() == reflect.Interface):
			return fmt.Errorf("%s embeds %s, which is nil when it is to be decoded; make it a named field", path, field.Type)
		case lends && t.NumField() > 1:
			return fmt.Errorf("%s embeds %s, whose encoding would leave out the other fields; make it a named field", path, field.Type)
		case lends:
			return checkEncoder(field.Type, path+"."+field.Name)
		}
	}
	return nil
}

// checkFields checks a struct and the structs embedded in it, which share one set of JSON names.
func checkFields(t reflect.Type, path string, names map[string]string, seen map[reflect.Type]bool) error {
	var faults []error
	for field := range t.Fields() {
		at, tag := path+"."+field.Name, field.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		embedded := field.Anonymous && name == ""
		if name == "" {
			name = field.Name
		}
		switch {
		case field.Name == "_":
		case tag == "-":
			faults = append(faults, fmt.Errorf("%s is left out of its JSON", at))
		case embedded && field.Type.Kind() == reflect.Struct:
			faults = append(faults, checkFields(field.Type, at, names, seen))
		case embedded:
			faults = append(faults, fmt.Errorf("%s is embedded but no plain struct; give it a JSON name", at))
		case !field.IsExported():
			faults = append(faults, fmt.Errorf("%s is unexported, so its JSON leaves it out", at))
		case slices.Contains(strings.Split(options, ","), "string") && !isQuotable(field.Type):
			faults = append(faults, fmt.Errorf("%s is tagged string, which is only for a number, a boolean, a string or a pointer to one", at))
		case names[name] != "":
			faults = append(faults, fmt.Errorf("%s and %s share the JSON name %q", names[name], at, name))
		default:
			names[name] = at
			faults = append(faults, checkType(field.Type, at, seen))
		}
	}
	return errors.Join(faults...)
}

// IsFlat reports whether a value of t, which passed [CheckType], shares no
// memory and equals its decoded copy, so that it can stand in for that copy.
func IsFlat(t reflect.Type) bool {
	// A custom IsZero may omit a value that is not zero.
	if implements(t, zeroers) || t == numberType || implements(t, encoders) || implements(t, decoders) {
		return false
	}
	if t.Kind() != reflect.Struct {
		return isText(t) || isInteger(t) || t.Kind() == reflect.Bool
	}
	for field := range t.Fields() {
		if !IsFlat(field.Type) {
			return false
		}
	}
	return true
}

// isQuotable finds a misplaced tag that the encoder would report only once a pointer is set.
func isQuotable(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Float64 || isText(t) || implements(t, encoders)
}

func isText(t reflect.Type) bool { return t.Kind() == reflect.String }

func isInteger(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Uintptr }
