package strictjson

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var writingExactly = newMode(standard, json.WithMarshalers(json.JoinMarshalers(json.MarshalToFunc(writeEmptyNumber), writeDelicate)))

// writeEmptyNumber writes the empty [Number] as null, so that it stays distinct from "0".
func writeEmptyNumber(encoder *jsontext.Encoder, number *Number) error {
	if *number != "" {
		return errors.ErrUnsupported
	}
	return encoder.WriteToken(jsontext.Null)
}

// MarshalExact encodes what pointer points to, and checks that code could not tell it from
// its decoded copy. If code could, the error names the field, and comes with the encoding.
//
// The type must have passed [CheckType]. Most of its parts then come back whatever they
// hold, so only the others are looked at, and only opaque ones are decoded.
func MarshalExact(pointer any) ([]byte, error) {
	data, err := writingExactly.marshal(pointer)
	if err != nil {
		return nil, err
	}
	spans := []span{spanOf(reflect.ValueOf(pointer))}
	err = walk(pointer, opaque|ownZero|reference, func(v reflect.Value, p *part, _ path) error {
		if s := p.span(v); s.from < s.to {
			spans = append(spans, s)
		}
		return checkExact(v, p)
	})
	if err == nil {
		err = checkUnshared(pointer, spans)
	}
	return data, err
}

// checkPointer refuses a pointer that would come back nil.
func (m mode) checkPointer(v reflect.Value, p *part, _ path) error {
	if p.is&fragilePointer == 0 || v.IsNil() || !v.CanInterface() {
		return nil
	}
	if own, ok := reflect.TypeAssert[zeroer](v); ok && p.omitZero && own.IsZero() {
		return errors.New("points to a zero value, which omitzero leaves out, so it would come back nil; tag it omitempty")
	}
	l := p.parts[0].layout
	isNull := isNilable(l.Type) && v.Elem().IsNil()
	if l.Type != timeType && (l.is&encodesItself != 0 || l.Type == numberType) {
		data, _ := m.marshal(v.Interface()) // it has been encoded once
		isNull = string(data) == "null"
	}
	if isNull {
		return errors.New("points to a value that is written as null, so it would come back nil")
	}
	return nil
}

var errChanged = errors.New("differs from its decoded copy; if the two are equal, give its type an Equal method that says so")

func checkExact(v reflect.Value, p *part) error {
	switch {
	case p.is&fragilePointer != 0:
		return writingExactly.checkPointer(v, p, nil)
	case p.is&(opaque|ownZero|mapping) == 0 || (p.omitZero || p.omitEmpty && p.is&reference != 0) && v.IsZero():
		return nil
	case p.omitEmpty && v.Kind() == reflect.Map && v.Len() == 0:
		return errors.New("is an empty map, which omitempty would bring back nil; tag it omitzero")
	case p.Type == timeType:
		return checkZone(v.Addr().Interface().(*time.Time))
	case p.omitZero && p.is&ownZero != 0 && v.Addr().Interface().(zeroer).IsZero():
		if !equivalent(v, reflect.New(p.Type).Elem(), 0) {
			return errors.New("is left out by omitzero, and differs from the zero value that would come back")
		}
	case p.is&opaque != 0:
		v = exposed(v)
		decoded := reflect.New(p.Type)
		data, err := writingExactly.marshal(v.Addr().Interface())
		if err = cmp.Or(err, Unmarshal(data, decoded.Interface())); err != nil {
			return fmt.Errorf("cannot be decoded again: %w", err)
		}
		if !equivalent(v, decoded.Elem(), 0) {
			return errChanged
		}
	}
	return nil
}

func checkZone(t *time.Time) error {
	zone := t.Location()
	if _, offset := t.Zone(); zone == time.UTC || zone.String() == "" && offset%60 == 0 {
		return nil
	}
	return fmt.Errorf("is a time in the zone %q, of which only the offset would come back; keep it in UTC", zone)
}

// span is a range of memory addresses. Values on the heap do not move, so their addresses are stable.
type span struct{ from, to uintptr }

// span returns the memory that a part refers to. A type that encodes itself is trusted with its own.
func (p *part) span(v reflect.Value) span {
	if p.is&reference == 0 || p.is&encodesItself != 0 || v.IsNil() {
		return span{}
	}
	return spanOf(v)
}

func spanOf(v reflect.Value) span {
	size := v.Type().Elem().Size()
	switch v.Kind() {
	case reflect.Slice:
		size *= uintptr(v.Cap())
	case reflect.Map:
		size = 1
	default:
	}
	return span{v.Pointer(), v.Pointer() + size}
}

// checkUnshared refuses a value in which two parts point to the same memory. A round trip through JSON would make
// two copies, and a change to one part would no longer show in the other.
func checkUnshared(pointer any, spans []span) error {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for i := 1; i < len(spans); i++ {
		if shared := spans[i].from; shared < spans[i-1].to {
			var names []string
			_ = walk(pointer, reference, func(v reflect.Value, p *part, at path) error { // it has no error to return
				if s := p.span(v); s.from <= shared && shared < s.to && len(names) < 2 {
					names = append(names, at.String())
				}
				return nil
			})
			names = append(names, "the value itself")
			return fmt.Errorf("%s and %s share a pointer, slice or map, which JSON does not keep", names[0], names[1])
		}
	}
	return nil
}
