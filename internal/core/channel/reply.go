package channel

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/router"
	"github.com/troupe/troupe/internal/message"
)

// The statuses of a reply.
const (
	statusDone = "done" // the line has the outcome
	// statusRefused says that the command has not run and will not.
	statusRefused = "refused"
	// statusUnreadable says that the command has run, and that its outcome cannot be sent.
	statusUnreadable = "unreadable"
	// statusGoodbye, with no id, is the peer's last line. It refuses every forward that has had no reply.
	statusGoodbye = "goodbye"
)

// ErrGoodbye ends a connection whose peer is stopping, and has answered every forward that it accepted.
var ErrGoodbye = errors.New("the peer is stopping")

// Reply is a peer's answer to a forward.
type Reply struct {
	ID      uint64
	Fate    router.Fate
	Outcome message.Outcome
}

// AppendOutcome appends the reply to a forward that has run. If that is too large, a read is refused, so that its sender reads for itself.
func AppendOutcome(to []byte, id uint64, outcome *message.Outcome) []byte {
	line, err := appendOutcome(to, id, outcome)
	switch {
	case err == nil:
		return line
	case outcome.State != nil:
		return AppendRefusal(to, id, err)
	default:
		return appendStatus(to, id, statusUnreadable, err)
	}
}

func appendOutcome(to []byte, id uint64, o *message.Outcome) ([]byte, error) {
	w := strictjson.Writer(to).Uint(`{"id":`, id).Text(`,"status":`, statusDone).Int(`,"version":`, o.Version).Uint(`,"position":`, o.Position)
	if o.Basis != (message.Basis{}) {
		w = w.Uint(`,"head":`, o.Basis.Position).Uint(`,"token":`, o.Basis.Token).Uint(`,"generation":`, o.Basis.Generation)
	}
	if o.Duplicate {
		w = w.Bool(`,"duplicate":`, true)
	}
	if len(o.Reply) > 0 {
		w = w.Bytes(`,"reply":`, o.Reply)
	}
	switch {
	case o.Err != nil:
		encoded, err := strictjson.Marshal(o.Err)
		if err != nil {
			return to, err
		}
		w = w.Bytes(`,"error":`, strictjson.ReplaceNUL(encoded))
	case o.State != nil:
		lifetime, err := strictjson.Marshal(&o.State.Lifetime)
		if err != nil || len(o.State.Value) > message.MaxSize {
			return to, cmp.Or(err, errTooLarge)
		}
		w = w.Bytes(`,"lifetime":`, lifetime).Bytes(`,"state":`, o.State.Value)
	}
	return endLine(w, len(to))
}

// AppendRefusal appends the reply to a forward that has not run, and will not.
func AppendRefusal(to []byte, id uint64, reason error) []byte {
	return appendStatus(to, id, statusRefused, reason)
}

// AppendGoodbye appends a stream's last line.
func AppendGoodbye(to []byte) []byte { return appendStatus(to, 0, statusGoodbye, ErrGoodbye) }

// appendStatus appends a reply with no outcome. Its reason is only for a person who looks at the traffic.
func appendStatus(to []byte, id uint64, status string, reason error) []byte {
	return strictjson.Writer(to).Uint(`{"id":`, id).Text(`,"status":`, status).Text(`,"reason":`, fmt.Sprintf("%.500s", reason)).Raw("}\n")
}

// ReplyReader reads the replies of one connection. The zero value is ready.
type ReplyReader struct {
	Parser
	goodbye, garbled bool
}

// Read appends the replies in some whole lines.
func (r *ReplyReader) Read(to []Reply, lines []byte) []Reply {
	for line := range bytes.Lines(lines) {
		to = append(to, Reply{})
		if reply := &to[len(to)-1]; !r.read(line, reply) {
			to = to[:len(to)-1]
		}
	}
	return to
}

// Cause returns what to tell [Core.Lost] of a stream that has ended with err. After
// a line that was unreadable, a goodbye proves nothing: that line may have been a reply.
func (r *ReplyReader) Cause(err error) error {
	if r.goodbye && !r.garbled {
		return ErrGoodbye
	}
	return err
}

// read reports whether the line answers a forward.
func (r *ReplyReader) read(line []byte, reply *Reply) bool {
	p, o := &r.Parser, &reply.Outcome
	var status, failure, lifetime, state []byte
	err := p.parse(line, func(name []byte, v *fastjson.Value) {
		switch string(name) {
		case "id":
			reply.ID = get(p, v.Uint64)
		case "status":
			status = get(p, v.StringBytes)
		case "version":
			o.Version = get(p, v.Int64)
		case "position":
			o.Position = get(p, v.Uint64)
		case "head":
			o.Basis.Position = get(p, v.Uint64)
		case "token":
			o.Basis.Token = get(p, v.Uint64)
		case "generation":
			o.Basis.Generation = get(p, v.Uint64)
		case "duplicate":
			o.Duplicate = get(p, v.Bool)
		case "reply":
			o.Reply = p.bytes(v)
		case "error":
			failure = p.bytes(v)
		case "lifetime":
			lifetime = p.bytes(v)
		case "state":
			state = p.bytes(v)
		}
	})
	switch {
	case err == nil && string(status) == statusGoodbye:
		r.goodbye = true
		return false
	case err != nil || reply.ID == 0:
		r.garbled = true
		return false
	case string(status) == statusRefused:
		reply.Fate, *o = router.Unsent, message.Outcome{}
	case p.fault != nil || string(status) != statusDone || !readParts(o, failure, lifetime, state):
		reply.Fate, *o = router.Unanswered, message.Outcome{}
	}
	return true
}

// readParts decodes an outcome's error or state, if it has one, and reports whether that is valid.
// An error needs a code and an HTTP error status, since a gateway will answer with it.
func readParts(o *message.Outcome, failure, lifetime, state []byte) bool {
	switch {
	case len(o.Reply) > 0 && strictjson.Validate(o.Reply) != nil:
		return false
	case failure != nil:
		o.Err = new(domain.Error)
		return strictjson.UnmarshalKnown(failure, o.Err) == nil && o.Err.Code != "" && o.Err.Status >= http.StatusBadRequest && o.Err.Status <= 599
	case state != nil:
		o.State = &message.State{Value: state}
		return strictjson.UnmarshalKnown(lifetime, &o.State.Lifetime) == nil && strictjson.Validate(state) == nil
	}
	return true
}
