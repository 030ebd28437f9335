package strictjson

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Number is a JSON number with all its digits.
type Number = stdjson.Number

var numberType = reflect.TypeFor[Number]()

// writeNumber writes a [Number] as a JSON number. The library would write it as a string, which is its Go type.
func writeNumber(encoder *jsontext.Encoder, number *Number) error {
	return jsonv1.Number(*number).MarshalJSONTo(encoder)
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

// readAny decodes a number into an any as a [Number]. The library would round it to a float.
func readAny(decoder *jsontext.Decoder, place *any) error {
	if decoder.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	digits, err := decoder.ReadValue()
	*place = Number(digits)
	return err
}

// maxZeros is how many zeros an integer may end in and still be spelt in full.
const maxZeros = 64

// appendCanonical appends the one spelling of a valid number's value: an integer in
// plain digits, and any other as its significant digits and an exponent, such as 25e-1.
func appendCanonical(to, number []byte) []byte {
	mantissa, exponent := number, 0
	if e := bytes.IndexAny(number, "eE"); e >= 0 {
		parsed, err := strconv.ParseInt(string(number[e+1:]), 10, 32)
		if err != nil {
			return append(to, number...)
		}
		mantissa, exponent = number[:e], int(parsed)
	}
	digits := appendDigits(make([]byte, 0, 32), mantissa)
	if len(digits) == 0 {
		return append(to, '0')
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	if fraction = bytes.TrimRight(fraction, "0"); len(fraction) > 0 {
		exponent -= len(fraction)
	} else {
		exponent += len(whole) - len(bytes.TrimRight(whole, "0"))
	}
	if mantissa[0] == '-' {
		to = append(to, '-')
	}
	if to = append(to, digits...); exponent < 0 || exponent > maxZeros {
		return strconv.AppendInt(append(to, 'e'), int64(exponent), 10)
	}
	for range exponent {
		to = append(to, '0')
	}
	return to
}

// appendDigits appends a number's significant digits, without its sign, point, exponent, and leading and trailing
// zeros.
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
