package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// A batch is many commands in one request. Each line of its body stands for the request that would have carried
// one command, and each line of its answer for the response to one. So a batch knows nothing of what a command means.
//
//	{"path":"/bank/account/a/pay","headers":{"Wow-Request-Id":"r-1"},"body":{"amount":5}}
//	{"line":1,"status":429,"retryAfter":1,"body":{"code":"wow.command.busy"}}

const (
	// PathBatch is where batches are posted.
	PathBatch = "/wow/batch"
	// TypeLines is the media type of a batch, and of its answer.
	TypeLines = "application/jsonl"
	// HeaderBatch has the value [BatchFormat]. It asks on a command's request whether the port takes batches, and
	// says on the response that it does. It does not start with "Wow-", since a port refuses such a header if it does not know it.
	HeaderBatch = "Troupe-Batch"
	// BatchFormat is the version of the lines.
	BatchFormat = "1"

	// MaxBatchLines is how many commands a batch may have.
	MaxBatchLines = 256
	// MaxBatchSize is how many bytes it may have.
	MaxBatchSize = message.MaxBody
)

// lineHeaders are those that describe one command. A line can set no other, so it cannot
// pass for a proxy or a browser, nor have other credentials than its batch.
var lineHeaders = []string{
	HeaderRequestID, HeaderWaitTimeout, HeaderCall, HeaderWait, HeaderScope, HeaderIdempotencyKey,
	"If-Match", "If-None-Match", "Traceparent", "Tracestate", "Baggage",
}

// IsLineHeader reports whether a line of a batch can set a header. The name is in its canonical form.
func IsLineHeader(name string) bool { return slices.Contains(lineHeaders, name) }

// Line is one command of a batch.
type Line struct {
	// Path is escaped, as in a request.
	Path    string
	Headers []Field
	// Body is JSON, or empty.
	Body []byte
}

// Field is a header with its one value, which is in an array so that an [http.Header] can point at it.
type Field struct {
	Name  string
	Value [1]string
}

// AppendLine appends a request as a line, with those of its headers that a line can set. It reports
// false if the request would not come out as it went in, and so must be sent by itself.
func AppendLine(to []byte, path string, header http.Header, body []byte) ([]byte, bool) {
	w, separator := strictjson.Writer(to).Text(`{"path":`, path).Raw(`,"headers":{`), `"`
	for name, values := range header {
		if !IsLineHeader(name) {
			continue
		}
		if len(values) != 1 || !isLineText(values[0]) {
			return to, false
		}
		w, separator = w.Raw(separator).Raw(name).Text(`":`, values[0]), `,"`
	}
	if !isLinePath(path) || bytes.IndexByte(body, '\n') >= 0 || !jsontext.Value(body).IsValid(allowDuplicateNames) {
		return to, false
	}
	return w.Value(`},"body":`, body).Raw("}\n"), true
}

func isLineText(text string) bool {
	return httpguts.ValidHeaderFieldValue(text) && utf8.ValidString(text) && textproto.TrimString(text) == text
}

func isLinePath(path string) bool { return strings.HasPrefix(path, "/") && isLineText(path) }

