package channel

import (
	"bytes"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/partition"
)

// forwardLine is a command as it travels. Its deadline goes as the time that is
// left, so that the nodes' clocks need not agree.
type forwardLine struct {
	ID          uint64         `json:"id"`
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
	Due         int64          `json:"due"`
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
		if !utf8.ValidString(*text) {
			return w, errors.New("a name or an id is not valid UTF-8")
		}
		w = w.Text(textMembers[i], *text)
	}
	w = w.Int(`,"digest":`, int64(cmd.Digest)).Int(`,"nanosLeft":`, int64(timeLeft))
	if cmd.Anonymous {
		w = w.Raw(`,"anonymous":true`)
	}
	if cmd.Expected != nil {
		w = w.Int(`,"expected":`, *cmd.Expected)
	}
	if cmd.Due != 0 {
		w = w.Int(`,"due":`, cmd.Due)
	}
	if cmd.Origin != nil {
		origin, err := strictjson.Marshal(cmd.Origin)
		if err != nil {
			return w, err
		}
		w = w.Value(`,"origin":`, origin)
	}
	return endLine(w, cmd.Body)
}

// lineParser decodes the forwards of one stream.
type lineParser struct{ values strictjson.ValueDecoder }

// decodeForward copies a command out of a line. The id is 0 if there is none to answer to.
func (p *lineParser) decodeForward(line []byte, now time.Time) (id uint64, cmd *partition.Command, err error) {
	cmd = new(partition.Command)
	l, ok := p.decodeOwnLayout(line, cmd)
	if !ok {
		if l, err = decodeAnyLayout(line, cmd); err != nil {
			return idOfBadLine(line), nil, badLine(err)
		}
	}
	if err := l.complete(cmd, now); err != nil {
		return l.ID, nil, badLine(err)
	}
	return l.ID, cmd, nil
}

// complete gives a command all but its texts.
func (l *forwardLine) complete(cmd *partition.Command, now time.Time) error {
	if l.ID == 0 {
		return errors.New("it has no id")
	}
	cmd.Digest, cmd.Anonymous, cmd.Expected, cmd.Due, cmd.Body = uint64(l.Digest), l.Anonymous, l.Expected, l.Due, bytes.Clone(l.Body)
	cmd.Deadline = now.Add(min(time.Duration(l.NanosLeft), partition.MaxWait))
	if l.Origin != nil {
		if err := strictjson.UnmarshalMessage(l.Origin, &cmd.Origin); err != nil {
			return fmt.Errorf("origin: %w", err)
		}
	}
	if l.Body != nil {
		if err := strictjson.CheckBody(l.Body); err != nil {
			return fmt.Errorf("body: %w", err)
		}
	}
	return nil
}

// decodeAnyLayout is the slow way to do what [lineParser.decodeOwnLayout] does.
func decodeAnyLayout(line []byte, cmd *partition.Command) (l forwardLine, err error) {
	err = strictjson.UnmarshalMessage(line, &l)
	cmd.Ref = domain.Ref{Kind: domain.Kind{Context: l.Context, Name: l.Aggregate}, Tenant: l.Tenant, ID: l.AggregateID}
	cmd.Name, cmd.ID, cmd.RequestID = l.Command, l.CommandID, l.RequestID
	return l, err
}

// decodeOwnLayout puts the texts straight into cmd, with one allocation for all, and returns the rest.
func (p *lineParser) decodeOwnLayout(line []byte, cmd *partition.Command) (l forwardLine, ok bool) {
	c := strictjson.NewCursor(line)
	c.Expect(`{"id":`)
	l.ID = c.Uint()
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
	if c.Accept(`,"due":`) {
		l.Due = c.Int()
	}
	if c.Accept(`,"origin":`) {
		l.Origin = c.Value(&p.values)
	}
	if c.Accept(`,"body":`) {
		l.Body = c.Value(&p.values)
	}
	c.Expect("}")
	return l, c.Done()
}
