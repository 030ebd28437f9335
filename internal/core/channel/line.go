package channel

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// A line is one flat JSON object. Readers take its members in any order, and ignore those that they do not
// know. Nested JSON, such as a body, travels in base64. So it comes out as the bytes that went in, and
// neither the parser nor the validator spends time on its escapes.

const (
	// maxLine has room for the largest message, in base64.
	maxLine = 2*message.MaxSize + 1<<10
	// keepParserBelow is the longest line after which a parser is used again. A parser keeps a buffer as large as its longest line.
	keepParserBelow = 16 << 10
)

var errTooLarge = errors.New("the message is larger than the channel carries")

// endLine closes a line that began at start.
func endLine(w strictjson.Writer, start int) ([]byte, error) {
	if w = w.Raw("}\n"); len(w)-start > maxLine-len(`{"nanosLeft":-9223372036854775808`) {
		return w[:start], errTooLarge
	}
	return w, nil
}

// ReadLines calls take with all the whole lines that each read completes, and returns why the stream has ended.
func ReadLines(stream io.Reader, take func(lines []byte)) error {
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
	return cmp.Or(scanner.Err(), io.EOF)
}

// Parser reads the lines of one stream. The zero value is ready. What it returns shares no memory with it, nor with the line.
type Parser struct {
	parser fastjson.Parser
	// fault is the first error in a member of the current line.
	fault error
}

// parse shows visit each member of a line. It fails if the line is no valid JSON object.
func (p *Parser) parse(line []byte, visit func(name []byte, value *fastjson.Value)) error {
	if len(line) > keepParserBelow {
		defer func() { p.parser = fastjson.Parser{} }()
	}
	// The parser limits nesting, but lets some invalid JSON pass. So does fastjson's own
	// validator: repeated keys, bad UTF-8, and a control character before an escape.
	value, err := p.parser.ParseBytes(line)
	if err == nil {
		err = strictjson.Validate(line)
	}
	var object *fastjson.Object
	if err == nil {
		object, err = value.Object()
	}
	if err != nil {
		return fmt.Errorf("the line is no JSON object: %.200s", err.Error())
	}
	p.fault = nil
	object.Visit(visit)
	return nil
}

// bytes decodes a member in base64, into memory of its own.
func (p *Parser) bytes(v *fastjson.Value) []byte {
	text := get(p, v.StringBytes)
	room := make([]byte, 0, base64.StdEncoding.DecodedLen(len(text)))
	return get(p, func() ([]byte, error) { return base64.StdEncoding.AppendDecode(room, text) })
}

// get returns a member's value. If the member has another type, it notes that as the line's fault.
func get[T any](p *Parser, as func() (T, error)) T {
	value, err := as()
	if err != nil && p.fault == nil {
		p.fault = fmt.Errorf("a member of the line has the wrong type: %.200s", err.Error())
	}
	return value
}
