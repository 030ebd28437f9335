package send

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/cmd/troupe/internal/jsonl"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/admin"
)

// target is the aggregate that a line is for.
type target struct {
	Aggregate string `json:"aggregate"`
	ID        string `json:"id"`
}

// command is a parsed line.
type command struct {
	target
	Name      string         `json:"command"`
	RequestID string         `json:"requestId"`
	Body      jsontext.Value `json:"body"`

	kind   domain.Kind
	digest uint64 // of the body
}

// parse parses a line. Even with an error it returns the target if that is readable, so that the aggregate's later
// lines can be held back.
func parse(l jsonl.Line) (command, error) {
	var c command
	err := l.Decode(&c)
	if err != nil {
		c = command{} // the next call fills in the target, up to the first syntax error
		_ = json.Unmarshal(l.Text, &c.target, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	}
	if fault := c.checkTarget(); fault != nil {
		return command{}, cmp.Or(err, fault)
	}
	if err == nil {
		err = c.check()
	}
	return c, err
}

func (c *command) checkTarget() (err error) {
	if c.Aggregate == "" || c.ID == "" {
		return errors.New(`it needs an "aggregate" and an "id"`)
	}
	if c.kind, err = admin.ParseKind(c.Aggregate); err != nil {
		return fmt.Errorf(`its aggregate %.200q is not of the form "context/name"`, c.Aggregate)
	}
	c.Aggregate = c.kind.Context + "/" + c.kind.Name // normalise the spelling
	if err := domain.CheckID(c.ID); err != nil {
		return fmt.Errorf("its id %w", err)
	}
	return nil
}

func (c *command) check() (err error) {
	if c.Name == "" {
		return errors.New(`it needs a "command"`)
	}
	if err := (&domain.Contract{Kind: c.kind, Name: c.Name}).Check(); err != nil {
		return err
	}
	if c.Body == nil || c.Body.Kind() == 'n' {
		c.Body = jsontext.Value("{}")
	}
	if len(c.Body) > message.MaxBody {
		return fmt.Errorf("its body has %d bytes, and the limit is %d", len(c.Body), message.MaxBody)
	}
	if c.digest, err = strictjson.Digest(c.Body); err != nil {
		return fmt.Errorf("its body: %w", err)
	}
	return nil
}

func (c *command) request(options ...domain.CommandOption) domain.Request {
	return domain.NewCommand[struct{}](c.kind, c.Name, options...).To(c.ID, struct{}{}).WithJSON(c.Body).WithRequestID(c.RequestID)
}

// idProperty returns a member of the body that holds the aggregate's id, or "".
func (c *command) idProperty() string {
	var members map[string]any
	_ = strictjson.Unmarshal(c.Body, &members) // it was checked
	for name, value := range members {
		if value == c.ID {
			return name
		}
	}
	return ""
}
