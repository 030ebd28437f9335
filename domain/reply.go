package domain

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// ErrNoReply is the error of [Reply.In] for a result that has no reply.
var ErrNoReply = errors.New("the result has no reply")

// Reply is a declared reply of type R: a value that a command gives back to its sender.
// It is stored with the outcome, so a repeat gets the same. It is no event.
type Reply[R any] struct{}

// NewReply declares a reply. Each command that gives it names it with [Replies].
func NewReply[R any]() Reply[R] { return Reply[R]{} }

// Replies lets a command give the reply.
func Replies[R any](Reply[R]) CommandOption {
	return func(c *Contract) { c.Reply = reflect.TypeFor[R]() }
}

// Of returns the reply, for a decide function to return alone or with its events.
// A command gives at most one, of at most 32 KiB as JSON.
func (Reply[R]) Of(value R) Events { return Events{{Kind: model.ReplyKind, Value: &value}} }

// In returns the reply in a result, or [ErrNoReply]. Members that R lacks are
// skipped, since another build may have given the reply.
func (Reply[R]) In(result Result) (R, error) {
	var value R
	if len(result.Reply) == 0 {
		return value, ErrNoReply
	}
	if err := strictjson.UnmarshalKnown(result.Reply, &value); err != nil {
		return *new(R), fmt.Errorf("the reply is no %s: %w", reflect.TypeFor[R](), err)
	}
	return value, nil
}

func (c *Contract) checkReply() error {
	if c.Reply == nil {
		return nil
	}
	if err := errors.Join(strictjson.CheckType(c.Reply), strictjson.CheckMarks(c.Reply)); err != nil {
		return fmt.Errorf("its reply: %w", err)
	}
	return nil
}
