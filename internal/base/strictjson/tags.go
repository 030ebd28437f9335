package strictjson

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// The options of the tag troupe, which commas part.
const (
	tagRequired = "required"
	tagPersonal = "personal"
)

func hasOption(field reflect.StructField, option string) bool {
	return slices.Contains(strings.Split(field.Tag.Get("troupe"), ","), option)
}

// IsPersonal reports whether forgetting an aggregate erases the field.
func IsPersonal(field reflect.StructField) bool { return hasOption(field, tagPersonal) }

func checkOptions(t reflect.Type, field reflect.StructField) error {
	tag, tagged := field.Tag.Lookup("troupe")
	if tagged && slices.ContainsFunc(strings.Split(tag, ","), func(option string) bool { return option != tagRequired && option != tagPersonal }) {
		return fmt.Errorf(`%s.%s has the tag troupe:%q, and only "required", "personal" and "required,personal" are known`, t, field.Name, tag)
	}
	return nil
}

// CheckMarks reports each troupe tag in a stored type that may be meant to mark a field as personal, and would not.
func CheckMarks(t reflect.Type) error { return markChecker{}.check(t, nil) }

// markChecker has the types that it has seen, within a type that encodes itself or not.
type markChecker map[[2]reflect.Type]bool

// check is given the outermost type around t that has an encoding of its own, if there is one.
func (seen markChecker) check(t, opaque reflect.Type) (faults error) {
	if seen[[2]reflect.Type{t, opaque}] {
		return nil
	}
	if seen[[2]reflect.Type{t, opaque}] = true; opaque == nil && implements(t, encoders) {
		opaque = t
	}
	switch t.Kind() {
	case reflect.Map:
		return errors.Join(seen.check(t.Key(), opaque), seen.check(t.Elem(), opaque))
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return seen.check(t.Elem(), opaque)
	case reflect.Struct:
		for field := range t.Fields() {
			faults = errors.Join(faults, checkOptions(t, field), seen.checkField(t, field, opaque))
		}
	default:
	}
	return faults
}

func (seen markChecker) checkField(t reflect.Type, field reflect.StructField, opaque reflect.Type) error {
	switch {
	case !IsPersonal(field):
		return seen.check(field.Type, opaque)
	case opaque != nil:
		return fmt.Errorf("%s has an encoding of its own, so %s.%s cannot be erased from it; mark the field that holds the %s", opaque, t, field.Name, opaque)
	case field.Type.Kind() != reflect.Struct && slices.Contains(strings.Split(field.Tag.Get("json"), ",")[1:], "embed"):
		return fmt.Errorf("%s.%s is personal, and its members cannot be told from others; give it a JSON name in place of embed", t, field.Name)
	}
	return nil
}
