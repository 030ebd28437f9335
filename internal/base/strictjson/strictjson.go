// Package strictjson is the one place where troupe defines how JSON is read and written.
//
// Every reader refuses invalid syntax, trailing data, a repeated member, invalid
// UTF-8, a lone surrogate and an integer that does not fit. Names match in their
// exact case, and no time gets the machine's zone. Beyond that, the readers
// differ by who wrote the text:
//
//   - A command's body passes [Validate] and [CheckBody], and is decoded by
//     [CommandDecoderFor], which refuses all that the type would change.
//   - A message from another node or service is read by [UnmarshalMessage].
//   - A state, a row or an error's details are read by [UnmarshalKnown], into a
//     type that may be older or smaller than the writer's.
//   - What troupe stored is read by [Unmarshal], and must stay readable.
//
// [Cursor], [Writer], [EncoderFor] and [DecoderFor] are fast paths for commands. Each gives the same result as the
// general encoder or decoder.
package strictjson

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var (
	options = json.JoinOptions(json.Deterministic(true), json.RejectUnknownMembers(true),
		jsonv1.FormatDurationAsNano(true), jsonv1.StringifyWithLegacySemantics(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	lagging = json.JoinOptions(options, json.RejectUnknownMembers(false))
	// standard writes nil as encoding/json does.
	standard = json.JoinOptions(options, json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))

	// A hook that returns [errors.ErrUnsupported] passes the value to the next hook, and finally to the library.
	writeDelicate = json.JoinMarshalers(json.MarshalToFunc(writeNumber), json.MarshalToFunc(writeTime))
	readNumbers   = json.JoinUnmarshalers(json.UnmarshalFromFunc(readNumber), json.UnmarshalFromFunc(readAny))
	readUnrounded = json.JoinUnmarshalers(json.UnmarshalFromFunc(checkRounding), readNumbers)

	writing       = newMode(standard, json.WithMarshalers(writeDelicate))
	writingEmpty  = newMode(options, json.WithMarshalers(writeDelicate))
	readingStored = newMode(options, json.WithUnmarshalers(readNumbers))
	readingKnown  = newMode(lagging, json.WithUnmarshalers(readUnrounded))
)

// mode is a set of options for writing or reading, with and without hooks. Hooks slow down every value, so only the
// types that need them get them.
type mode struct{ plain, hooked json.Options }

func newMode(plain, hooks json.Options) mode { return mode{plain, json.JoinOptions(plain, hooks)} }

func (m mode) of(l *layout) json.Options {
	if l.holds&delicate != 0 {
		return m.hooked
	}
	return m.plain
}

func (m mode) marshal(v any) ([]byte, error) { return json.Marshal(v, m.of(layoutOf(v))) }

func (m mode) unmarshal(data []byte, pointer any) error {
	l := layoutOf(pointer)
	if err := json.Unmarshal(data, pointer, m.of(l)); err != nil {
		return explain(err)
	}
	if l.holds&instant != 0 {
		new(zonePinner).pin(reflect.ValueOf(pointer).Elem(), l.parts[0].layout)
	}
	return nil
}

// Marshal encodes v compactly, with map keys in order. Nil and the options of
// tags mean what they mean to encoding/json. Unlike that, it refuses a pointer
// that would come back nil.
func Marshal(v any) ([]byte, error) {
	l := layoutOf(v)
	data, err := json.Marshal(v, writing.of(l))
	if err == nil && l.holds&fragilePointer != 0 {
		err = walk(v, fragilePointer, writing.checkPointer)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// MarshalState is [Marshal] without its refusal of pointers. A state follows from
// events that are stored already, so to refuse it would only make it unreadable.
func MarshalState(v any) ([]byte, error) { return writing.marshal(v) }

// MarshalNilAsEmpty writes a nil slice or map as an empty one.
func MarshalNilAsEmpty(v any) ([]byte, error) { return writingEmpty.marshal(v) }

// Validate reports why data is not exactly one JSON value.
func Validate(data []byte) error {
	if jsontext.Value(data).IsValid() {
		return nil
	}
	return Unmarshal(data, new(jsontext.Value))
}

// Unmarshal decodes data into v, which must have a field for each member. As with every reader in this package, the
// error can be shown to the sender: it names the property at fault, and no Go type.
func Unmarshal(data []byte, v any) error { return readingStored.unmarshal(data, v) }

// UnmarshalKnown decodes for a reader that may be older than the writer: it skips the members that v has no field
// for. It refuses a number or a time that v would round.
func UnmarshalKnown(data []byte, v any) error { return readingKnown.unmarshal(data, v) }

// UnmarshalMessage is [UnmarshalKnown] with the limits of [CheckBody], and room
// for an envelope around the deepest body. The message is an object, unless v
// points to a slice.
func UnmarshalMessage(data []byte, v any) error {
	if reflect.TypeOf(v).Elem().Kind() != reflect.Slice && jsontext.Value(data).Kind() != '{' {
		return cmp.Or(Validate(data), errNoObject)
	}
	if err := UnmarshalKnown(data, v); err != nil {
		return err
	}
	return checkLimits(data, MaxDepth+envelopeDepth)
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(semantic.Err, json.ErrUnknownName):
		return fmt.Errorf("unknown property %.200q", semantic.JSONPointer)
	case errors.Is(semantic.Err, strconv.ErrSyntax) && semantic.JSONKind == '0':
		return fmt.Errorf("property %.200q: %.40s is not an integer in its range", semantic.JSONPointer, semantic.JSONValue)
	case semantic.Err != nil:
		return fmt.Errorf("property %.200q: %w", semantic.JSONPointer, semantic.Err)
	default:
		return fmt.Errorf("property %.200q has the wrong type", semantic.JSONPointer)
	}
}
