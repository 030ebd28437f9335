package declarations

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// place is one position in a stored value, as this build declares it and as the ledger has it.
type place struct {
	own, all *Shape
	outer    *place
	path     string
}

func (p *place) within(own, all *Shape, path string) *place {
	if own.Type != typeOuter {
		return &place{own, all, p, path}
	}
	for range own.Up - 1 {
		p = p.outer
	}
	return &place{p.own, p.all, p.outer, path}
}

// trim returns a value without the members that this build has no field for. It fails if one of
// them is set and not ignored. What does not fit the shape at all is left for the decoder to refuse.
func (p *place) trim(value jsontext.Value) (jsontext.Value, error) {
	switch kind := value.Kind(); {
	case kind == '{' && (p.own.Type == typeObject || p.own.Type == typeMap):
		return p.trimMembers(membersOf(value))
	case kind == '[' && p.own.Type == typeList:
		var elements []jsontext.Value
		err := json.Unmarshal(value, &elements)
		for i := 0; i < len(elements) && err == nil; i++ {
			elements[i], err = p.within(p.own.Elem, p.all.Elem, p.path).trim(elements[i])
		}
		if err != nil {
			return nil, err
		}
		return json.Marshal(elements)
	}
	return value, nil
}

func (p *place) trimMembers(members map[string]jsontext.Value) (_ jsontext.Value, err error) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch own, all := p.own.Fields[name], p.all.Fields[name]; {
		case p.own.Type == typeMap:
			members[name], err = p.within(p.own.Elem, p.all.Elem, p.path).trim(members[name])
		case own != nil:
			members[name], err = p.within(own, all, join(p.path, name)).trim(members[name])
		case all != nil && (all.Ignored || all.isZero(members[name])):
			delete(members, name)
		default:
			err = fmt.Errorf("%w the field %q", ErrOutdated, join(p.path, name))
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(members, json.Deterministic(true))
}

// isZero reports whether a field of this shape has not been set.
func (s *Shape) isZero(value jsontext.Value) bool {
	switch text := string(value); {
	case text == null || text == s.Zero || s.Type == typeList && text == "[]" || s.Type == typeMap && text == "{}":
		return true
	case s.Zero != "" || value.Kind() != '{':
		return false
	}
	for name, member := range membersOf(value) {
		if s.Fields[name] == nil || !s.Fields[name].isZero(member) {
			return false
		}
	}
	return true
}

// membersOf returns none for what is no JSON object.
func membersOf(object []byte) (members map[string]jsontext.Value) {
	if json.Unmarshal(object, &members) != nil {
		return nil
	}
	return members
}
