// Package strictjson is troupe's one reading and writing of users' JSON.
//
// It refuses what would change a value silently: invalid UTF-8, a lone
// surrogate, a repeated or unknown member, a number that does not fit.
package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/zeebo/xxh3"
)

// MaxDepth is how deeply a command's body may nest objects and arrays.
const MaxDepth = 128

var options = json.JoinOptions(
	json.Deterministic(true),
	json.RejectUnknownMembers(true),
	jsonv1.FormatDurationAsNano(true),
)

// Marshal encodes v compactly, with map keys in order.
func Marshal(v any) ([]byte, error) {
	return json.Marshal(v, options)
}

// Unmarshal decodes data into v. Its error is fit to show to the sender: it
// names the property at fault and no Go type.
func Unmarshal(data []byte, v any) error {
	if err := json.Unmarshal(data, v, options); err != nil {
		return explain(err)
	}
	return nil
}

// UnmarshalKnown is [Unmarshal] for a reader that may lag behind the writer: it
// skips the members that v has no place for.
func UnmarshalKnown(data []byte, v any) error {
	if err := json.Unmarshal(data, v, options, json.RejectUnknownMembers(false)); err != nil {
		return explain(err)
	}
	return nil
}

func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(semantic.Err, json.ErrUnknownName):
		return fmt.Errorf("unknown property %.200q", semantic.JSONPointer)
	case semantic.Err != nil:
		return fmt.Errorf("property %.200q: %w", semantic.JSONPointer, semantic.Err)
	default:
		return fmt.Errorf("property %.200q has the wrong type", semantic.JSONPointer)
	}
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Digest checks that body is one valid JSON object and hashes its value, so
// that spacing, member order and the escaping of strings make no difference.
func Digest(body []byte) (uint64, error) {
	if err := screen(body); err != nil {
		return 0, err
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	canonical, err := jsontext.AppendFormat((*buffer)[:0], body, jsontext.ReorderRawObjects(true))
	if err != nil {
		return 0, explain(err)
	}
	*buffer = canonical
	if canonical[0] != '{' {
		return 0, errors.New("not a JSON object")
	}
	return xxh3.Hash(canonical), nil
}

// screen refuses what JSON allows and troupe does not: NUL, which not every
// store can hold, and deep nesting, which makes reordering quadratic.
func screen(body []byte) error {
	depth, quoted := 0, false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			if bytes.HasPrefix(body[i:], []byte(`\u0000`)) {
				return fmt.Errorf(`\u0000 at byte %d is not allowed`, i)
			}
			i++
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth > MaxDepth {
				return fmt.Errorf("nested deeper than %d levels", MaxDepth)
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return nil
}
