package model

import (
	"bytes"
	"reflect"
	"time"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// Codec encodes and decodes one user type as JSON. Values are passed as pointers.
type Codec struct {
	Type        reflect.Type
	flat, plain bool
	is          func(value any) bool
	make        func() any
	encode      func(any) ([]byte, error)
	decode      func([]byte, any) error
}

// CodecFor returns the codec of T.
func CodecFor[T any]() Codec {
	t := reflect.TypeFor[T]()
	return Codec{
		Type:   t,
		flat:   strictjson.IsFlat(t),
		plain:  isPlain(t),
		is:     func(value any) bool { pointer, _ := value.(*T); return pointer != nil },
		make:   func() any { return new(T) },
		encode: strictjson.EncoderFor(t),
		decode: strictjson.DecoderFor(t),
	}
}

// CommandCodecFor is [CodecFor] for a command, whose sender can be told that T would change a value.
func CommandCodecFor[T any]() Codec {
	c := CodecFor[T]()
	c.decode = strictjson.CommandDecoderFor(c.Type)
	return c
}

// New returns a pointer to a zero value.
func (c *Codec) New() any { return c.make() }

// Holds reports whether value points to the codec's type.
func (c *Codec) Holds(value any) bool { return c.is(value) }

// Flat reports whether values of the type share no memory, and equal their decoded copies.
func (c *Codec) Flat() bool { return c.flat }

// Plain reports whether a shallow copy of a value of the type is independent of the original.
func (c *Codec) Plain() bool { return c.plain }

// Encode returns the JSON of a value that the codec holds.
func (c *Codec) Encode(value any) ([]byte, error) { return c.encode(value) }

// EncodeBody is Encode for a command or a timer, whose JSON is an object even if it is a nil map.
func (c *Codec) EncodeBody(value any) ([]byte, error) {
	if c.Type != nil && c.Type.Kind() == reflect.Map {
		return strictjson.MarshalBody(value)
	}
	return c.encode(value)
}

// EncodeExact is like Encode, but fails if the value would not survive the round trip unchanged.
func (c *Codec) EncodeExact(value any) ([]byte, error) {
	if c.flat {
		return c.encode(value)
	}
	return strictjson.MarshalExact(value)
}

// DecodeInto fills in a value from [Codec.New]. It keeps nothing of data.
func (c *Codec) DecodeInto(data []byte, value any) error {
	if !c.plain {
		data = bytes.Clone(data) // a user's UnmarshalJSON may keep what it is given
	}
	return c.decode(data, value)
}

// Decode returns the value that data encodes. Handlers see only decoded values, so they behave the same on every
// node, live and in replay. If you have the value that data was encoded from, pass it as source. For a flat type,
// Decode then returns it without decoding.
func (c *Codec) Decode(data []byte, source any) (any, error) {
	if c.flat && c.is(source) {
		return source, nil
	}
	value := c.make()
	if err := c.decode(data, value); err != nil {
		return nil, err
	}
	return value, nil
}

// isPlain reports whether a shallow copy of a value of t is independent of the original.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return false
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if t != reflect.TypeFor[time.Time]() && !isPlain(field.Type) {
				return false
			}
		}
	default:
	}
	return true
}
