package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These hooks look at each value before it is decoded, and refuse one that its place would change.
var (
	refuseNull     = json.UnmarshalFromFunc(checkNull)
	refuseRounding = json.UnmarshalFromFunc(checkRounding)
)

// CommandDecoderFor is [DecoderFor] for what a sender wrote. It also refuses a
// null for what cannot hold one, and a number or a time that would be rounded.
func CommandDecoderFor(t reflect.Type) func(data []byte, pointer any) error {
	return withShortcut(t, func(data []byte, pointer any) error {
		options := readingCommand.of(pointer)
		if bytes.Contains(data, []byte("null")) {
			options = readingCommand.hooked
		}
		return explain(json.Unmarshal(data, pointer, options))
	})
}

func checkNull(decoder *jsontext.Decoder, pointer any) error {
	if decoder.PeekKind() == 'n' && !holdsNull(reflect.TypeOf(pointer).Elem()) {
		return errors.New("it cannot be null")
	}
	return errors.ErrUnsupported
}

func holdsNull(t reflect.Type) bool {
	if kind := t.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface {
		return true
	}
	if !implements(t, jsonDecoders) {
		return false
	}
	// By custom, a decoder that has no use for null ignores it. One that has gives it back.
	trial := reflect.New(t).Interface()
	if Unmarshal([]byte("null"), trial) != nil {
		return false
	}
	again, _ := Marshal(trial)
	return string(again) == "null"
}

var belowNanosecond = regexp.MustCompile(`\.[0-9]{9}0*[1-9]`)

func checkRounding(decoder *jsontext.Decoder, pointer any) error {
	switch t := reflect.TypeOf(pointer).Elem(); {
	case t == timeType:
		if text := peekText(decoder); len(text) > len("2006-01-02T15:04:05.123456789Z") && belowNanosecond.Match(text) {
			return errors.New("it holds a time only to the nanosecond")
		}
	case (t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64) && !implements(t, decoders):
		sent := peekText(decoder)
		if number, err := strconv.ParseFloat(string(sent), t.Bits()); err == nil && !spells(sent, number, t.Bits()) {
			return fmt.Errorf("it would round %.40s to %s", sent, strconv.FormatFloat(number, 'g', -1, t.Bits()))
		}
	}
	return errors.ErrUnsupported
}

// peekText returns the next number, or the content of the next string, without
// reading it. The decoder has all of its input, and will itself report bad syntax.
func peekText(decoder *jsontext.Decoder) []byte {
	kind := decoder.PeekKind()
	rest := bytes.TrimLeft(decoder.UnreadBuffer(), " \t\r\n,:")
	if kind != '"' {
		return rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789+-.eE"))]
	}
	text, _ := jsontext.AppendUnquote(nil, rest[:bytes.IndexByte(rest[1:], '"')+2])
	return text
}

// spells reports whether a text that reads as a float is also a way to print it, and
// not some other number nearby. That is its shortest form, or the float in full, as
// C's %.17g and older Java write it. One without a point is likelier an id.
func spells(text []byte, number float64, bits int) bool {
	sent := appendDigits(make([]byte, 0, 32), text)
	printsWith := func(decimals int) bool {
		printed := strconv.AppendFloat(make([]byte, 0, 32), number, 'e', decimals, bits)
		return bytes.Equal(sent, appendDigits(printed[:0], printed))
	}
	const longest = 18 // of Java's
	full := 17
	if bits == 32 {
		full = 9
	}
	switch {
	case printsWith(-1):
		return true
	case len(sent) > longest || !bytes.Contains(text, []byte(".")):
		return false
	case len(sent) == 2: // Java prints no fewer, so its least float is 4.9E-324
		return printsWith(1)
	}
	return printsWith(max(len(sent), full) - 1)
}

// appendDigits leaves out a number's sign, point, exponent and the zeros at both ends.
func appendDigits(to, number []byte) []byte {
	for _, c := range number {
		if c == 'e' || c == 'E' {
			break
		} else if c >= '0' {
			to = append(to, c)
		}
	}
	return bytes.Trim(to, "0")
}
