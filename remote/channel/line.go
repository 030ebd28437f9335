package channel

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
)

// A line is one JSON object: the members of its envelope and then, last, an
// optional "body", which passes through as the bytes that it is. Readers take the
// members in any order, and ignore those that they do not know. They are quickest
// with a line that is laid out as this node would write it.
const maxLine = partition.MaxMessage

var errBadLine = errors.New("the line is unreadable")

func startLine(buffer []byte, id uint64) strictjson.Writer {
	return strictjson.Writer(buffer[:0]).Uint(`{"id":`, id)
}

// endLine adds the body, which is valid JSON or empty.
func endLine(w strictjson.Writer, body []byte) ([]byte, error) {
	if len(body) > 0 {
		w = w.Value(`,"body":`, body)
		// In valid JSON a line break can only be spacing.
		for rest := w[len(w)-len(body):]; ; {
			i := bytes.IndexByte(rest, '\n')
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i:]
		}
	}
	if w = w.Raw("}\n"); len(w) > maxLine {
		return w, errors.New("the message is larger than the channel carries")
	}
	return w, nil
}

// idOfBadLine returns the id of a line that could not be decoded. It is 0 unless
// the line is valid JSON: a garbled id could settle another forward.
func idOfBadLine(line []byte) uint64 {
	var head struct {
		ID uint64 `json:"id"`
	}
	if strictjson.UnmarshalKnown(line, &head) != nil {
		return 0
	}
	return head.ID
}

func badLine(cause error) error { return fmt.Errorf("%w: %w", errBadLine, cause) }

// readLines calls take with all the whole lines that each read completes, and
// returns why the stream ended.
func readLines(stream io.Reader, take func(lines []byte)) error {
	scanner := bufio.NewScanner(stream)
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		return 0, nil, nil
	})
	for scanner.Scan() {
		take(scanner.Bytes())
	}
	if err := scanner.Err(); err != nil {
		return err
	}
	return io.EOF
}
