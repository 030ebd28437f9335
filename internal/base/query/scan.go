package query

import (
	"fmt"
	"slices"
	"strings"
)

// Scan is the range of keys that a page is read from: those that start with Prefix and lie between After and Before.
// All three are relative to the keys that the reader may see. An empty one is no bound.
type Scan struct {
	Prefix, After, Before string
	// identity is what the cursors of the read are bound to.
	identity identity
}

// ScanKeys returns the range of a read that names no index.
func ScanKeys(r *Read) Scan {
	s := Scan{Prefix: r.Prefix}
	s.resume(r.After, r.Descending)
	return s
}

// Scan returns the range of a read in the index. Audience names the projection and whose rows are read:
// a cursor is good only for the same audience, index, conditions and direction.
func (x *Index) Scan(r *Read, audience string) (Scan, error) {
	if err := x.checkConditions(r.Where); err != nil {
		return Scan{}, err
	}
	var s Scan
	var open string // the first field that no condition fixes
	for _, field := range x.Fields {
		fixed, leading := false, s.Prefix
		for _, c := range r.Where {
			if c.Field != field.Name {
				continue
			}
			if open != "" {
				return Scan{}, fmt.Errorf("in the index %s, a condition on %s needs %s to equal a value", x.Name, field.Name, open)
			}
			if err := s.narrow(leading, field.Kind, c); err != nil {
				return Scan{}, fmt.Errorf("the condition %s.%s: %w", c.Field, c.Operator, err)
			}
			fixed = c.Operator == Equal
		}
		if !fixed && open == "" {
			open = field.Name
		}
	}
	s.identity = identify(r.Descending, audience, x.ID(), s.Prefix, s.After, s.Before)
	position, err := s.position(r.After)
	s.resume(position, r.Descending)
	return s, err
}

// checkConditions refuses one that fits no field, or clashes with another. A long list soon does either.
func (x *Index) checkConditions(conditions []Condition) error {
	for i, c := range conditions {
		at := slices.IndexFunc(x.Fields, func(f Field) bool { return f.Name == c.Field })
		switch {
		case at < 0:
			return fmt.Errorf("the index %s has no field %.80q", strings.TrimSuffix(x.ID(), "?"), c.Field)
		case !slices.Contains(x.Fields[at].Kind.Operators(), c.Operator):
			return fmt.Errorf("the field %s takes the operators %v, not %.80q", c.Field, x.Fields[at].Kind.Operators(), c.Operator)
		case len(c.Value) > maxBound:
			return fmt.Errorf("the value for %s is longer than %d bytes", c.Field, maxBound)
		}
		for _, earlier := range conditions[:i] {
			if earlier.Field == c.Field && (earlier.Operator == c.Operator || earlier.Operator == Equal || c.Operator == Equal) {
				return fmt.Errorf("the field %s cannot have both the conditions %s and %s", c.Field, earlier.Operator, c.Operator)
			}
		}
	}
	return nil
}

// narrow applies a condition to the field that follows the leading part of a key.
func (s *Scan) narrow(leading string, kind Kind, c Condition) error {
	value, err := kind.encode(c.Value)
	if err != nil {
		return err
	}
	if c.Operator != Equal && shorten(value) != value {
		return fmt.Errorf("only the first %d bytes of a value are sorted, so a bound or a prefix cannot be longer", maxSorted)
	}
	switch key := leading + shorten(value); c.Operator {
	case Equal:
		s.Prefix = key + endOfField
	case HasPrefix:
		s.Prefix = key
	case Above:
		s.raise(key + pastField)
	case AtLeast:
		s.raise(key)
	case Below:
		s.lower(key + endOfField) // every entry with the value goes on after that
	case AtMost:
		s.lower(key + pastField)
	}
	return nil
}

// resume leaves out the keys up to that of the last row of the page before, if there was one. It never widens the range.
func (s *Scan) resume(last string, descending bool) {
	switch {
	case last == "":
	case descending:
		s.lower(last)
	default:
		s.raise(last)
	}
}

func (s *Scan) raise(after string) { s.After = max(s.After, after) }

func (s *Scan) lower(before string) {
	if s.Before == "" || before < s.Before {
		s.Before = before
	}
}
