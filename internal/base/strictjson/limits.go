package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth is how deeply a body may nest objects and arrays.
	MaxDepth = 128
	// envelopeDepth is how many levels a message may put around a body.
	envelopeDepth = 8
)

var errNoObject = errors.New("not a JSON object")

// CheckBody checks that valid JSON can be a body. It must be an object, nested no deeper than [MaxDepth], and
// without NUL, which databases do not accept in text.
func CheckBody(valid []byte) error {
	if jsontext.Value(valid).Kind() != '{' {
		return errNoObject
	}
	return checkLimits(valid, MaxDepth)
}

// MarshalBody is [Marshal] for a value that must pass [CheckBody]. A nil map is an empty object.
func MarshalBody(v any) ([]byte, error) {
	data, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	if string(data) == "null" && reflect.Indirect(reflect.ValueOf(v)).Kind() == reflect.Map {
		data = []byte("{}")
	}
	return data, CheckBody(data)
}

func checkLimits(valid []byte, maxDepth int) error {
	if indexNUL(valid) >= 0 {
		return errors.New(`a string holds \u0000, which is not allowed`)
	}
	if len(valid) <= 2*maxDepth || bytes.Count(valid, []byte("{"))+bytes.Count(valid, []byte("[")) <= maxDepth {
		return nil
	}
	depth, quoted := 0, false
	for i := 0; i < len(valid); i++ {
		switch c := valid[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				return fmt.Errorf("nested deeper than %d levels", maxDepth)
			}
		}
	}
	return nil
}

// indexNUL returns where valid JSON has its first escaped NUL, or -1.
func indexNUL(valid []byte) int {
	for at := 0; at < len(valid); at += len(`\\`) {
		skipped := bytes.IndexByte(valid[at:], '\\')
		if skipped < 0 {
			break
		}
		if at += skipped; bytes.HasPrefix(valid[at:], []byte(`\u0000`)) {
			return at
		}
	}
	return -1
}

// ReplaceNUL overwrites each NUL in valid JSON with the replacement character. It is for errors, which must reach
// their reader even if they quote the input that was refused.
func ReplaceNUL(valid []byte) []byte {
	for rest := valid; ; {
		at := indexNUL(rest)
		if at < 0 {
			return valid
		}
		rest = rest[at+copy(rest[at:], `\ufffd`):]
	}
}
