package send

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine leaves ample room around the largest body that a service takes.
const maxLine = 1 << 20

// line is a line of the input that is not blank.
type line struct {
	number int
	// text is valid until the next line is read. If the line is overlong, it has only the start.
	text     []byte
	overlong bool
	// converted says that the input is UTF-16, whose decoder turns half a character into U+FFFD.
	converted bool
	// offset is roughly the number of input bytes up to the end of this line.
	offset int64
}

// lines yields the lines of a text in UTF-8 or, after a byte order mark, UTF-16. It stops after yielding an error.
func lines(input io.Reader) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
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
				yield(line{}, fmt.Errorf("line %d cannot be read: %w", number, err))
				return
			}
			// Concatenated files may each start with a byte order mark.
			text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
			if fault := checkFirstLine(text); !started && fault != nil {
				yield(line{}, fault)
				return
			}
			started = started || len(text) > 0
			if (len(text) > 0 || overlong) && !yield(line{number, text, overlong, counted.first >= 0xFE, counted.bytes}, nil) || err != nil {
				return
			}
		}
	}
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
