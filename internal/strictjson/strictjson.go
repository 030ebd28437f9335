// Package strictjson is troupe's one reading and writing of users' JSON.
//
// It refuses what would change a value silently: invalid UTF-8, a lone
// surrogate, a repeated or unknown member, a number that does not fit.
package strictjson

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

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
