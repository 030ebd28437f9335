package aggregate

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
)

// takeReply gives the decision the reply among what a decide function returned, and returns the rest.
func (d *Decision) takeReply(events domain.Events) (domain.Events, error) {
	i := slices.IndexFunc(events, model.Event.IsReply)
	if i < 0 {
		return events, nil
	}
	name, value := d.Command.Name, events[i].Value
	if slices.ContainsFunc(events[i+1:], model.Event.IsReply) {
		return nil, publicError{domain.ErrFailed.Withf("%s gave more than one reply", name)}
	}
	if reflect.TypeOf(value).Elem() != d.Handler.Contract.Reply {
		return nil, publicError{domain.ErrFailed.Withf("%s gave a reply that it does not declare with Replies", name)}
	}
	reply, err := strictjson.Marshal(value)
	if err == nil { // it travels as a member of an object, and must pass the limits of whoever reads that
		err = strictjson.CheckBody(slices.Concat([]byte(`{"reply":`), reply, []byte("}")))
	}
	if err != nil {
		return nil, fmt.Errorf("encode the reply: %w", err)
	}
	if len(reply) > maxReply {
		return nil, publicError{domain.ErrFailed.Withf("the reply of %s is larger than %d bytes", name, maxReply)}
	}
	d.reply, d.Outcome.Reply = reply, bytes.Clone(reply) // the sender may change its own
	return slices.Concat(events[:i], events[i+1:]), nil
}
