package query

import (
	"fmt"
	"math/big"
	"reflect"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// Kind says how the values of a field sort.
type Kind string

// The kinds.
const (
	Text    Kind = "text"
	Number  Kind = "number"
	Time    Kind = "time"
	Boolean Kind = "boolean"
)

// Operators lists those that apply to the kind.
func (k Kind) Operators() []Operator {
	operators := []Operator{Equal, Above, AtLeast, Below, AtMost}
	if k == Text {
		return append(operators, HasPrefix)
	}
	return operators
}

var decimalZero = regexp.MustCompile(`^0(\.0+)?$`)

// KindOf goes by the JSON of a type's zero value. That finds the decimals of any library, which all write theirs as 0.
func KindOf(t reflect.Type) (Kind, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var zero []byte
	err := panics.Catch(func() (err error) {
		zero, err = strictjson.Marshal(reflect.New(t).Interface())
		return err
	})
	switch _, asText := strictjson.OwnEncoding(t, false); {
	case err != nil && asText: // as an enumeration does that has no zero
		return Text, nil
	case err != nil || t == reflect.TypeFor[big.Rat]():
	case string(zero) == "false":
		return Boolean, nil
	case decimalZero.MatchString(unquote(zero)):
		return Number, nil
	case zero[0] == '"':
		if _, err := encodeTime(unquote(zero)); err == nil {
			return Time, nil
		}
		return Text, nil
	}
	return "", fmt.Errorf("a %s does not sort: use a text, a number, a decimal, a time or a boolean, or a pointer to one", t)
}

// FormatterFor returns the function that writes a value as a [Condition] has it. A nil pointer is not present.
func FormatterFor[V any]() func(V) (text string, present bool, _ error) {
	t := reflect.TypeFor[V]()
	if asJSON, asText := strictjson.OwnEncoding(t, false); t.Kind() == reflect.String && !asJSON && !asText && t != reflect.TypeFor[strictjson.Number]() {
		return func(value V) (string, bool, error) { return reflect.ValueOf(value).String(), true, nil }
	}
	return func(value V) (string, bool, error) {
		data, err := strictjson.Marshal(&value)
		if err != nil || string(data) == "null" {
			return "", false, err
		}
		return unquote(data), true, nil
	}
}

// unquote returns the text of a JSON string, and any other value as it is written.
func unquote(value []byte) string {
	if value[0] == '"' {
		value, _ = jsontext.AppendUnquote(nil, value) // it was just written
	}
	return string(value)
}
