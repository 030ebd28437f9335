package strictjson

import (
	"errors"
	"fmt"
	"reflect"
)

// IsRequired reports whether a command must give the field, and not as null.
func IsRequired(field reflect.StructField) bool { return hasOption(field, tagRequired) }

// HasRequired reports whether a body of type t has a required field at any depth.
func HasRequired(t reflect.Type) bool {
	return layoutOf(reflect.New(t).Interface()).holds&demanding != 0
}

// CheckTags reports each troupe tag in a body of type t that would have no effect.
func CheckTags(t reflect.Type) error {
	return checkTags(layoutOf(reflect.New(t).Interface()), map[*layout]bool{})
}

func checkTags(l *layout, seen map[*layout]bool) (faults error) {
	if seen[l] {
		return nil
	}
	seen[l] = true
	for i, p := range l.parts {
		if p.field != "" {
			if faults = errors.Join(faults, checkOptions(l.Type, l.Field(i))); p.required && p.inlined {
				faults = errors.Join(faults, fmt.Errorf("%s.%s is embedded, so tag its fields as required instead", l.Type, p.field))
			}
		}
		if !p.hidden {
			faults = errors.Join(faults, checkTags(p.layout, seen))
		}
	}
	if l.is&opaque != 0 && l.holds&demanding != 0 {
		faults = errors.Join(faults, fmt.Errorf("%s has an encoding of its own, so no field in it can be required", l.Type))
	}
	return faults
}
