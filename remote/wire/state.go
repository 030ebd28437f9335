package wire

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

type stateRecord struct {
	Tenant        string           `json:"tenantId"`
	ID            string           `json:"aggregateId"`
	Version       int64            `json:"version"`
	Owner         nullable         `json:"ownerId"`
	Space         nullable         `json:"spaceId"`
	Deleted       bool             `json:"deleted"`
	Access        struct{}         `json:"access"`
	FirstTime     int64            `json:"firstEventTime"`
	LastTime      int64            `json:"lastEventTime"`
	Operator      *domain.Operator `json:"operator"`
	FirstOperator *domain.Operator `json:"firstOperator"`
	Schedules     struct{}         `json:"schedules"`
	State         jsontext.Value   `json:"state"`
}

// EncodeState encodes the answer to a state read. It includes the final newline, because the ETag covers that too.
func EncodeState(ref domain.Ref, state *message.State) []byte {
	return append(marshal(&stateRecord{
		Tenant: ref.Tenant, ID: ref.ID, Version: state.Version, Owner: nullable(state.Owner), Space: nullable(state.Space),
		FirstTime: state.FirstTime.UnixMilli(), LastTime: state.LastTime.UnixMilli(),
		Operator: state.LastOperator, FirstOperator: state.FirstOperator, State: state.Value,
	}), '\n')
}

// DecodeState parses the answer to a state read. A state comes from the service's own code, so the limits on a
// command's body do not apply to it.
func DecodeState(data []byte) (*message.State, error) {
	var record stateRecord
	if err := strictjson.UnmarshalKnown(data, &record); err != nil {
		return nil, err
	}
	if record.Version < 1 || record.State == nil {
		return nil, errors.New("the answer lacks its version or state")
	}
	return &message.State{Value: record.State, Lifetime: domain.Lifetime{
		Version: record.Version, Owner: string(record.Owner), Space: string(record.Space),
		FirstTime: time.UnixMilli(record.FirstTime).UTC(), LastTime: time.UnixMilli(record.LastTime).UTC(),
		FirstOperator: record.FirstOperator, LastOperator: record.Operator,
	}}, nil
}

// EncodePage writes some of a projection's rows.
func EncodePage(page domain.Page[[]byte]) []byte {
	rows := mapAll(page.Rows, func(row domain.Row[[]byte]) domain.Row[jsontext.Value] {
		return domain.Row[jsontext.Value]{Key: row.Key, Value: row.Value}
	})
	return marshal(&domain.Page[jsontext.Value]{Rows: rows, Next: page.Next})
}

var errNoRows = errors.New("the answer lacks its rows")

// DecodePage reads what [EncodePage] writes.
func DecodePage(data []byte) (domain.Page[[]byte], error) {
	var page domain.Page[jsontext.Value]
	if err := strictjson.UnmarshalKnown(data, &page); err != nil {
		return domain.Page[[]byte]{}, err
	}
	if page.Rows == nil {
		return domain.Page[[]byte]{}, errNoRows
	}
	rows := mapAll(page.Rows, func(row rawRow) domain.Row[[]byte] { return domain.Row[[]byte]{Key: row.Key, Value: row.Value} })
	return domain.Page[[]byte]{Rows: rows, Next: page.Next}, nil
}
