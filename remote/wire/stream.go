package wire

import (
	"bufio"
	"bytes"
	"io"
	"iter"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
)

const (
	// HeaderLastEventID is how a client resumes a stream of server-sent events.
	HeaderLastEventID = "Last-Event-Id"
	// EventProblem names the server-sent event that ends a stream with a problem.
	EventProblem = "problem"
)

// AppendEvent appends a server-sent event. Id and name are left out if empty, and have no line break.
// Data is JSON, where a line break can only be white space, so it is sent on one line.
func AppendEvent[ID string | []byte](to []byte, id ID, name string, data []byte) []byte {
	if len(id) > 0 {
		to = append(append(append(to, "id: "...), id...), '\n')
	}
	if name != "" {
		to = append(append(append(to, "event: "...), name...), '\n')
	}
	to = append(append(to, "data: "...), data...)
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 {
		for i := len(to) - len(data); i < len(to); i++ {
			if to[i] == '\n' || to[i] == '\r' {
				to[i] = ' '
			}
		}
	}
	return append(to, "\n\n"...)
}

// EncodeProblem returns the JSON of the problem that [WriteError] answers with.
func EncodeProblem(err *domain.Error) []byte { return strictjson.ReplaceNUL(marshal(toProblem(err))) }

// DecodeProblem reads what [EncodeProblem] wrote. A problem that lacks an error status gets 500.
func DecodeProblem(data []byte) *domain.Error {
	var p problem
	if err := strictjson.UnmarshalMessage(data, &p); err != nil {
		return BadGateway("the stream's problem is unreadable: %v", err)
	}
	return ReadProblem(statusOr(p.Status, false), nil, data).Err
}

// Event is a server-sent event. ID is the stream's last one, as a client would resume with it.
type Event struct {
	ID, Name string
	Data     []byte
}

// maxEventLine is above anything that a node sends as one event.
const maxEventLine = 64 << 20

// ReadEvents yields the events of a stream until it ends, and drops one that was cut short. An error
// is the last thing that it yields. Data is valid until the next event.
func ReadEvents(from io.Reader) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		lines := bufio.NewScanner(from)
		lines.Buffer(make([]byte, 32<<10), maxEventLine)
		var event Event
		for lines.Scan() {
			field, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
			switch value = bytes.TrimPrefix(value, []byte(" ")); {
			case len(lines.Bytes()) == 0:
				complete := event
				event.Name, event.Data = "", event.Data[:0]
				complete.Data = bytes.TrimSuffix(complete.Data, []byte("\n"))
				if len(complete.Data) > 0 && !yield(complete, nil) {
					return
				}
			case string(field) == "id":
				event.ID = string(value)
			case string(field) == "event":
				event.Name = string(value)
			case string(field) == "data":
				event.Data = append(append(event.Data, value...), '\n')
			}
		}
		if err := lines.Err(); err != nil {
			yield(Event{}, err)
		}
	}
}
