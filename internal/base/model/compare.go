package model

import (
	"bytes"
	"math"
	"reflect"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// maxDepth ends the walk of a value that may hold itself.
const maxDepth = 1000

// Compare reports whether two values that the codec holds are equal, with all that they point
// to. If they are, size is a low estimate of the bytes of their JSON. It may run users' encoders.
func (c *Codec) Compare(a, b any) (equal bool, size int) {
	var cmp comparison
	equal = cmp.equal(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem(), 0)
	return equal || cmp.tooDeep && reflect.DeepEqual(a, b), cmp.size
}

// comparison is like [reflect.DeepEqual], but keeps no record of what it has visited, and is many times as quick for that.
type comparison struct {
	size    int
	tooDeep bool
}

// equal goes by the fields. Where those of a type that encodes itself differ, its
// encodings decide: it may hold a cache, which reading fills.
func (c *comparison) equal(a, b reflect.Value, depth int) bool {
	if c.tooDeep = depth > maxDepth; c.tooDeep {
		return false
	}
	return c.equalParts(a, b, depth+1) || a.CanInterface() && encodesItself(a.Type()) && equalEncodings(a, b)
}

func (c *comparison) equalParts(a, b reflect.Value, depth int) bool {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if !c.equal(a.Field(i), b.Field(i), depth) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		return a.Len() == b.Len() && c.equalElements(a, b, depth)
	case reflect.Map:
		return a.Len() == b.Len() && (a.UnsafePointer() == b.UnsafePointer() || c.equalEntries(a, b, depth))
	case reflect.Pointer: // what both point to, such as a time zone, is not entered
		return a.UnsafePointer() == b.UnsafePointer() || !a.IsNil() && !b.IsNil() && c.equal(a.Elem(), b.Elem(), depth)
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		return a.Elem().Type() == b.Elem().Type() && c.equal(a.Elem(), b.Elem(), depth)
	case reflect.String:
		c.size += a.Len()
		return a.String() == b.String()
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return a.Int() == b.Int()
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return a.Uint() == b.Uint()
	case reflect.Float32, reflect.Float64:
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	case reflect.Func:
		return a.IsNil() == b.IsNil()
	default:
		return a.Equal(b)
	}
}

func (c *comparison) equalElements(a, b reflect.Value, depth int) bool {
	if c.size += a.Len(); a.Kind() == reflect.Slice && a.Type().Elem().Kind() == reflect.Uint8 {
		return bytes.Equal(a.Bytes(), b.Bytes())
	}
	for i := range a.Len() {
		if !c.equal(a.Index(i), b.Index(i), depth) {
			return false
		}
	}
	return true
}

func (c *comparison) equalEntries(a, b reflect.Value, depth int) bool {
	c.size += a.Len()
	key, value := reflect.New(a.Type().Key()).Elem(), reflect.New(a.Type().Elem()).Elem()
	for entries, exported := a.MapRange(), a.CanInterface(); entries.Next(); {
		if exported { // which spares two allocations
			key.SetIterKey(entries)
			value.SetIterValue(entries)
		} else {
			key, value = entries.Key(), entries.Value()
		}
		other := b.MapIndex(key)
		if !other.IsValid() {
			return a.CanInterface() && equalEncodings(a, b) // keys that hold pointers are equal only as text
		}
		if !c.equal(value, other, depth) {
			return false
		}
	}
	return true
}

func encodesItself(t reflect.Type) bool {
	asJSON, asText := strictjson.OwnEncoding(t, false)
	return asJSON || asText
}

func equalEncodings(a, b reflect.Value) bool {
	first, err := encodeValue(a)
	second, otherErr := encodeValue(b)
	return err == nil && otherErr == nil && bytes.Equal(first, second)
}

func encodeValue(v reflect.Value) ([]byte, error) {
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return strictjson.MarshalState(pointer.Interface())
}
