package declarations

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
)

// CheckUpcasts reports each field that is personal in one revision of an event or a timer, and not in the one
// next to it. Each revision is masked as it is stored, so forgetting would leave that value behind.
//
// A field is the same in both if it has the same path and type, or if the upcaster moves its value there.
// To see that, the upcaster is run once on a sample whose values all differ.
func CheckUpcasts(lineage *model.Lineage) (faults []error) {
	steps := lineage.Steps()
	for i := 1; i < len(steps); i++ {
		from, to := steps[i-1], steps[i]
		before, after := ShapeOf(from.Type), ShapeOf(to.Type)
		if !before.hasMarks() && !after.hasMarks() {
			continue
		}
		var s sample
		whole, masked := upcastSample(from, to, after, s.of(before, "", false))
		for _, leaf := range s.leaves {
			kept, erased := leaf.probe != nil && bytes.Contains(masked, leaf.probe), leaf.probe != nil && bytes.Contains(whole, leaf.probe)
			if same := after.field(leaf.path); !kept && !erased && same != nil && same.Type == leaf.Type {
				erased = after.isPersonal(leaf.path)
				kept = !erased
			}
			switch {
			case kept && leaf.personal:
				faults = append(faults, fmt.Errorf(`%q is personal in revision %d, and revision %d has its value in a field that is not; tag that field of %s troupe:"personal"`,
					leaf.path, from.Revision, to.Revision, to.Type))
			case !kept && erased && !leaf.personal:
				faults = append(faults, fmt.Errorf(`%q of revision %d becomes a personal field in revision %d, and would not be erased; tag it troupe:"personal" in %s`,
					leaf.path, from.Revision, to.Revision, from.Type))
			}
		}
	}
	return faults
}

// upcastSample returns, in lower case, what an upcaster makes of a value, and that masked. Both are nil if it cannot take the value.
func upcastSample(from, to *model.Lineage, shape *Shape, value any) (whole, masked []byte) {
	_ = panics.Catch(func() error {
		stored, _ := json.Marshal(value) // strings, numbers, maps and slices
		upcast, err := to.Read(from.Stored, stored, nil)
		if err == nil {
			whole, err = to.Encode(upcast)
		}
		if err == nil {
			masked, err = shape.mask(whole, false)
		}
		return err
	})
	return bytes.ToLower(whole), bytes.ToLower(masked)
}

// isPersonal reports whether the field at a path is marked, or lies within one that is.
func (s *Shape) isPersonal(path string) bool {
	return slices.ContainsFunc(s.personalPaths(""), func(marked string) bool { return marked == path || strings.HasPrefix(path, marked+".") })
}

// sample is a value of a shape, with a probe in each leaf whose type can hold one.
type sample struct{ leaves []sampleLeaf }

type sampleLeaf struct {
	*Shape
	path     string
	personal bool
	probe    []byte
}

func (s *sample) of(shape *Shape, path string, personal bool) any {
	switch personal = personal || shape.Personal; {
	case shape.Up > 0:
		return nil
	case shape.Fields != nil:
		members := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(shape.Fields)) {
			if value := s.of(shape.Fields[name], join(path, name), personal); value != nil {
				members[name] = value
			}
		}
		return members
	case shape.Elem != nil:
		switch element := s.of(shape.Elem, path, personal); {
		case element != nil && shape.Key == "":
			return slices.Repeat([]any{element}, max(shape.Length, 1))
		case element != nil && shape.Key != "own text" && shape.Key != "own JSON":
			return map[string]any{"1": element}
		}
		return nil
	}
	value, probe := probeFor(shape.Type, len(s.leaves))
	s.leaves = append(s.leaves, sampleLeaf{shape, path, personal, probe})
	return value
}

// probeFor returns the nth value of a type, and a text by which it is found again. Both are nil if the type has too few values.
func probeFor(leafType string, n int) (value any, probe []byte) {
	switch number := 7_310_000 + n; leafType {
	case "string":
		text := "probe" + strconv.Itoa(n) + "x"
		return text, []byte(text)
	case "int32", "int64", "uint32", "uint64", "float64", typeNumber:
		return number, []byte(strconv.Itoa(number))
	case "time":
		day := strconv.Itoa(2301+n) + "-07-19"
		return day + "T12:00:00Z", []byte(day)
	}
	return nil, nil
}
