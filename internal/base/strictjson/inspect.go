package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Fault is what is wrong at one place in a body. Path is a JSON pointer.
type Fault struct{ Path, Code, Message string }

// The codes of faults.
const (
	FaultMalformed = "malformed"
	FaultUnknown   = "unknown"
	FaultRequired  = "required"
)

// Missing returns the required fields that are absent or null in a body that has been decoded into pointer.
func Missing(data []byte, pointer any, limit int) []Fault {
	l := layoutOf(pointer).parts[0].layout
	if l.holds&demanding == 0 {
		return nil
	}
	in := inspector{decoder: jsontext.NewDecoder(bytes.NewBuffer(data)), limit: limit}
	in.value(l, reflect.Value{}, nil)
	return in.faults
}

// Salvage is for a body that [CommandDecoderFor] has refused with cause. That stops at the first fault.
// Salvage returns them all, up to limit, and decodes what is sound into the zero value at pointer.
func Salvage(data []byte, pointer any, cause error, limit int) []Fault {
	in := inspector{decoder: jsontext.NewDecoder(bytes.NewBuffer(data)), limit: limit, salvage: true}
	in.value(layoutOf(pointer).parts[0].layout, reflect.ValueOf(pointer).Elem(), func(raw []byte) error {
		return json.Unmarshal(raw, pointer, lenient)
	})
	if len(in.faults) < limit && !slices.ContainsFunc(in.faults, func(f Fault) bool { return f.Code != FaultRequired }) {
		return append(in.faults, Fault{"", FaultMalformed, cause.Error()})
	}
	return in.faults
}

// inspector reads a body once, alongside its type. It enters objects and lists itself, and has the
// library decode each other value in a copy of its container, so that tags and null mean what they always do.
type inspector struct {
	decoder *jsontext.Decoder
	// salvage says that values are decoded. Otherwise only required fields are looked for.
	salvage bool
	faults  []Fault
	limit   int
	// broken says that the syntax is invalid, so that nothing more can be read.
	broken bool
}

func (in *inspector) stopped() bool { return in.broken || len(in.faults) >= in.limit }

func (in *inspector) note(path jsontext.Pointer, code, message string) {
	if !in.stopped() {
		in.faults = append(in.faults, Fault{string(path), code, message})
	}
}

func (in *inspector) token() jsontext.Token {
	token, err := in.decoder.ReadToken()
	in.broken = in.broken || err != nil
	return token
}

func (in *inspector) raw() []byte {
	raw, err := in.decoder.ReadValue()
	in.broken = in.broken || err != nil
	return raw
}

// more reports whether the current object or list goes on. If not, it reads the end.
func (in *inspector) more() bool {
	if in.stopped() {
		return false
	}
	if next := in.decoder.PeekKind(); next == '}' || next == ']' || next == 0 {
		in.token()
		return false
	}
	return true
}

// name reads the name of a member.
func (in *inspector) name() string { return in.token().String() }

