package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

var belowNanosecond = regexp.MustCompile(`\.[0-9]{9}0*[1-9]`)

// checkRounding looks at each value before it is decoded, and refuses one that has more digits than its place holds.
func checkRounding(decoder *jsontext.Decoder, pointer any) error {
	switch t := reflect.TypeOf(pointer).Elem(); {
	case t == timeType:
		if text := peekText(decoder); len(text) > len("2006-01-02T15:04:05.123456789Z") && belowNanosecond.Match(text) {
			return errors.New("it holds a time only to the nanosecond")
		}
	case (t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64) && !implements(t, decoders):
		sent := peekText(decoder)
		if decoder.PeekKind() == '"' && !jsontext.Value(sent).IsValid() { // the library would take NaN
			return fmt.Errorf("%.40q is not a number", sent)
		}
		if number, err := strconv.ParseFloat(string(sent), t.Bits()); err == nil && !spells(sent, number, t.Bits()) {
			return fmt.Errorf("it would round %.40s to %s", sent, strconv.FormatFloat(number, 'g', -1, t.Bits()))
		}
	}
	return errors.ErrUnsupported
}

// peekText returns the next number, or the content of the next string, without consuming it. It relies on the
// decoder having all of its input buffered, and leaves syntax errors to the decoder.
func peekText(decoder *jsontext.Decoder) []byte {
	kind := decoder.PeekKind()
	rest := unread(decoder)
	if kind != '"' {
		return rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789+-.eE"))]
	}
	text, _ := jsontext.AppendUnquote(nil, rest[:bytes.IndexByte(rest[1:], '"')+2])
	return text
}

// unread returns the input from the next value on.
func unread(decoder *jsontext.Decoder) []byte {
	return bytes.TrimLeft(decoder.UnreadBuffer(), " \t\r\n,:")
}

// spells reports whether text is a way to print the float that it parses to, rather than a nearby number that would
// be rounded. It accepts the float's shortest form, and its full precision as C's %.17g and older Java write it.
// The long form needs a decimal point, because without one the text is more likely an id.
func spells(text []byte, number float64, bits int) bool {
	sent := appendDigits(make([]byte, 0, 32), text)
	printsWith := func(decimals int) bool {
		printed := strconv.AppendFloat(make([]byte, 0, 32), number, 'e', decimals, bits)
		return bytes.Equal(sent, appendDigits(printed[:0], printed))
	}
	const longest = 18 // the most digits that Java prints
	full := 17
	if bits == 32 {
		full = 9
	}
	switch {
	case printsWith(-1):
		return true
	case len(sent) > longest || !bytes.Contains(text, []byte(".")):
		return false
	case len(sent) == 2: // Java prints at least two digits, so its smallest float is 4.9E-324
		return printsWith(1)
	}
	return printsWith(max(len(sent), full) - 1)
}
