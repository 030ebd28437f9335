package channel

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
)

// encodeForward writes a command. Its deadline travels as the time that is
// left, so that the nodes' clocks need not agree.
func encodeForward(buffer []byte, id uint64, cmd *partition.Command, timeLeft time.Duration) ([]byte, error) {
	w := startLine(buffer, id)
	w.text("context", cmd.Ref.Kind.Context)
	w.text("aggregate", cmd.Ref.Kind.Name)
	w.text("tenant", cmd.Ref.Tenant)
	w.text("aggregateId", cmd.Ref.ID)
	w.text("command", cmd.Name)
	w.text("commandId", cmd.ID)
	w.text("requestId", cmd.RequestID)
	w.flag("anonymous", cmd.Anonymous)
	w.number("digest", int64(cmd.Digest))
	w.number("nanosLeft", int64(timeLeft))
	if cmd.Expected != nil {
		w.number("expected", *cmd.Expected)
	}
	if cmd.Origin != nil {
		origin, err := json.Marshal(cmd.Origin)
		if err != nil {
			return w.line, err
		}
		w.text("origin", string(origin)) // as text, to keep the envelope flat
	}
	return w.end(cmd.Body)
}

// members reads an envelope's members, and keeps the first fault.
type members struct{ err error }

func (m *members) note(err error) {
	if err != nil && m.err == nil {
		m.err = err
	}
}

func (m *members) bytes(value *fastjson.Value) []byte {
	text, err := value.StringBytes()
	m.note(err)
	return text
}

func (m *members) text(value *fastjson.Value) string { return string(m.bytes(value)) }

func (m *members) number(value *fastjson.Value) int64 {
	number, err := value.Int64()
	m.note(err)
	return number
}

func (m *members) flag(value *fastjson.Value) bool {
	set, err := value.Bool()
	m.note(err)
	return set
}

// decodeForward copies a command out of a line. The id is 0 if there is none to answer to.
func (p *lineParser) decodeForward(line []byte, now time.Time) (id uint64, cmd *partition.Command, err error) {
	envelope, body, err := p.parse(line)
	if err != nil {
		return 0, nil, err
	}
	cmd = &partition.Command{Body: bytes.Clone(body)}
	var m members
	envelope.Visit(func(name []byte, value *fastjson.Value) {
		switch string(name) {
		case "id":
			id = uint64(m.number(value))
		case "context":
			cmd.Ref.Kind.Context = m.text(value)
		case "aggregate":
			cmd.Ref.Kind.Name = m.text(value)
		case "tenant":
			cmd.Ref.Tenant = m.text(value)
		case "aggregateId":
			cmd.Ref.ID = m.text(value)
		case "command":
			cmd.Name = m.text(value)
		case "commandId":
			cmd.ID = m.text(value)
		case "requestId":
			cmd.RequestID = m.text(value)
		case "anonymous":
			cmd.Anonymous = m.flag(value)
		case "digest":
			cmd.Digest = uint64(m.number(value))
		case "nanosLeft":
			cmd.Deadline = now.Add(min(time.Duration(m.number(value)), partition.MaxWait))
		case "expected":
			cmd.Expected = new(m.number(value))
		case "origin":
			m.note(json.Unmarshal(m.bytes(value), &cmd.Origin))
		}
	})
	if id == 0 {
		m.note(errors.New("the forward has no id"))
	}
	return id, cmd, m.err
}

// The statuses of a reply.
const (
	statusDone  = "done"  // a success; for a read, the body is a stateBody
	statusError = "error" // the body is a domain.Error
	// statusRefused says that the command did not run and will not.
	statusRefused = "refused"
	// statusClosed, with no id, is the server's last line. It refuses every
	// forward that has had no reply.
	statusClosed = "closed"
)

type stateBody struct {
	Lifetime domain.Lifetime `json:"lifetime"`
	Value    jsontext.Value  `json:"value"`
}

func encodeOutcome(buffer []byte, id uint64, outcome partition.Outcome) ([]byte, error) {
	w := startLine(buffer, id)
	status := statusDone
	var body []byte
	if outcome.Err != nil {
		status = statusError
		body, w.err = strictjson.Marshal(outcome.Err)
	} else if outcome.State != nil {
		body, w.err = json.Marshal(stateBody{outcome.State.Lifetime, outcome.State.Value})
	}
	w.text("status", status)
	w.number("version", outcome.Version)
	w.number("position", int64(outcome.Position))
	w.flag("duplicate", outcome.Duplicate)
	return w.end(body)
}

func encodeRefusal(buffer []byte, id uint64, status string, reason error) []byte {
	w := startLine(buffer, id)
	w.text("status", status)
	w.text("reason", fmt.Sprintf("%.500s", reason))
	line, _ := w.end(nil) // a reason that is not UTF-8 is written with replacements
	return line
}

// reply is how a forward ended.
type reply struct {
	id      uint64
	outcome partition.Outcome
	err     error
}

var errPeerClosed = fmt.Errorf("%w: the peer has closed", partition.ErrUnsent)

// decodeReply copies a reply out of a line. Its id is 0 if it answers no forward.
func (p *lineParser) decodeReply(line []byte) (r reply) {
	envelope, body, err := p.parse(line)
	if err != nil {
		return reply{err: err}
	}
	var m members
	var status, reason []byte
	envelope.Visit(func(name []byte, value *fastjson.Value) {
		switch string(name) {
		case "id":
			r.id = uint64(m.number(value))
		case "status":
			status = m.bytes(value)
		case "reason":
			reason = m.bytes(value)
		case "version":
			r.outcome.Version = m.number(value)
		case "position":
			r.outcome.Position = uint64(m.number(value))
		case "duplicate":
			r.outcome.Duplicate = m.flag(value)
		}
	})
	switch string(status) {
	case statusDone:
		if body != nil {
			r.outcome.State, err = decodeState(body)
			m.note(err)
		}
	case statusError:
		r.outcome.Err, err = decodeError(body)
		m.note(err)
	case statusRefused:
		m.note(fmt.Errorf("%w: the peer refused it: %s", partition.ErrUnsent, reason))
	case statusClosed:
		m.note(errPeerClosed)
	default:
		m.note(errors.New("the reply has neither an outcome nor a refusal"))
	}
	if m.err != nil {
		return reply{id: r.id, err: m.err}
	}
	return r
}

func decodeState(body []byte) (*partition.State, error) {
	var state stateBody
	if err := json.Unmarshal(body, &state); err != nil {
		return nil, err
	}
	if state.Value == nil {
		return nil, errors.New("the reply's state has no value")
	}
	return &partition.State{Value: state.Value, Lifetime: state.Lifetime}, nil
}

// decodeError takes only an error that a gateway could answer with.
func decodeError(body []byte) (*domain.Error, error) {
	var e domain.Error
	if err := strictjson.UnmarshalKnown(body, &e); err != nil {
		return nil, err
	}
	if e.Code == "" || e.Status < http.StatusBadRequest || e.Status > 599 {
		return nil, errors.New("the reply's error lacks a code or an error status")
	}
	return &e, nil
}
