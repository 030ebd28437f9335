package channel

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/partition"
)

// A line is one JSON object: the flat members of its envelope and then, last,
// an optional "body". The body passes through as the bytes that it is, since
// fastjson can neither point to a value's text nor write it back faithfully.
// Readers take the members in any order, and ignore those that they do not know.
const bodyMember = `,"body":`

const (
	maxLine = partition.MaxMessage
	// keepParserBelow is the size beyond which an envelope gets a parser of its
	// own, since a parser never lets go of its largest buffer.
	keepParserBelow = 8 << 10
)

var errBadLine = errors.New("the line is not a JSON object")

// lineWriter builds one line. Everything that is text goes through jsontext.
type lineWriter struct {
	line []byte
	err  error
}

func startLine(buffer []byte, id uint64) lineWriter {
	return lineWriter{line: strconv.AppendUint(append(buffer[:0], `{"id":`...), id, 10)}
}

func (w *lineWriter) name(name string) {
	w.line = append(append(append(w.line, ',', '"'), name...), '"', ':')
}

func (w *lineWriter) text(name, value string) {
	if value == "" {
		return
	}
	w.name(name)
	var err error
	if w.line, err = jsontext.AppendQuote(w.line, value); err != nil {
		w.err = err
	}
}

func (w *lineWriter) number(name string, value int64) {
	w.name(name)
	w.line = strconv.AppendInt(w.line, value, 10)
}

func (w *lineWriter) flag(name string, set bool) {
	if set {
		w.name(name)
		w.line = append(w.line, "true"...)
	}
}

// end adds the body, which is valid JSON or empty, and returns the line.
func (w *lineWriter) end(body []byte) ([]byte, error) {
	if len(body) > 0 {
		w.line = append(append(w.line, bodyMember...), body...)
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

// lineParser splits lines. What it returns is valid until its next call.
type lineParser struct{ parser fastjson.Parser }

// parse may change line.
func (p *lineParser) parse(line []byte) (envelope *fastjson.Object, body []byte, err error) {
	line = bytes.TrimRight(line, " \r\n")
	text, body, ok := cutBody(line)
	if !ok {
		if text, body, err = extractBody(line); err != nil {
			return nil, nil, errBadLine
		}
	}
	parser := &p.parser
	if len(text) > keepParserBelow {
		parser = new(fastjson.Parser)
	}
	value, err := parser.ParseBytes(text)
	if err != nil || value.Type() != fastjson.TypeObject {
		return nil, nil, errBadLine
	}
	return value.GetObject(), body, nil
}

// cutBody splits, in place, a valid line that is laid out as a [lineWriter]
// does it. It leaves any other as it was.
func cutBody(line []byte) (envelope, body []byte, ok bool) {
	i := bytes.Index(line, []byte(bodyMember))
	if i < 0 {
		return line, nil, !bytes.Contains(line, []byte(`"body"`)) && isJSON(line)
	}
	envelope = line[:i+1]
	body, ok = bytes.CutSuffix(line[i+len(bodyMember):], []byte("}"))
	line[i] = '}'
	if ok && isJSON(envelope) && isJSON(body) {
		return envelope, body, true
	}
	line[i] = ','
	return nil, nil, false
}

// extractBody splits a valid line of any layout, slowly.
func extractBody(line []byte) (envelope, body []byte, err error) {
	var members map[string]jsontext.Value
	if err = json.Unmarshal(line, &members); err != nil || members == nil {
		return nil, nil, errBadLine
	}
	body = members["body"]
	delete(members, "body")
	envelope, err = json.Marshal(members)
	return envelope, body, err
}

// isJSON guards fastjson's Parse, which takes much that is not JSON. So does its
// Validate, which also needs quadratic time for deeply nested faults.
func isJSON(text []byte) bool { return jsontext.Value(text).IsValid(skipNameCheck) }

// skipNameCheck leaves repeated names to whoever decodes the body.
var skipNameCheck = jsontext.AllowDuplicateNames(true)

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
