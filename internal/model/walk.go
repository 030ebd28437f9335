package model

import (
	"bytes"
	"hash/maphash"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode"

	"github.com/troupe/troupe/internal/strictjson"
)

const (
	// maxDepth ends the walk of a value that holds itself.
	maxDepth = 10_000
	// textStep is how many bytes of text take about as long as visiting one value.
	textStep = 128
)

var seed = maphash.MakeSeed()

// walk is one pass over a value.
type walk struct {
	size, steps, depth int
	// spans, unless it is nil, gathers the memory that the value points to.
	spans []span
}

// span is a range of addresses. Those of values on the heap do not change.
type span struct{ from, to uintptr }

// visitor returns the hash of an addressable value.
type visitor func(w *walk, v reflect.Value) uint64

// visitors makes the visitor of each type once, so that a walk looks into no type.
type visitors map[reflect.Type]*visitor

func (known visitors) of(t reflect.Type) *visitor {
	if known[t] == nil {
		known[t] = new(visitor) // first, since a type may hold itself
		*known[t] = known.compile(t)
	}
	return known[t]
}

func (known visitors) compile(t reflect.Type) visitor {
	if t == timeType {
		return visitTime
	}
	if encodesItself(t) && (t.Kind() == reflect.Struct || !isPlain(t)) {
		return visitEncoded
	}
	switch t.Kind() {
	case reflect.Struct:
		return known.ofStruct(t)
	case reflect.Map:
		return known.ofMap(t)
	case reflect.Slice, reflect.Array:
		return known.ofList(t)
	case reflect.Pointer:
		target := known.of(t.Elem())
		return func(w *walk, v reflect.Value) uint64 {
			if v.IsNil() {
				return 0
			}
			w.reach(v, t.Elem().Size())
			return mix(1, w.visit(target, v.Elem()))
		}
	default:
		return visitScalar
	}
}

func (known visitors) ofStruct(t reflect.Type) visitor {
	fields := make([]*visitor, t.NumField())
	for i := range fields {
		if field := t.Field(i); field.IsExported() || field.Anonymous {
			fields[i] = known.of(field.Type)
		}
	}
	return func(w *walk, v reflect.Value) (sum uint64) {
		for i, field := range fields {
			if field != nil {
				sum = mix(sum, w.visit(field, v.Field(i)))
			}
		}
		return sum
	}
}

func (known visitors) ofMap(t reflect.Type) visitor {
	keys, values := known.of(t.Key()), known.of(t.Elem())
	return func(w *walk, v reflect.Value) (sum uint64) {
		w.reach(v, 1)
		if v.Len() == 0 {
			return 0
		}
		w.size += v.Len()
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		for entries := v.MapRange(); entries.Next(); {
			key.SetIterKey(entries)
			value.SetIterValue(entries)
			sum += mix(mix(1, w.visit(keys, key)), w.visit(values, value)) // the same in any order
		}
		return sum
	}
}

func (known visitors) ofList(t reflect.Type) visitor {
	elements, ofBytes := known.of(t.Elem()), t.Elem() == reflect.TypeFor[byte]()
	return func(w *walk, v reflect.Value) (sum uint64) {
		if v.Kind() == reflect.Slice {
			w.reach(v, uintptr(v.Cap())*t.Elem().Size())
		}
		if ofBytes {
			w.text(v.Len())
			return maphash.Bytes(seed, v.Bytes())
		}
		w.size += v.Len()
		for i := range v.Len() {
			sum = mix(sum, w.visit(elements, v.Index(i)))
		}
		return sum
	}
}

func visitScalar(w *walk, v reflect.Value) uint64 {
	switch {
	case v.Kind() == reflect.String:
		w.text(v.Len())
		return maphash.String(seed, v.String())
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.IsZero():
		return 0
	default:
		return 1
	}
}

func visitTime(_ *walk, v reflect.Value) uint64 {
	t, _ := reflect.TypeAssert[time.Time](v)
	_, offset := t.Zone()
	return mix(mix(uint64(t.Unix()), uint64(t.Nanosecond())), uint64(offset))
}

// visitEncoded goes by a type's own encoding, since its fields may hold a cache that
// reading fills. It takes the words in any order, since a set may list them so.
func visitEncoded(w *walk, v reflect.Value) (sum uint64) {
	defer func() { _ = recover() }() // what cannot be encoded fails its reads, not its commands
	encoded, _ := strictjson.Marshal(v.Addr().Interface())
	w.size, w.steps = w.size+len(encoded)/2, w.steps+textStep/8+len(encoded)/4
	for word := range bytes.FieldsFuncSeq(encoded, partsWords) {
		sum += maphash.Bytes(seed, word)
	}
	return sum
}

func partsWords(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"[]{},;|&`, r) }

func (w *walk) visit(visitor *visitor, v reflect.Value) uint64 {
	if w.depth > maxDepth {
		return 0
	}
	w.steps++
	w.depth++
	sum := (*visitor)(w, v)
	if w.depth <= maxDepth { // beyond it, the walk stays ended
		w.depth--
	}
	return sum
}

func (w *walk) text(length int) { w.size, w.steps = w.size+length, w.steps+length/textStep }

// reach notes that a pointer, slice or map leads to so many bytes.
func (w *walk) reach(v reflect.Value, size uintptr) {
	if w.spans != nil && size > 0 && !v.IsNil() {
		w.spans = append(w.spans, span{v.Pointer(), v.Pointer() + size})
	}
}

func mix(sum, next uint64) uint64 {
	sum = (sum + next + 1) * 0x9e3779b97f4a7c15
	sum = (sum ^ sum>>32) * 0xd6e8feb86659fd93
	return sum ^ sum>>32
}
