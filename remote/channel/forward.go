package channel

import (
	"bytes"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
)

// forwardLine is a command as it travels. Its deadline goes as the time that is
// left, so that the nodes' clocks need not agree.
type forwardLine struct {
	Context     string         `json:"context"`
	Aggregate   string         `json:"aggregate"`
	Tenant      string         `json:"tenant"`
	AggregateID string         `json:"aggregateId"`
	Command     string         `json:"command"`
	CommandID   string         `json:"commandId"`
	RequestID   string         `json:"requestId"`
	Digest      int64          `json:"digest"`
	NanosLeft   int64          `json:"nanosLeft"`
	Anonymous   bool           `json:"anonymous"`
	Expected    *int64         `json:"expected"`
	Origin      jsontext.Value `json:"origin"`
	Body        jsontext.Value `json:"body"`
}

// textMembers are those of [texts], in its order.
var textMembers = [...]string{`,"context":`, `,"aggregate":`, `,"tenant":`, `,"aggregateId":`, `,"command":`, `,"commandId":`, `,"requestId":`}

func texts(cmd *partition.Command) [len(textMembers)]*string {
	return [...]*string{&cmd.Ref.Kind.Context, &cmd.Ref.Kind.Name, &cmd.Ref.Tenant, &cmd.Ref.ID, &cmd.Name, &cmd.ID, &cmd.RequestID}
}

func encodeForward(buffer []byte, id uint64, cmd *partition.Command, timeLeft time.Duration) ([]byte, error) {
	w := startLine(buffer, id)
	for i, text := range texts(cmd) {
		w.text(textMembers[i], *text)
	}
	w.number(`,"digest":`, int64(cmd.Digest))
	w.number(`,"nanosLeft":`, int64(timeLeft))
	w.flag(`,"anonymous":`, cmd.Anonymous)
	if cmd.Expected != nil {
		w.number(`,"expected":`, *cmd.Expected)
	}
	if cmd.Origin != nil {
		origin, err := json.Marshal(cmd.Origin)
		if err != nil {
			return w.line, err
		}
		w.line = append(append(w.line, `,"origin":`...), origin...)
	}
	return w.end(cmd.Body)
}

// decodeForward copies a command out of a line. The id is 0 if there is none to answer to.
func (p *lineParser) decodeForward(line []byte, now time.Time) (id uint64, cmd *partition.Command, err error) {
	var l forwardLine
	cmd = new(partition.Command)
	id, ok := p.decodeOwnLayout(line, cmd, &l)
	if !ok {
		general := new(forwardLine) // so that l stays on the stack
		if id, err = decodeAnyLayout(line, general); err != nil {
			return id, nil, err
		}
		l = *general
		cmd.Ref = domain.Ref{Kind: domain.Kind{Context: l.Context, Name: l.Aggregate}, Tenant: l.Tenant, ID: l.AggregateID}
		cmd.Name, cmd.ID, cmd.RequestID = l.Command, l.CommandID, l.RequestID
	}
	cmd.Digest, cmd.Anonymous, cmd.Expected, cmd.Body = uint64(l.Digest), l.Anonymous, l.Expected, bytes.Clone(l.Body)
	cmd.Deadline = now.Add(min(time.Duration(l.NanosLeft), partition.MaxWait))
	switch {
	case id == 0:
		err = errors.New("the forward has no id")
	case l.Origin != nil:
		err = json.Unmarshal(l.Origin, &cmd.Origin)
	}
	return id, cmd, err
}

// decodeOwnLayout puts the texts straight into cmd, with one allocation for all.
func (p *lineParser) decodeOwnLayout(line []byte, cmd *partition.Command, l *forwardLine) (id uint64, ok bool) {
	c := strictjson.NewCursor(line)
	c.Expect(`{"id":`)
	id = c.Uint()
	var ends [len(textMembers)]int
	joined := make([]byte, 0, 256)
	for i, member := range textMembers {
		c.Expect(member)
		joined = append(joined, c.Text()...)
		ends[i] = len(joined)
	}
	all, start := string(joined), 0
	for i, text := range texts(cmd) {
		*text, start = all[start:ends[i]], ends[i]
	}
	c.Expect(`,"digest":`)
	l.Digest = c.Int()
	c.Expect(`,"nanosLeft":`)
	l.NanosLeft = c.Int()
	l.Anonymous = c.Accept(`,"anonymous":true`)
	if c.Accept(`,"expected":`) {
		l.Expected = new(c.Int())
	}
	if c.Accept(`,"origin":`) {
		l.Origin = c.Value(&p.values)
	}
	if c.Accept(`,"body":`) {
		l.Body = c.Value(&p.values)
	}
	c.Expect("}")
	return id, c.Done()
}
