package wire

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// EncodeResult encodes an outcome as a command result. It avoids reflection, which would take as long as deciding
// and storing the command, on every command over HTTP.
func EncodeResult(outcome *message.Outcome) []byte {
	return writeResult(make(strictjson.Writer, 0, 576), outcome)
}

func writeResult(w strictjson.Writer, r *message.Outcome) strictjson.Writer {
	kind, f := r.Ref.Kind, functionOf(r)
	w = w.Int(`{"format":`, format).
		Text(`,"commandId":`, r.CommandID).Text(`,"requestId":`, r.RequestID).Text(`,"correlationId":`, r.CorrelationID).
		Text(`,"ref":{"type":{"context":`, kind.Context).Text(`,"name":`, kind.Name).Text(`},"tenantId":`, r.Ref.Tenant).Nullable(`,"id":`, r.Ref.ID)
	w = writeHop(w, `},"hop":`, r.Hop).
		Text(`,"function":{"kind":`, f.Kind).Text(`,"context":`, f.Context).Text(`,"processor":`, f.Processor).Text(`,"name":`, f.Name).
		Text(`},"status":`, statusOf(r.Err))
	if r.Version > 0 {
		w = w.Int(`,"version":`, r.Version)
	} else {
		w = w.Raw(`,"version":null`)
	}
	w = w.Bool(`,"duplicate":`, r.Duplicate)
	if r.Err != nil {
		w = strictjson.ReplaceNUL(w.Value(`,"error":`, encodeFailure(r.Err)))
	} else {
		w = w.Raw(`,"error":null`)
	}
	if w = w.Raw(`,"results":{`); len(r.Reply) > 0 {
		w = w.Value(`"`+replyMember+`":`, r.Reply)
	}
	w = writeList(w, `},"derived":`, r.Derived, strictjson.Writer.Text).
		Int(`,"signalTime":`, time.Now().UnixMilli()).Bool(`,"transformedFrom":null,"chainEnded":`, len(r.Pending) > 0)
	return writeList(w, `,"pending":`, r.Pending, writeHop).Raw("}")
}

func writeHop(w strictjson.Writer, syntax string, h domain.Hop) strictjson.Writer {
	return w.Raw(syntax).Text(`{"stage":`, string(h.Stage)).Nullable(`,"context":`, h.Context).Nullable(`,"subscription":`, h.Subscription).Raw("}")
}

func writeList[T any](w strictjson.Writer, syntax string, items []T, write func(strictjson.Writer, string, T) strictjson.Writer) strictjson.Writer {
	w, separator := w.Raw(syntax).Raw("["), ""
	for _, item := range items {
		w, separator = write(w, separator, item), ","
	}
	return w.Raw("]")
}

func encodeFailure(err *domain.Error) []byte {
	e := resultError{err.Code, err.Message, err.Violations, jsontext.Value("{}"), err.Status}
	if details := jsontext.Value(err.Details); details.Kind() == '{' && details.IsValid() {
		e.Extensions = details
	}
	return marshal(&e)
}

func statusOf(err *domain.Error) string {
	switch {
	case err == nil:
		return succeeded
	case err.Rejected:
		return rejected
	default:
		return failed
	}
}

func functionOf(r *message.Outcome) function {
	switch name, kind := r.Hop.Subscription, r.Ref.Kind; {
	case name == "":
		return function{"command", kind.Context, kind.Name, r.Command}
	case name == message.SnapshotHop:
		return function{"snapshot", kind.Context, kind.Name, r.Command}
	case r.Projected:
		return function{"project", r.Hop.Context, name, cmp.Or(r.Command, name)}
	default:
		return function{"saga", r.Hop.Context, name, cmp.Or(r.Command, name)}
	}
}
