package strictjson

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Shape describes the structure of t: its fields, their tags and their kinds.
// The names of types make no difference, unless they encode themselves.
func Shape(t reflect.Type) string {
	var text strings.Builder
	writeShape(&text, t, nil)
	return text.String()
}

func writeShape(text *strings.Builder, t reflect.Type, outer []reflect.Type) {
	if depth := slices.Index(outer, t); depth >= 0 {
		fmt.Fprint(text, "^", depth)
		return
	}
	if t == numberType || implements(t, encoders) {
		text.WriteString(t.String())
	}
	outer = append(outer, t)
	fmt.Fprint(text, t.Kind(), "(")
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			fmt.Fprintf(text, "%s %q ", field.Name, field.Tag.Get("json"))
			writeShape(text, field.Type, outer)
		}
	case reflect.Map:
		writeShape(text, t.Key(), outer)
		writeShape(text, t.Elem(), outer)
	case reflect.Array:
		fmt.Fprint(text, t.Len())
		writeShape(text, t.Elem(), outer)
	case reflect.Pointer, reflect.Slice:
		writeShape(text, t.Elem(), outer)
	default:
	}
	text.WriteByte(')')
}
