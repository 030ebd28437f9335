package strictjson

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Shape describes the structure of t: its fields, their tags and their kinds.
// The names of types make no difference, unless they encode themselves.
func Shape(t reflect.Type) string {
	var text strings.Builder
	writeShape(&text, t, nil)
	return text.String()
}

func writeShape(text *strings.Builder, t reflect.Type, outer []reflect.Type) {
	if depth := slices.Index(outer, t); depth >= 0 {
		fmt.Fprint(text, "^", depth)
		return
	}
	if t == numberType || implements(t, encoders) {
		text.WriteString(t.String())
	}
	outer = append(outer, t)
	fmt.Fprint(text, t.Kind(), "(")
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			fmt.Fprintf(text, "%s %q ", field.Name, field.Tag.Get("json"))
			writeShape(text, field.Type, outer)
		}
	case reflect.Map:
		writeShape(text, t.Key(), outer)
		writeShape(text, t.Elem(), outer)
	case reflect.Array:
		fmt.Fprint(text, t.Len())
		writeShape(text, t.Elem(), outer)
	case reflect.Pointer, reflect.Slice:
		writeShape(text, t.Elem(), outer)
	default:
	}
	text.WriteByte(')')
}

// ErrInexact says that a value differs from its decoded copy.
var ErrInexact = errors.New("the value does not come back exactly from its JSON")

var (
	nilAsNull      = json.JoinOptions(options, json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))
	writingExactly = mode{nilAsNull, json.JoinOptions(nilAsNull, json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(writeEmptyNumber), writeDelicate,
	)))}
)

// writeEmptyNumber keeps the zero [Number] apart from "0".
func writeEmptyNumber(encoder *jsontext.Encoder, number *Number) error {
	if *number != "" {
		return errors.ErrUnsupported
	}
	return encoder.WriteToken(jsontext.Null)
}

// MarshalExact encodes what pointer points to so that [Unmarshal] brings it back
// exactly, nil and empty included, and checks that it does. Beside [ErrInexact]
// it returns the encoding all the same.
func MarshalExact(pointer any) ([]byte, error) {
	data, err := json.Marshal(pointer, writingExactly.of(pointer))
	if err != nil {
		return nil, err
	}
	decoded := reflect.New(reflect.TypeOf(pointer).Elem()).Interface()
	if Unmarshal(data, decoded) != nil || !reflect.DeepEqual(pointer, decoded) {
		return data, ErrInexact
	}
	return data, nil
}
