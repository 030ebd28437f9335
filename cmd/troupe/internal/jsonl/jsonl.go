// Package jsonl reads files with one JSON object on each line, as people and their tools save them.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/troupe/troupe/internal/base/strictjson"
)

// maxLine leaves ample room around the largest body that a service takes.
const maxLine = 1 << 20

// Line is a line of the input that is not blank.
type Line struct {
	Number int
	// Text is valid until the next line is read. If the line is overlong, it has only the start.
	Text []byte
	// Offset is roughly the number of input bytes up to the end of this line.
	Offset int64

	overlong bool
	// converted says that the input is UTF-16, whose decoder turns half a character into U+FFFD.
	converted bool
}

// Lines yields the lines of a text in UTF-8 or, after a byte order mark, UTF-16. It stops after yielding an error.
func Lines(input io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		counted := &countingReader{Reader: input}
		reader := bufio.NewReaderSize(transform.NewReader(counted, unicode.BOMOverride(transform.Nop)), maxLine)
		for number, started := 1, false; ; number++ {
			text, err := reader.ReadSlice('\n')
			overlong := errors.Is(err, bufio.ErrBufferFull)
			if overlong {
				text = bytes.Clone(text)
			}
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Line{}, fmt.Errorf("line %d cannot be read: %w", number, err))
				return
			}
			// Concatenated files may each start with a byte order mark.
			text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
			if fault := checkFirstLine(text); !started && fault != nil {
				yield(Line{}, fault)
				return
			}
			started = started || len(text) > 0
			if (len(text) > 0 || overlong) && !yield(Line{number, text, counted.bytes, overlong, counted.first >= 0xFE}, nil) || err != nil {
				return
			}
		}
	}
}

// Decode reads the line's object into a struct, which must have a field for each member.
func (l Line) Decode(into any) error {
	switch {
	case bytes.IndexByte(l.Text, 0) >= 0:
		return errors.New("it has NUL bytes, like UTF-32 or UTF-16 without a byte order mark; save the file as UTF-8")
	case bytes.Contains(l.Text, []byte("}\r{")):
		return errors.New("it has several objects with only a carriage return between them; end lines with LF or CRLF")
	case l.overlong:
		return fmt.Errorf("it is longer than %d bytes", maxLine)
	case !utf8.Valid(l.Text):
		return errors.New("it is not UTF-8; save the file as UTF-8")
	case l.converted && bytes.ContainsRune(l.Text, utf8.RuneError):
		return errors.New(`it holds half a character, or U+FFFD; if that is meant, write it as \ufffd`)
	case l.Text[0] != '{':
		return errors.New("it is not a JSON object; the file needs one whole object on each line")
	}
	return strictjson.Unmarshal(l.Text, into)
}

// checkFirstLine refuses a whole input that is JSON but not JSON Lines, since each of its lines would fail.
func checkFirstLine(text []byte) error {
	switch {
	case bytes.HasPrefix(text, []byte("[")):
		return errors.New("the input is a JSON array, but it needs one object on each line; convert it with jq -c '.[]'")
	case string(text) == "{":
		return errors.New("the input is indented JSON, but it needs one object on each line; convert it with jq -c '.'")
	}
	return nil
}

type countingReader struct {
	io.Reader
	bytes int64
	first byte // 0xFE or 0xFF in UTF-16
}

func (r *countingReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	if r.bytes == 0 && n > 0 {
		r.first = into[0]
	}
	r.bytes += int64(n)
	return n, err
}