// ReadBatch reads all lines of a batch, or says what is wrong with the first bad one. The bodies are parts of data.
func ReadBatch(data []byte) ([]Line, error) {
	if len(data) > MaxBatchSize {
		return nil, fmt.Errorf("it is larger than %d bytes", MaxBatchSize)
	}
	data = bytes.TrimSuffix(data, newline)
	count := bytes.Count(data, newline) + 1
	if count > MaxBatchLines {
		return nil, fmt.Errorf("it has %d lines, and the limit is %d", count, MaxBatchLines)
	}
	r := lineReader{fields: make([]Field, 0, 3*count)}
	lines := make([]Line, 0, count)
	for text := range bytes.SplitSeq(data, newline) {
		line, err := r.read(text)
		if err != nil {
			return nil, fmt.Errorf("line %d: %.300s", len(lines)+1, err.Error())
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// lineReader reads by tokens, since decoding into a struct costs more than the command does.
type lineReader struct {
	source  bytes.Buffer
	decoder jsontext.Decoder
	fields  []Field // of all lines
}

// A line checks its own names for repeats, and a body's are the command's concern.
var allowDuplicateNames = jsontext.AllowDuplicateNames(true)

func (r *lineReader) read(text []byte) (l Line, _ error) {
	r.source = *bytes.NewBuffer(text)
	r.decoder.Reset(&r.source, allowDuplicateNames)
	err := r.members(func(name []byte) (err error) {
		switch {
		case string(name) == "path" && l.Path == "":
			var path []byte
			path, err = r.text()
			if l.Path = string(path); err == nil && !isLinePath(l.Path) {
				return errors.New("its path must start with a slash, and have no control character")
			}
		case string(name) == "headers" && l.Headers == nil:
			l.Headers, err = r.headers()
		case string(name) == "body" && l.Body == nil:
			var body jsontext.Value
			if body, err = r.decoder.ReadValue(); err == nil {
				end := int(r.decoder.InputOffset())
				l.Body = text[end-len(body) : end : end]
			}
		default:
			return fmt.Errorf("the member %.100q is unknown or repeated", name)
		}
		return err
	})
	switch {
	case errors.Is(err, io.EOF):
		return l, errors.New("it is blank")
	case err != nil:
		return l, err
	case len(bytes.Trim(text[r.decoder.InputOffset():], " \t\r")) > 0:
		return l, errors.New("there is text after its object")
	case l.Path == "":
		return l, errors.New(`it has no "path"`)
	}
	return l, nil
}

func (r *lineReader) headers() ([]Field, error) {
	first := len(r.fields)
	err := r.members(func(name []byte) error {
		i := slices.IndexFunc(lineHeaders, func(known string) bool { return len(known) == len(name) && strings.EqualFold(known, string(name)) })
		if i < 0 || slices.ContainsFunc(r.fields[first:], func(f Field) bool { return f.Name == lineHeaders[i] }) {
			return fmt.Errorf("the header %.100q is repeated, or is not one that a line can set", name)
		}
		text, err := r.text()
		value := string(text)
		if err == nil && !isLineText(value) {
			return fmt.Errorf("%s is padded, or has a control character", lineHeaders[i])
		}
		r.fields = append(r.fields, Field{lineHeaders[i], [1]string{value}})
		return err
	})
	return slices.Clip(r.fields[first:]), err
}

// members reads an object. For each of its names, read must read the value.
func (r *lineReader) members(read func(name []byte) error) error {
	start, err := r.decoder.ReadToken()
	if err == nil && start.Kind() != '{' {
		return errors.New("an object was expected")
	}
	for err == nil && r.decoder.PeekKind() != '}' {
		var name []byte
		if name, err = r.text(); err == nil {
			err = read(name)
		}
	}
	if err == nil {
		_, err = r.decoder.ReadToken()
	}
	return err
}

// text reads a string, which is valid until the next read.
func (r *lineReader) text() ([]byte, error) {
	switch value, err := r.decoder.ReadValue(); {
	case err != nil:
		return nil, err
	case value.Kind() != '"':
		return nil, errors.New("a string was expected")
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1], nil
	default:
		return jsontext.AppendUnquote(nil, value)
	}
}

// LineAnswer is the response to one line of a batch.
type LineAnswer struct {
	// Line counts from 1.
	Line, Status int
	// Header has at most Retry-After, once it has been sent.
	Header http.Header
	Body   []byte
}

// AppendLineAnswer appends the line of an answer, whose body is JSON.
func AppendLineAnswer(to []byte, a LineAnswer) []byte {
	w := strictjson.Writer(to).Int(`{"line":`, int64(a.Line)).Int(`,"status":`, int64(a.Status))
	if values := a.Header["Retry-After"]; values != nil {
		seconds, _ := strconv.ParseInt(values[0], 10, 64) // the gateway writes no date
		w = w.Int(`,"retryAfter":`, seconds)
	}
	body := bytes.TrimSuffix(a.Body, newline)
	if bytes.IndexByte(body, '\n') >= 0 { // in JSON that is always white space
		body = bytes.ReplaceAll(body, newline, nil)
	}
	return w.Value(`,"body":`, body).Raw("}\n")
}

// ReadLineAnswer reads a line whose members are in the order of [AppendLineAnswer].
// The body is a part of the line. It is not checked, since [ReadAnswer] does that.
func ReadLineAnswer(line []byte) (a LineAnswer, _ error) {
	c := strictjson.NewCursor(line)
	c.Expect(`{"line":`)
	number := c.Uint()
	c.Expect(`,"status":`)
	status := c.Uint()
	if c.Accept(`,"retryAfter":`) {
		a.Header = http.Header{"Retry-After": {strconv.FormatUint(c.Uint(), 10)}}
	}
	c.Expect(`,"body":`)
	body, closed := bytes.CutSuffix(c.Rest(), []byte("}\n"))
	if !c.Done() || !closed || number < 1 || number > MaxBatchLines || status < http.StatusOK || status > 599 {
		return LineAnswer{}, fmt.Errorf("the line %.100q is no answer to a line of a batch", line)
	}
	a.Line, a.Status, a.Body = int(number), int(status), body
	return a, nil
}

// ScanWholeLines is a [bufio.SplitFunc] that yields all the lines that a read has completed. It drops a last line that was cut off.
func ScanWholeLines(data []byte, _ bool) (advance int, lines []byte, _ error) {
	if end := bytes.LastIndexByte(data, '\n') + 1; end > 0 {
		return end, data[:end], nil
	}
	return 0, nil, nil
}
