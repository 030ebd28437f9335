package strictjson

import (
	"math/big"
	"reflect"
	"slices"
)

// maxEquivalentDepth ends the comparison of values that hold themselves.
const maxEquivalentDepth = 32

// equivalent reports whether two addressable values of one type are deeply equal, or differ only in
// parts whose types call them equal. A decimal's 25.00 comes back as 25, for one, and its zero allocated.
func equivalent(a, b reflect.Value, depth int) bool {
	a, b = exposed(a), exposed(b)
	if reflect.DeepEqual(a.Addr().Interface(), b.Addr().Interface()) {
		return true
	}
	if a.Kind() == reflect.Pointer && (a.IsNil() || b.IsNil()) || depth > maxEquivalentDepth {
		return false
	}
	if equal, known := ownEquality(a, b); known {
		return equal
	}
	return equivalentParts(a, b, depth+1)
}

func equivalentParts(a, b reflect.Value, depth int) bool {
	switch a.Kind() {
	case reflect.Pointer:
		return equivalent(a.Elem(), b.Elem(), depth)
	case reflect.Struct:
		for i := range a.NumField() {
			if !equivalent(a.Field(i), b.Field(i), depth) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		same := a.Len() == b.Len() && (a.Kind() == reflect.Array || a.IsNil() == b.IsNil())
		for i := 0; same && i < a.Len(); i++ {
			same = equivalent(a.Index(i), b.Index(i), depth)
		}
		return same
	case reflect.Map:
		other := reflect.New(a.Type().Elem()).Elem()
		for key, value := range entries(a) {
			found := b.MapIndex(key)
			if !found.IsValid() {
				return false
			}
			if other.Set(found); !equivalent(value, other, depth) {
				return false
			}
		}
		return a.Len() == b.Len() && a.IsNil() == b.IsNil()
	default:
		return false
	}
}

// looselyComparedTypes are the types whose own comparison ignores something that affects later arithmetic, such as
// a zone or a precision.
var looselyComparedTypes = []reflect.Type{timeType, reflect.TypeFor[big.Float]()}

// ownEquality asks the type's method Equal or Cmp, if it has one that takes a T or a *T.
func ownEquality(a, b reflect.Value) (equal, known bool) {
	if slices.Contains(looselyComparedTypes, a.Type()) {
		return false, false
	}
	// The names are constants, or the linker would keep every method of the program.
	for _, method := range [...]reflect.Value{a.Addr().MethodByName("Equal"), a.Addr().MethodByName("Cmp")} {
		for _, other := range [...]reflect.Value{b, b.Addr()} {
			if !method.IsValid() || method.Type().NumIn() != 1 || method.Type().NumOut() != 1 || method.Type().In(0) != other.Type() {
				continue
			}
			switch answer := method.Call([]reflect.Value{other})[0].Interface().(type) {
			case bool:
				return answer, true
			case int:
				return answer == 0, true
			}
		}
	}
	return false, false
}
