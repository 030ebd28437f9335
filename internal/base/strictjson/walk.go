package strictjson

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"strings"
)

// walker visits the parts of a value that its JSON is made from, and that may hold a
// sought trait. It does not enter a type that encodes itself. The value must have been
// encoded, which shows that it has no cycle.
type walker struct {
	sought trait
	visit  visitor
	path   path
}

// visitor returns what is wrong with a part, as the rest of a sentence that starts with its path.
type visitor func(v reflect.Value, p *part, at path) error

// walk stops at the first error of visit. If v is a pointer, it starts at the target.
func walk(v any, sought trait, visit visitor) error {
	value, root := reflect.ValueOf(v), &part{layout: layoutOf(v)}
	if value.Kind() == reflect.Pointer {
		if value, root = value.Elem(), &root.parts[0]; !value.IsValid() {
			return nil
		}
	}
	return (&walker{sought: sought, visit: visit}).walk(value, root, step{})
}

func (w *walker) walk(v reflect.Value, p *part, by step) error {
	if p.hidden || p.holds&w.sought == 0 {
		return nil
	}
	w.path = append(w.path, by)
	defer func() { w.path = w.path[:len(w.path)-1] }()
	if err := w.visit(v, p, w.path); err != nil {
		return fmt.Errorf("%s %w", w.path, err)
	}
	if p.is&encodesItself != 0 || p.is&reference != 0 && v.IsNil() {
		return nil
	}
	return w.walkParts(v, p.parts)
}

func (w *walker) walkParts(v reflect.Value, parts []part) (err error) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < len(parts) && err == nil; i++ {
			err = w.walk(v.Field(i), &parts[i], step{field: parts[i].field})
		}
	case reflect.Pointer:
		err = w.walk(v.Elem(), &parts[0], step{})
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && err == nil && parts[0].holds&w.sought != 0; i++ {
			err = w.walk(v.Index(i), &parts[0], step{ordinal: i + 1})
		}
	case reflect.Map:
		if (parts[0].holds|parts[1].holds)&w.sought == 0 {
			return nil
		}
		for key, value := range entries(v) {
			if err = w.walk(key, &parts[0], step{key: key}); err == nil {
				err = w.walk(value, &parts[1], step{key: key})
			}
			if err != nil {
				break
			}
		}
	default:
	}
	return err
}

// entries yields a map's keys and values as addressable copies, each valid until the next.
func entries(m reflect.Value) iter.Seq2[reflect.Value, reflect.Value] {
	return func(yield func(key, value reflect.Value) bool) {
		key, value := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
		for cursor := m.MapRange(); cursor.Next(); {
			key.SetIterKey(cursor)
			if value.SetIterValue(cursor); !yield(key, value) {
				return
			}
		}
	}
}

// path leads from a value to one of its parts.
type path []step

// step has at most one of its fields set.
type step struct {
	field   string
	ordinal int // an index plus 1
	key     reflect.Value
}

// String spells the path as Go does, such as Lines[2].Price.
func (p path) String() string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.field != "":
			text.WriteString("." + s.field)
		case s.ordinal > 0:
			fmt.Fprintf(&text, "[%d]", s.ordinal-1)
		case s.key.IsValid():
			fmt.Fprintf(&text, "[%.80s]", fmt.Sprint(s.key))
		}
	}
	return cmp.Or(strings.TrimPrefix(text.String(), "."), "the value")
}
