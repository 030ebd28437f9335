package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	readSent       = json.JoinUnmarshalers(json.UnmarshalFromFunc(checkZoneExists), readUnrounded)
	readingCommand = newMode(options, json.WithUnmarshalers(readSent))

	// readingLeniently has its hooks for every type.
	readingLeniently = mode{lenient, lenient}
	lenient          = json.JoinOptions(options, json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(readNull), json.UnmarshalFromFunc(readInteger), readSent,
	)))
)

// CommandDecoderFor is [DecoderFor] for what a sender wrote, in any language. A
// field that is null is absent, and a number that is exactly an integer is one.
// It refuses a number or a time that would be rounded, an unknown time zone, and a
// null element of a list or map that would become a zero.
func CommandDecoderFor(t reflect.Type) func(data []byte, pointer any) error {
	sensitive := layoutOf(reflect.New(t).Interface()).holds&nullSensitive != 0
	return withShortcut(t, func(data []byte, pointer any) error {
		// The lenient hooks are slow, and most bodies need none of them.
		if nulls := bytes.Count(data, []byte("null")); nulls == 0 || !sensitive && nulls == bytes.Count(data, []byte(":null")) {
			if readingCommand.unmarshal(data, pointer) == nil {
				return nil
			}
			reflect.ValueOf(pointer).Elem().SetZero()
		}
		return readingLeniently.unmarshal(data, pointer)
	})
}

func readNull(decoder *jsontext.Decoder, pointer any) error {
	switch t, next := reflect.TypeOf(pointer).Elem(), decoder.PeekKind(); {
	case next == 'n' && !holdsNull(t):
		if within, _ := decoder.StackIndex(decoder.StackDepth()); within == '[' {
			return errors.New("it cannot be null")
		}
		return decoder.SkipValue()
	case next == '{' && t.Kind() == reflect.Map && !implements(t, decoders) && !holdsNull(t.Elem()):
		// A map's value would pass for a field in the case above, so the map is checked first.
		if name, found := findNullMember(unread(decoder)); found {
			return fmt.Errorf("its member %.200q cannot be null", name)
		}
	}
	return errors.ErrUnsupported
}

func holdsNull(t reflect.Type) bool {
	if isNilable(t) {
		return true
	}
	if !implements(t, jsonDecoders) {
		return false
	}
	// By convention, a decoder that does not support null ignores it. So test whether null survives a round trip.
	trial := reflect.New(t).Interface()
	if Unmarshal([]byte("null"), trial) != nil {
		return false
	}
	again, _ := Marshal(trial)
	return string(again) == "null"
}

// findNullMember looks through the object that data starts with, as far as that is valid.
func findNullMember(data []byte) (name string, found bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; err = decoder.SkipValue() {
		if _, err := decoder.ReadToken(); err == nil && decoder.PeekKind() == 'n' {
			return decoder.StackPointer().LastToken(), true
		}
	}
	return "", false
}

// readInteger takes 100.0 and 1e2 for 100.
func readInteger(decoder *jsontext.Decoder, pointer any) error {
	_, isBig := pointer.(*big.Int)
	if decoder.PeekKind() != '0' || !isBig && !isInteger(reflect.TypeOf(pointer).Elem()) {
		return errors.ErrUnsupported
	}
	sent := peekText(decoder)
	if quoted, _ := json.GetOption(decoder.Options(), json.StringifyNumbers); quoted || !bytes.ContainsAny(sent, ".eE") || !jsontext.Value(sent).IsValid() {
		return errors.ErrUnsupported
	}
	digits := appendCanonical(nil, sent)
	if bytes.ContainsAny(digits, "eE") {
		return errors.ErrUnsupported
	}
	if err := decoder.SkipValue(); err != nil {
		return err
	}
	return json.Unmarshal(digits, pointer, options)
}
