package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// Erasure is a commit that forgets or deletes its aggregate. The zero value stands for none.
//
// It takes effect at once: whoever loads or shows the records that it covers gives them their erased form first.
// The store gets that same form later, once subscriptions are done with the true one. Erasing twice
// changes nothing, so a load gives the same state before, during and after that.
type Erasure struct {
	Version int64
	Deleted bool
}

const emptyBody = "{}"

// ErasureOf returns the erasure that a record is, if it is one.
func ErasureOf(record *store.Record) (_ Erasure, is bool) {
	if len(record.Events) == 0 || !model.IsErasureEvent(record.Events[0].Name) {
		return Erasure{}, false
	}
	return Erasure{record.Version, record.Events[0].Name == model.DeletedEvent}, true
}

// Then returns the latest erasure among e and some later records of its aggregate.
func (e Erasure) Then(records []store.Record) Erasure {
	for i := range records {
		if later, is := ErasureOf(&records[i]); is && later.Version > e.Version {
			e = later
		}
	}
	return e
}

// Covers reports whether a record of the aggregate came before the erasure.
func (e Erasure) Covers(record *store.Record) bool { return record.Version < e.Version }

// Erase returns the erased form of a record, whose slices it does not change. Only forgetting needs
// marks, and fails with [declarations.ErrOutdated] if the marks do not know one of its events.
// With an error, the parts that could not be erased are empty: the result may be shown, but not stored.
func (e Erasure) Erase(record *store.Record, marks *declarations.Marks) (store.Record, error) {
	erased := *record
	erased.Erased, erased.Digest, erased.Snapshot = true, 0, nil
	var badOrigin, badRejection, badEvents, badReply error
	erased.Origin, badOrigin = EraseOrigin(record.Origin, e.Deleted)
	erased.Rejection, badRejection = eraseStoredRejection(record.Rejection)
	if !e.Deleted {
		erased.Events, badEvents = maskEvents(record, marks)
		erased.Reply, badReply = marks.MaskReply(record.Command, record.Reply)
	} else if erased.Reply = nil; len(record.Events) > 0 {
		erased.Events = []store.Event{{Name: model.ErasedEvent, Data: []byte(emptyBody)}}
	}
	if err := errors.Join(badOrigin, badRejection, badEvents, badReply); err != nil {
		return erased, fmt.Errorf("erase version %d: %w", record.Version, err)
	}
	return erased, nil
}

func maskEvents(record *store.Record, marks *declarations.Marks) (events []store.Event, first error) {
	events = slices.Clone(record.Events)
	for i, event := range events {
		var err error
		switch {
		case event.Name == TimerEvent:
			events[i].Data, err = maskTimer(event.Data, marks, record.Legacy)
		case event.Name != model.ErasedEvent && !model.IsErasureEvent(event.Name):
			events[i].Data, err = marks.Mask(deploy.Event, event.Name, event.Data)
		}
		if err != nil {
			events[i].Data, first = nil, cmp.Or(first, err)
		}
	}
	return events, first
}

// MaskTimer returns the data of a [TimerEvent] without the personal fields of its body.
func MaskTimer(data []byte, marks *declarations.Marks) ([]byte, error) {
	return maskTimer(data, marks, false)
}

func maskTimer(data []byte, marks *declarations.Marks, legacy bool) ([]byte, error) {
	change, err := DecodeTimerChange(data)
	if err != nil || change.Timer == "" {
		return data, err
	}
	body, err := marks.Mask(deploy.Timer, change.Timer, change.Body)
	if legacy && errors.Is(err, declarations.ErrOutdated) { // it was dropped before the store kept declarations
		body, err = []byte(emptyBody), nil
	}
	if err != nil || slices.Equal(body, change.Body) {
		return data, err
	}
	change.Body = body
	return strictjson.Marshal(&change)
}

// EraseOrigin returns a stored origin without its facts and baggage. For a deleted aggregate it
// keeps only the owner, who decides whose rows a projection changes and who may repeat a request.
func EraseOrigin(stored []byte, deleted bool) ([]byte, error) {
	if len(stored) == 0 {
		return nil, nil
	}
	origin, err := message.DecodeOrigin(stored)
	if err != nil {
		return nil, err
	}
	if origin.Facts, origin.Trace.Baggage = nil, ""; deleted {
		origin = domain.Origin{Owner: origin.Owner, Ownerless: origin.Ownerless}
	}
	erased, err := strictjson.MarshalBody(&origin)
	if string(erased) == emptyBody {
		return nil, err
	}
	return erased, err
}

// EraseRejection returns a rejection without its text, violations and details. A repeat is still rejected as the first was.
func EraseRejection(rejection *domain.Error) *domain.Error {
	return &domain.Error{Code: rejection.Code, Message: "the reason was erased", Status: rejection.Status, Rejected: rejection.Rejected, Retry: rejection.Retry}
}

func eraseStoredRejection(stored []byte) ([]byte, error) {
	if len(stored) == 0 {
		return nil, nil
	}
	var rejection domain.Error
	if err := strictjson.Unmarshal(stored, &rejection); err != nil {
		return nil, fmt.Errorf("stored rejection: %w", err)
	}
	return strictjson.MarshalBody(EraseRejection(&rejection))
}
