package channel

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// EncodeForward appends the line of a checked command, except for its first member. The channel adds that
// when it writes the line, since it says how much time is left.
func EncodeForward(to []byte, id uint64, cmd *message.Command) ([]byte, error) {
	ref := &cmd.Ref
	w := strictjson.Writer(to).Uint(`,"id":`, id).Text(`,"kind":`, ref.Kind.String()).Text(`,"aggregate":`, ref.ID).Text(`,"command":`, cmd.Name).
		Text(`,"commandId":`, cmd.ID).Text(`,"requestId":`, cmd.RequestID)
	if ref.Tenant != domain.DefaultTenant {
		w = w.Text(`,"tenant":`, ref.Tenant)
	}
	if cmd.Anonymous {
		w = w.Bool(`,"anonymous":`, true)
	}
	if cmd.Expected != nil {
		w = w.Int(`,"expected":`, *cmd.Expected)
	}
	if cmd.Due != 0 {
		w = w.Int(`,"due":`, cmd.Due)
	}
	if cmd.Recurrence != nil {
		recurrence, err := strictjson.Marshal(cmd.Recurrence)
		if err != nil {
			return to, err
		}
		w = w.Bytes(`,"recurrence":`, recurrence)
	}
	if cmd.Origin != nil {
		origin, err := strictjson.Marshal(cmd.Origin)
		if err != nil {
			return to, err
		}
		w = w.Bytes(`,"origin":`, origin)
	}
	if len(w)-len(to)+len(cmd.Body) > message.MaxSize {
		return to, errTooLarge
	}
	return endLine(w.Bytes(`,"body":`, cmd.Body), len(to))
}

// appendForward completes a line. The deadline travels as the time that is left, so that the nodes' clocks need not agree.
func appendForward(to, line []byte, left time.Duration) []byte {
	return append(strictjson.Writer(to).Int(`{"nanosLeft":`, int64(left)), line...)
}

// Forward reads a line into an empty command. After an error, the id is 0 if there is none to answer to.
// It checks a body's limits but not its syntax, which the owner does when it decodes the body.
func (p *Parser) Forward(line []byte, now time.Time, cmd *message.Command) (id uint64, _ error) {
	var kind, aggregate, command, commandID, requestID, origin, recurrence []byte
	var left int64
	cmd.Ref.Tenant = domain.DefaultTenant
	if err := p.parse(line, func(name []byte, v *fastjson.Value) {
		switch string(name) {
		case "nanosLeft":
			left = get(p, v.Int64)
		case "id":
			id = get(p, v.Uint64)
		case "kind":
			kind = get(p, v.StringBytes)
		case "tenant":
			cmd.Ref.Tenant = string(get(p, v.StringBytes))
		case "aggregate":
			aggregate = get(p, v.StringBytes)
		case "command":
			command = get(p, v.StringBytes)
		case "commandId":
			commandID = get(p, v.StringBytes)
		case "requestId":
			requestID = get(p, v.StringBytes)
		case "anonymous":
			cmd.Anonymous = get(p, v.Bool)
		case "expected":
			cmd.Expected = new(get(p, v.Int64))
		case "due":
			cmd.Due = get(p, v.Int64)
		case "recurrence":
			recurrence = p.bytes(v)
		case "origin":
			origin = p.bytes(v)
		case "body":
			cmd.Body = p.bytes(v)
		}
	}); err != nil {
		return 0, err
	}
	copyTexts([]*string{&cmd.Ref.Kind.Name, &cmd.Ref.ID, &cmd.Name, &cmd.ID, &cmd.RequestID}, kind, aggregate, command, commandID, requestID)
	cmd.Ref.Kind.Context, cmd.Ref.Kind.Name, _ = strings.Cut(cmd.Ref.Kind.Name, ".")
	cmd.Deadline = now.Add(min(time.Duration(left), message.MaxWait))
	if id == 0 {
		return 0, errors.New("the line has no id")
	}
	if p.fault == nil && !cmd.IsRead() {
		p.fault = strictjson.CheckBody(cmd.Body)
	}
	if p.fault == nil && recurrence != nil {
		cmd.Recurrence = new(message.Recurrence)
		p.fault = strictjson.UnmarshalMessage(recurrence, cmd.Recurrence)
	}
	if p.fault == nil && origin != nil {
		var decoded *domain.Origin
		if err := strictjson.UnmarshalMessage(origin, &decoded); err != nil {
			return id, fmt.Errorf("origin: %w", err)
		}
		cmd.Origin = decoded
	}
	return id, p.fault
}

// copyTexts makes strings of some texts, with one allocation for all.
func copyTexts(to []*string, texts ...[]byte) {
	joined := make([]byte, 0, 256)
	for _, text := range texts {
		joined = append(joined, text...)
	}
	rest := string(joined)
	for i, text := range texts {
		*to[i], rest = rest[:len(text)], rest[len(text):]
	}
}
