package channel

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
)

// The statuses of a reply.
const (
	statusDone  = "done"  // a success; for a read, the body is a stateBody
	statusError = "error" // the body is a domain.Error
	// statusRefused says that the command did not run and will not.
	statusRefused = "refused"
	// statusClosed, with no id, is the server's last line. It refuses every
	// forward that has had no reply.
	statusClosed = "closed"
	// statusUnreadable says that the command ran, and its outcome cannot be sent.
	statusUnreadable = "unreadable"
)

type stateBody struct {
	Lifetime domain.Lifetime `json:"lifetime"`
	Value    jsontext.Value  `json:"value"`
}

func encodeOutcome(buffer []byte, id uint64, outcome partition.Outcome) (line []byte, err error) {
	status := statusDone
	var body []byte
	if outcome.Err != nil {
		body, err = strictjson.Marshal(outcome.Err)
		status, body = statusError, strictjson.ReplaceNUL(body)
	} else if outcome.State != nil {
		body, err = strictjson.Marshal(&stateBody{outcome.State.Lifetime, outcome.State.Value})
	}
	if err != nil {
		return buffer, err
	}
	w := startLine(buffer, id).Text(`,"status":`, status).Int(`,"version":`, outcome.Version).Uint(`,"position":`, outcome.Position)
	if basis := outcome.Basis; basis != (partition.Basis{}) {
		w = w.Uint(`,"basis":[`, basis.Head.Position).Uint(`,`, basis.Head.Token).Uint(`,`, basis.Epoch).Raw(`]`)
	}
	if outcome.Duplicate {
		w = w.Raw(`,"duplicate":true`)
	}
	return endLine(w, body)
}

func encodeRefusal(buffer []byte, id uint64, status string, reason error) []byte {
	w := startLine(buffer, id).Text(`,"status":`, status).Text(`,"reason":`, fmt.Sprintf("%.500s", reason))
	line, _ := endLine(strictjson.ReplaceNUL(w), nil) // it is short
	return line
}

// reply is how a forward ended.
type reply struct {
	id      uint64
	outcome partition.Outcome
	err     error
}

var errPeerClosed = fmt.Errorf("%w: the peer has closed", partition.ErrUnsent)

// replyLine is a reply as it travels.
type replyLine struct {
	ID        uint64         `json:"id"`
	Status    string         `json:"status"`
	Reason    string         `json:"reason"`
	Version   int64          `json:"version"`
	Position  uint64         `json:"position"`
	Basis     [3]uint64      `json:"basis"` // the head's position and token, and the epoch
	Duplicate bool           `json:"duplicate"`
	Body      jsontext.Value `json:"body"`
}

// decodeReply copies a reply out of a line. Its id is 0 if it answers no forward.
func decodeReply(line []byte) reply {
	if r, ok := decodeSuccess(line); ok {
		return r
	}
	return decodeAnyReply(line)
}

func decodeAnyReply(line []byte) reply {
	var l replyLine
	err := strictjson.UnmarshalMessage(line, &l)
	if err != nil && l.Status == statusDone && l.Body != nil {
		// A state is whatever the service's own code made, so the limits of a body do not hold for it.
		err = strictjson.UnmarshalKnown(line, &l)
	}
	if err != nil {
		return reply{id: idOfBadLine(line), err: badLine(err)}
	}
	outcome, err := l.outcome()
	if err != nil {
		return reply{id: l.ID, err: err}
	}
	return reply{id: l.ID, outcome: outcome}
}

// decodeSuccess takes the usual reply to a command.
func decodeSuccess(line []byte) (r reply, ok bool) {
	c := strictjson.NewCursor(line)
	c.Expect(`{"id":`)
	r.id = c.Uint()
	c.Expect(`,"status":"` + statusDone + `","version":`)
	r.outcome.Version = c.Int()
	c.Expect(`,"position":`)
	r.outcome.Position = c.Uint()
	if basis := &r.outcome.Basis; c.Accept(`,"basis":[`) {
		basis.Head.Position = c.Uint()
		c.Expect(",")
		basis.Head.Token = c.Uint()
		c.Expect(",")
		basis.Epoch = c.Uint()
		c.Expect("]")
	}
	r.outcome.Duplicate = c.Accept(`,"duplicate":true`)
	c.Expect("}")
	return r, c.Done()
}

func (l *replyLine) outcome() (outcome partition.Outcome, err error) {
	outcome = partition.Outcome{Version: l.Version, Position: l.Position, Duplicate: l.Duplicate}
	outcome.Basis.Head.Position, outcome.Basis.Head.Token, outcome.Basis.Epoch = l.Basis[0], l.Basis[1], l.Basis[2]
	switch l.Status {
	case statusDone:
		if l.Body != nil {
			outcome.State, err = decodeState(l.Body)
		}
	case statusError:
		outcome.Err, err = decodeError(l.Body)
	case statusRefused:
		err = fmt.Errorf("%w: the peer refused it: %s", partition.ErrUnsent, l.Reason)
	case statusClosed:
		err = errPeerClosed
	default:
		err = errors.New("the reply has neither an outcome nor a refusal")
	}
	return outcome, err
}

func decodeState(body []byte) (*partition.State, error) {
	var state stateBody
	if err := strictjson.UnmarshalKnown(body, &state); err != nil {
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
