package strictjson

import (
	stdjson "encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Number is a JSON number with all its digits.
type Number = stdjson.Number

var (
	numberType = reflect.TypeFor[Number]()
	timeType   = reflect.TypeFor[time.Time]()

	delicateTypes sync.Map // of reflect.Type to bool
)

// isDelicate reports whether t may hold a value that the library would change if
// left to itself: a [Number], a float, a time, or anything at all.
func isDelicate(t reflect.Type) bool {
	delicate, ok := delicateTypes.Load(t)
	if !ok {
		delicate = t != nil && reachesDelicate(t, map[reflect.Type]bool{})
		delicateTypes.Store(t, delicate)
	}
	return delicate.(bool)
}

func reachesDelicate(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	// A type that is handed the encoder or decoder may pass any other to it.
	if t == numberType || t == timeType || implements(t, streamers) {
		return true
	}
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Interface:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return reachesDelicate(t.Elem(), seen)
	case reflect.Map:
		return reachesDelicate(t.Key(), seen) || reachesDelicate(t.Elem(), seen)
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field reflect.StructField) bool {
			return (field.IsExported() || field.Anonymous) && reachesDelicate(field.Type, seen)
		})
	default:
		return false
	}
}

// A hook that returns [errors.ErrUnsupported] leaves the value to the next one, and last to the library.
var (
	writeDelicate = json.JoinMarshalers(json.MarshalToFunc(writeNumber), json.MarshalToFunc(writeTime))
	readNumbers   = json.JoinUnmarshalers(json.UnmarshalFromFunc(readNumber), json.UnmarshalFromFunc(readAny))
)

// writeNumber keeps the library from taking a [Number] for the string that it is in Go.
func writeNumber(encoder *jsontext.Encoder, number *Number) error {
	return jsonv1.Number(*number).MarshalJSONTo(encoder)
}

// writeTime takes to UTC a time whose offset has seconds, as most zones' had a
// century ago. RFC 3339 drops those, which would move the instant.
func writeTime(encoder *jsontext.Encoder, t *time.Time) error {
	if _, offset := t.Zone(); offset%60 == 0 {
		return errors.ErrUnsupported
	}
	return json.MarshalEncode(encoder, t.UTC())
}

func readNumber(decoder *jsontext.Decoder, number *Number) error {
	quoted, _ := json.GetOption(decoder.Options(), json.StringifyNumbers)
	if kind, index := decoder.StackIndex(decoder.StackDepth()); kind == '{' && index%2 == 0 {
		quoted = true // it is a member's name
	}
	if decoder.PeekKind() == '"' && !quoted {
		return errors.New("it takes a number, not a string")
	}
	return (*jsonv1.Number)(number).UnmarshalJSONFrom(decoder)
}

// readAny gives a place of any type a [Number], where the library would round to a float.
func readAny(decoder *jsontext.Decoder, place *any) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	digits, err := decoder.ReadValue()
	*place = Number(digits)
	return err
}
