package declarations

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
)

// Marks are the personal fields of one kind of aggregate, as all accepted builds together have marked them.
// They need no Go type, and never change.
//
// A value is masked by leaving its member out. So the rest decodes into any build's type, which has its zero there.
type Marks struct {
	// ID changes when a field is marked.
	ID uint64
	// shapes has each name of an event, a timer or a command, with nil if it has no personal field.
	shapes map[Key]*Shape
}

// Marks returns those of an aggregate under any of its names.
func (l *Ledger) Marks(kind domain.Kind) *Marks {
	m, aggregate := &Marks{shapes: map[Key]*Shape{}}, l.Find(Key{deploy.Aggregate, kind.String()})
	var marked []string
	for _, t := range l.Things {
		if aggregate == nil || len(t.Of) == 0 || t.Of[0] != aggregate.Key {
			continue
		}
		shape, paths := t.Shape, t.Shape.personalPaths("")
		if len(paths) == 0 {
			shape = nil
		}
		for _, name := range t.names() {
			_, member := splitMember(name)
			m.shapes[Key{t.Sort, member}] = shape
		}
		for _, path := range paths {
			marked = append(marked, fmt.Sprint(t.Key, path))
		}
	}
	m.ID = xxh3.HashString(fmt.Sprint(marked))
	return m
}

// Marks is [Ledger.Marks], made once.
func (b *Binding) Marks(kind domain.Kind) *Marks {
	if m := b.marks[kind]; m != nil {
		return m
	}
	return b.Ledger.Marks(kind)
}

// Mask returns the body of an event or a timer without its personal fields. It fails
// with [ErrOutdated] for a name that the ledger lacks, since any field of that may be personal.
func (m *Marks) Mask(sort deploy.Sort, name string, body []byte) ([]byte, error) {
	shape, known := m.shapes[Key{sort, name}]
	if !known {
		return nil, fmt.Errorf("%w the %s %q", ErrOutdated, sort, name)
	}
	return shape.mask(body, false)
}

// Has reports whether an event or a timer has a personal field.
func (m *Marks) Has(sort deploy.Sort, name string) bool { return m.shapes[Key{sort, name}] != nil }

// MaskReply does the same for a command's reply. A reply's type may change freely between builds, so
// a field may be personal under a name that was never marked. All members that its shape lacks go too.
func (m *Marks) MaskReply(command string, reply []byte) ([]byte, error) {
	return m.shapes[Key{deploy.Command, command}].mask(reply, true)
}

// MarksOf returns a hash of the fields that a build marks in some events, or "" if there is none.
func MarksOf(events []*model.Lineage) string {
	var marked []string
	for _, event := range events {
		for _, step := range event.Steps() {
			for _, path := range ShapeOf(step.Type).personalPaths("") {
				marked = append(marked, fmt.Sprint(step.FirstName, "@", step.Revision, ":", path))
			}
		}
	}
	if slices.Sort(marked); marked == nil {
		return ""
	}
	return fingerprint(slices.Compact(marked))
}

// personalPaths lists the outermost fields that are marked, in order.
func (s *Shape) personalPaths(path string) (paths []string) {
	switch {
	case s == nil:
		return nil
	case s.Personal:
		return []string{path}
	case s.Elem != nil:
		return s.Elem.personalPaths(path)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		paths = append(paths, s.Fields[name].personalPaths(join(path, name))...)
	}
	return paths
}

func (s *Shape) hasMarks() bool { return len(s.personalPaths("")) > 0 }

// marksFieldOf reports whether s marks a field that an earlier shape has unmarked.
func (s *Shape) marksFieldOf(earlier *Shape) bool {
	if s == nil || earlier == nil || earlier.Personal {
		return false
	}
	for name, field := range s.Fields {
		if field.marksFieldOf(earlier.Fields[name]) {
			return true
		}
	}
	return s.Personal || s.Elem.marksFieldOf(earlier.Elem)
}

// markLacking marks the fields that another shape does not have.
func (s *Shape) markLacking(other *Shape) {
	if s.Elem != nil && other.Elem != nil {
		s.Elem.markLacking(other.Elem)
	}
	for name, field := range s.Fields {
		if other.Fields[name] == nil {
			field.Personal = true
		} else {
			field.markLacking(other.Fields[name])
		}
	}
}

// mask leaves all that it keeps byte for byte as it is.
func (s *Shape) mask(value []byte, dropUnknown bool) ([]byte, error) {
	if s == nil || len(value) == 0 {
		return value, nil
	}
	m := masker{in: jsontext.NewDecoder(bytes.NewBuffer(value)), out: make([]byte, 0, len(value)), dropUnknown: dropUnknown}
	if err := m.copyValue(s, nil); err != nil {
		return nil, fmt.Errorf("it is no valid JSON: %w", err)
	}
	return m.out, nil
}

// masker copies a JSON value in one pass.
type masker struct {
	in          *jsontext.Decoder
	out         []byte
	dropUnknown bool
}

// copyValue is given the shapes around s, for a type that holds itself. S is nil for a member that no build has.
func (m *masker) copyValue(s *Shape, outer []*Shape) error {
	if s != nil && s.Up > 0 {
		s, outer = outer[len(outer)-s.Up], slices.Clip(outer[:len(outer)-s.Up])
	}
	switch kind := m.in.PeekKind(); {
	case s != nil && kind == '{' && (s.Fields != nil || s.Elem != nil):
		return m.copyParts('{', '}', func() error { return m.copyMember(s, append(outer, s)) })
	case s != nil && kind == '[' && s.Elem != nil:
		return m.copyParts('[', ']', func() error { return m.copyValue(s.Elem, append(outer, s)) })
	}
	value, err := m.in.ReadValue()
	m.out = append(m.out, value...)
	return err
}

// copyParts copies an object or a list. A call of copyPart may add nothing.
func (m *masker) copyParts(open, end byte, copyPart func() error) error {
	_, err := m.in.ReadToken()
	m.out = append(m.out, open)
	for err == nil && m.in.PeekKind() != jsontext.Kind(end) {
		before := len(m.out)
		if err = copyPart(); len(m.out) > before {
			m.out = append(m.out, ',')
		}
	}
	if err == nil {
		_, err = m.in.ReadToken()
	}
	m.out = append(bytes.TrimSuffix(m.out, []byte(",")), end)
	return err
}

func (m *masker) copyMember(object *Shape, outer []*Shape) error {
	quoted, err := m.in.ReadValue()
	if err != nil {
		return err
	}
	member := object.Elem
	if member == nil {
		name, _ := jsontext.AppendUnquote(nil, quoted) // the decoder has checked it
		if member = object.Fields[string(name)]; member == nil && m.dropUnknown || member != nil && member.Personal {
			return m.in.SkipValue()
		}
	}
	m.out = append(append(m.out, quoted...), ':')
	return m.copyValue(member, outer)
}
