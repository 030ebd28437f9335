package model

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/base/strictjson"
)

var timeType = reflect.TypeFor[time.Time]()

func encodesItself(t reflect.Type) bool {
	asJSON, asText := strictjson.OwnEncoding(t, false)
	return asJSON || asText
}

// isPlain reports whether nothing can be changed through a copy of a value of t.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return false
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if t != timeType && !isPlain(field.Type) {
				return false
			}
		}
	default:
	}
	return true
}

// sharesMemory reports whether two parts of a value lead to the same memory. JSON would make two of
// it, and a change through one part would no longer show in the other. The value must not hold itself.
func sharesMemory(pointer any) bool {
	r := reach{leads: map[reflect.Type]bool{}}
	r.walk(reflect.ValueOf(pointer))
	slices.SortFunc(r.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for i := 1; i < len(r.spans); i++ {
		if r.spans[i].from < r.spans[i-1].to {
			return true
		}
	}
	return false
}

// reach gathers the memory that a value points to, without looking into types that encode themselves.
type reach struct {
	spans []span
	leads map[reflect.Type]bool
}

// span is a range of addresses. Those of values on the heap do not change.
type span struct{ from, to uintptr }

// leadsOn reports whether values of a type are worth walking.
func (r *reach) leadsOn(t reflect.Type) bool {
	leads, known := r.leads[t]
	if !known {
		leads = !isPlain(t) && (t.Kind() == reflect.Pointer || !encodesItself(t))
		r.leads[t] = leads
	}
	return leads
}

func (r *reach) walk(v reflect.Value) {
	t := v.Type()
	if !r.leadsOn(t) || v.IsZero() {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		r.add(v, t.Elem().Size())
		r.walk(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			r.walk(field)
		}
	case reflect.Map:
		r.add(v, 1)
		for entries := v.MapRange(); r.leadsOn(t.Elem()) && entries.Next(); {
			r.walk(entries.Value())
		}
	case reflect.Slice:
		r.add(v, uintptr(v.Cap())*t.Elem().Size())
		fallthrough
	default:
		for i := 0; i < v.Len() && r.leadsOn(t.Elem()); i++ {
			r.walk(v.Index(i))
		}
	}
}

func (r *reach) add(v reflect.Value, size uintptr) {
	if size > 0 {
		r.spans = append(r.spans, span{v.Pointer(), v.Pointer() + size})
	}
}
