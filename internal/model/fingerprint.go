package model

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/strictjson"
)

// Fingerprint sums up a value and all that it points to, to tell whether it has changed.
type Fingerprint struct {
	// Sum is never 0, and is the same for equal values within one process.
	Sum uint64
	// Size is a low estimate of the value's JSON, in bytes.
	Size int
	// Steps is the work that it took, in units of 10 to 20 ns.
	Steps int
}

// Fingerprint walks a value that the codec holds.
func (c *Codec) Fingerprint(value any) Fingerprint {
	var w walk
	sum := w.visit(c.visitor, reflect.ValueOf(value).Elem())
	if w.depth > maxDepth {
		sum = 0 // where it ended depends on the order of maps
	}
	return Fingerprint{Sum: max(sum, 1), Size: w.size, Steps: w.steps}
}

// Wavers reports whether a value that has just had a fingerprint gives others too, so that a
// difference proves nothing. A part may encode itself anew each time, as one does that encrypts itself.
func (c *Codec) Wavers(value any, had Fingerprint) bool {
	const maxTries, maxSteps = 256, 1 << 20
	for range min(1+maxSteps/had.Steps, maxTries) {
		if c.Fingerprint(value).Sum != had.Sum {
			return true
		}
	}
	return false
}

// sharesMemory reports whether two parts of a value lead to the same memory. JSON would
// make two of it, and a change through one part would no longer show in the other.
func (c *Codec) sharesMemory(value any) bool {
	root, w := reflect.ValueOf(value), walk{spans: []span{}}
	w.reach(root, c.Type.Size())
	w.visit(c.visitor, root.Elem())
	slices.SortFunc(w.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for i := 1; i < len(w.spans); i++ {
		if w.spans[i].from < w.spans[i-1].to {
			return true
		}
	}
	return false
}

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
