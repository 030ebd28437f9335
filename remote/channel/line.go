package channel

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
)

// A line is one JSON object: the members of its envelope and then, last, an
// optional "body", which passes through as the bytes that it is. Readers take the
// members in any order, and ignore those that they do not know. They are quickest
// with a line that is laid out as this node would write it.
const maxLine = partition.MaxMessage

var errBadLine = errors.New("the line is not a JSON object")

// lineWriter builds one line. Each method is given a member's name with the syntax around it.
type lineWriter struct {
	line []byte
	err  error
}

func startLine(buffer []byte, id uint64) lineWriter {
	return lineWriter{line: strconv.AppendUint(append(buffer[:0], `{"id":`...), id, 10)}
}

func (w *lineWriter) text(member, value string) {
	var err error
	if w.line, err = strictjson.AppendString(append(w.line, member...), value); err != nil {
		w.err = err
	}
}

func (w *lineWriter) number(member string, value int64) {
	w.line = strconv.AppendInt(append(w.line, member...), value, 10)
}

func (w *lineWriter) flag(member string, set bool) {
	if set {
		w.line = append(append(w.line, member...), "true"...)
	}
}

// end adds the body, which is valid JSON or empty, and returns the line.
func (w *lineWriter) end(body []byte) ([]byte, error) {
	if len(body) > 0 {
		w.line = append(append(w.line, `,"body":`...), body...)
		// In valid JSON a line break can only be spacing.
		for rest := w.line[len(w.line)-len(body):]; ; {
			i := bytes.IndexByte(rest, '\n')
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i:]
		}
	}
	w.line = append(w.line, '}', '\n')
	if len(w.line) > maxLine {
		return w.line, errors.New("the message is larger than the channel carries")
	}
	return w.line, w.err
}

// lineParser decodes the lines of one stream.
type lineParser struct{ values strictjson.ValueDecoder }

// decodeAnyLayout is the slow way. The id is 0 unless the line is a JSON object that has one.
func decodeAnyLayout(line []byte, into any) (id uint64, _ error) {
	var head *struct {
		ID uint64 `json:"id"`
	}
	lenient := jsontext.AllowDuplicateNames(true) // whoever decodes the body minds those
	if json.Unmarshal(line, &head, lenient) != nil || head == nil {
		return 0, errBadLine
	}
	return head.ID, json.Unmarshal(line, into, lenient)
}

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
