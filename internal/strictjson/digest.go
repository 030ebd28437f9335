package strictjson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"
)

// MaxDepth is how deeply a command's body may nest objects and arrays.
const MaxDepth = 128

// Validate reports why data is not exactly one JSON value.
func Validate(data []byte) error {
	if jsontext.Value(data).IsValid() {
		return nil
	}
	return Unmarshal(data, new(jsontext.Value))
}

// Digest hashes the value of a valid JSON object, so that spacing, the order of
// members and the escaping of strings make no difference. Numbers count as
// written. The hash is stored, so it must never change.
//
// It refuses what JSON allows and troupe does not: NUL, which not every store
// can hold, and deep nesting.
func Digest(valid []byte) (uint64, error) {
	d := digester{rest: valid}
	if d.peek() != '{' {
		return 0, errors.New("not a JSON object")
	}
	sum := d.value(1)
	return sum, d.err
}

// digester hashes in one pass. Canonicalizing first, with jsontext, took five times as long.
type digester struct {
	rest []byte
	err  error
}

// peek skips spacing and separators, and returns the next byte.
func (d *digester) peek() byte {
	for i, c := range d.rest {
		if c > ' ' && c != ',' && c != ':' {
			d.rest = d.rest[i:]
			return c
		}
	}
	d.rest = nil
	return 0
}

func (d *digester) value(depth int) uint64 {
	switch opening := d.peek(); opening {
	case '"':
		return d.text()
	case '{', '[':
		if depth > MaxDepth {
			return d.fail(fmt.Errorf("nested deeper than %d levels", MaxDepth))
		}
		d.rest = d.rest[1:]
		var sum uint64
		for c := d.peek(); c != '}' && c != ']' && c != 0; c = d.peek() {
			if opening == '{' {
				sum += pair(d.text(), d.value(depth+1)) // a sum does not depend on order
			} else {
				sum = pair(sum, d.value(depth+1))
			}
		}
		d.rest = d.rest[min(len(d.rest), 1):]
		return pair(uint64(opening), sum)
	default:
		end := 0
		for end < len(d.rest) && d.rest[end] > ' ' && d.rest[end] != ',' && d.rest[end] != '}' && d.rest[end] != ']' {
			end++
		}
		literal := d.rest[:end]
		d.rest = d.rest[end:]
		return ^xxh3.Hash(literal) // unlike the string with the same letters
	}
}

func (d *digester) text() uint64 {
	end := 1 + bytes.IndexByte(d.rest[1:], '"')
	if bytes.IndexByte(d.rest[:end], '\\') < 0 {
		content := d.rest[1:end]
		d.rest = d.rest[end+1:]
		return xxh3.Hash(content)
	}
	for end = 1; d.rest[end] != '"'; end++ {
		if d.rest[end] == '\\' {
			end++
		}
	}
	content, err := jsontext.AppendUnquote(nil, d.rest[:end+1])
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return d.fail(errors.New(`a string holds \u0000, which is not allowed`))
	}
	d.rest = d.rest[end+1:]
	return xxh3.Hash(content)
}

func (d *digester) fail(err error) uint64 {
	d.rest, d.err = nil, err
	return 0
}

func pair(first, second uint64) uint64 {
	var both [16]byte
	binary.LittleEndian.PutUint64(both[:], first)
	binary.LittleEndian.PutUint64(both[8:], second)
	return xxh3.Hash(both[:])
}
