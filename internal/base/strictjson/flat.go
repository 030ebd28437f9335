package strictjson

import (
	"bytes"
	"cmp"
	"reflect"
	"regexp"
	"strconv"
)

// EncoderFor returns an encoder for pointers to t, whose output is exactly that of [Marshal].
//
// Most commands and events are a few strings and numbers with simple names. For these it skips the general
// encoder's options and state machine, which would take a tenth of a command's time.
func EncoderFor(t reflect.Type) func(pointer any) ([]byte, error) {
	members, ok := plainMembers(t)
	if !ok {
		return Marshal
	}
	return func(pointer any) ([]byte, error) {
		var buffer [256]byte
		out, value := buffer[:0], reflect.ValueOf(pointer).Elem()
		for i, member := range members {
			out = append(out, member...)
			switch field := value.Field(i); {
			case field.Kind() == reflect.String:
				var err error
				if out, err = appendString(out, field.String()); err != nil {
					return Marshal(pointer) // whose error names the property
				}
			case field.CanInt():
				out = strconv.AppendInt(out, field.Int(), 10)
			case field.CanUint():
				out = strconv.AppendUint(out, field.Uint(), 10)
			default:
				out = strconv.AppendBool(out, field.Bool())
			}
		}
		return bytes.Clone(append(out, '}')), nil
	}
}

// DecoderFor returns a decoder for pointers to zero values of t, which behaves like [Unmarshal]. It has a fast path
// for the same types as [EncoderFor], if the members come in the order of the fields.
func DecoderFor(t reflect.Type) func(data []byte, pointer any) error {
	return withShortcut(t, Unmarshal)
}

func withShortcut(t reflect.Type, general func([]byte, any) error) func([]byte, any) error {
	members, ok := plainMembers(t)
	if !ok {
		return general
	}
	return func(data []byte, pointer any) error {
		c, value := NewCursor(data), reflect.ValueOf(pointer).Elem()
		for i := 0; i < len(members) && !c.lost; i++ {
			c.Expect(members[i][:1])
			c.Expect(members[i][1:])
			readField(&c, value.Field(i))
		}
		if c.Expect("}"); c.Done() {
			return nil
		}
		value.SetZero()
		return general(data, pointer)
	}
}

func readField(c *Cursor, field reflect.Value) {
	switch {
	case field.Kind() == reflect.String:
		field.SetString(string(c.Text()))
	case field.CanInt():
		number := c.Int()
		c.lost = c.lost || field.OverflowInt(number)
		field.SetInt(number)
	case field.CanUint():
		number := c.Uint()
		c.lost = c.lost || field.OverflowUint(number)
		field.SetUint(number)
	default:
		field.SetBool(c.Bool())
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// plainMembers returns the text before each field's value, if t is a flat
// struct that has no struct in it and no options in its tags.
func plainMembers(t reflect.Type) (members []string, ok bool) {
	if t.Kind() != reflect.Struct || !IsFlat(t) || CheckType(t) != nil {
		return nil, false
	}
	separator := "{"
	for field := range t.Fields() {
		name := cmp.Or(field.Tag.Get("json"), field.Name)
		if !plainName.MatchString(name) || !field.IsExported() || field.Anonymous || field.Type.Kind() == reflect.Struct {
			return nil, false
		}
		members, separator = append(members, separator+`"`+name+`":`), ","
	}
	return members, members != nil
}