// value reads the next value into v, by way of whole unless it can be entered. Neither is used without salvage.
func (in *inspector) value(l *layout, v reflect.Value, whole func(raw []byte) error) {
	pointers := 0
	for ; l.Kind() == reflect.Pointer && pointers < MaxDepth; pointers++ { // a pointer type may point to itself
		l = l.parts[0].layout
	}
	enter := in.entryFor(l)
	if enter == nil {
		if raw := in.raw(); in.salvage && !in.broken {
			if err := whole(raw); err != nil {
				in.note(in.decoder.StackPointer(), FaultMalformed, reason(err))
			}
		}
		return
	}
	for ; in.salvage && pointers > 0; pointers-- {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	in.token()
	enter(in, l, v)
}

// entryFor returns nil if the next value is not to be entered.
func (in *inspector) entryFor(l *layout) func(*inspector, *layout, reflect.Value) {
	switch next, kind := in.decoder.PeekKind(), l.Kind(); {
	case l.is&opaque != 0, !in.salvage && l.holds&demanding == 0:
	case next == '{' && kind == reflect.Struct:
		return (*inspector).object
	case next == '{' && kind == reflect.Map:
		return (*inspector).entries
	case next == '[' && (kind == reflect.Slice || kind == reflect.Array) && l.Elem() != reflect.TypeFor[byte]():
		return (*inspector).list
	}
	return nil
}

// member is a field of a struct, or of one that is embedded in it.
type member struct {
	*part
	index []int
}

func membersOf(l *layout) (members []member) {
	for i := range l.parts {
		switch p := &l.parts[i]; {
		case p.hidden:
		case p.inlined:
			for _, m := range membersOf(p.layout) {
				members = append(members, member{m.part, append([]int{i}, m.index...)})
			}
		default:
			members = append(members, member{p, []int{i}})
		}
	}
	return members
}

func (in *inspector) object(l *layout, v reflect.Value) {
	members := l.members()
	given := make([]bool, len(members))
	for in.more() {
		name := in.name()
		i := slices.IndexFunc(members, func(m member) bool { return m.name == name })
		if i < 0 {
			in.raw()
			in.note(in.decoder.StackPointer(), FaultUnknown, "there is no such property")
			continue
		}
		var field reflect.Value
		if given[i] = in.decoder.PeekKind() != 'n'; in.salvage {
			field = v.FieldByIndex(members[i].index)
		}
		in.value(members[i].layout, field, func(raw []byte) error {
			trial, err := decodeMember(l.Type, name, raw)
			if err == nil {
				field.Set(trial.FieldByIndex(members[i].index))
			}
			return err
		})
	}
	for i, m := range members {
		if m.required && !given[i] {
			in.note(in.decoder.StackPointer().AppendToken(m.name), FaultRequired, "it is required")
		}
	}
}

func (in *inspector) entries(l *layout, v reflect.Value) {
	if in.salvage {
		v.Set(reflect.MakeMap(l.Type))
	}
	for in.more() {
		name, elem := in.name(), l.parts[1].layout
		if !in.salvage {
			in.value(elem, reflect.Value{}, nil)
			continue
		}
		keys, err := decodeMember(reflect.MapOf(l.Key(), reflect.TypeFor[int]()), name, []byte("0"))
		if err != nil {
			in.raw()
			in.note(in.decoder.StackPointer(), FaultMalformed, "its name is no valid key")
			continue
		}
		value := reflect.New(elem.Type).Elem()
		in.value(elem, value, decodeElement(value))
		v.SetMapIndex(keys.MapKeys()[0], value)
	}
}

func (in *inspector) list(l *layout, v reflect.Value) {
	elem, count := l.parts[0].layout, 0
	for ; in.more(); count++ {
		if !in.salvage {
			in.value(elem, reflect.Value{}, nil)
			continue
		}
		value := reflect.New(elem.Type).Elem()
		if in.value(elem, value, decodeElement(value)); l.Kind() == reflect.Slice {
			v.Set(reflect.Append(v, value))
		} else if count < l.Len() {
			v.Index(count).Set(value)
		}
	}
	switch {
	case l.Kind() == reflect.Array && count != l.Len():
		in.note(in.decoder.StackPointer(), FaultMalformed, fmt.Sprintf("it must have %d elements", l.Len()))
	case l.Kind() == reflect.Slice && count == 0 && in.salvage:
		v.Set(reflect.MakeSlice(l.Type, 0, 0))
	}
}

// decodeMember decodes an object with one member into a new t.
func decodeMember(t reflect.Type, name string, raw []byte) (reflect.Value, error) {
	trial := reflect.New(t)
	start, err := jsontext.AppendQuote([]byte("{"), name)
	if err == nil {
		err = json.Unmarshal(slices.Concat(start, []byte(":"), raw, []byte("}")), trial.Interface(), lenient)
	}
	return trial.Elem(), err
}

// decodeElement decodes into v as into an element of a list or a value of a map, where null is not absence.
func decodeElement(v reflect.Value) func(raw []byte) error {
	return func(raw []byte) error {
		if raw[0] == 'n' && !holdsNull(v.Type()) {
			return errors.New("it cannot be null")
		}
		trial := reflect.New(v.Type())
		err := json.Unmarshal(raw, trial.Interface(), lenient)
		if err == nil {
			v.Set(trial.Elem())
		}
		return err
	}
}

// reason is like explain, without the property's name.
func reason(err error) string {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err.Error()
	case errors.Is(semantic.Err, strconv.ErrSyntax) && semantic.JSONKind == '0':
		return fmt.Sprintf("%.40s is not an integer in its range", semantic.JSONValue)
	case semantic.Err != nil:
		return semantic.Err.Error()
	default:
		return "it has the wrong type"
	}
}
