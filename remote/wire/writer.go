package wire

import (
	"cmp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/internal/wait"
)

// EncodeResult writes a report as a command result. Every command over HTTP gets
// one, and encoding it by reflection took as long as deciding and storing the command.
func EncodeResult(report *wait.Report) []byte { return make(writer, 0, 576).result(report) }

// writer builds JSON. Each method appends the syntax that it is given, and then a value.
type writer []byte

func (w writer) raw(syntax string) writer { return append(w, syntax...) }

// text gives what is not UTF-8 replacement characters, as [marshal] does.
func (w writer) text(syntax, value string) writer {
	w, _ = strictjson.AppendString(w.raw(syntax), value)
	return w
}

func (w writer) nullable(syntax, value string) writer {
	if value == "" {
		return w.raw(syntax).raw("null")
	}
	return w.text(syntax, value)
}

func (w writer) number(syntax string, value int64) writer {
	return strconv.AppendInt(w.raw(syntax), value, 10)
}

func (w writer) flag(syntax string, value bool) writer {
	return strconv.AppendBool(w.raw(syntax), value)
}

func (w writer) hop(syntax string, h domain.Hop) writer {
	return w.raw(syntax).text(`{"stage":`, string(h.Stage)).nullable(`,"context":`, h.Context).nullable(`,"subscription":`, h.Subscription).raw("}")
}

func list[T any](w writer, syntax string, items []T, item func(writer, string, T) writer) writer {
	w, separator := w.raw(syntax).raw("["), ""
	for _, value := range items {
		w, separator = item(w, separator, value), ","
	}
	return w.raw("]")
}

func (w writer) result(r *wait.Report) writer {
	kind, f := r.Ref.Kind, functionOf(r)
	w = w.number(`{"format":`, format).
		text(`,"commandId":`, r.CommandID).text(`,"requestId":`, r.RequestID).text(`,"correlationId":`, r.CorrelationID).
		text(`,"ref":{"type":{"context":`, kind.Context).text(`,"name":`, kind.Name).text(`},"tenantId":`, r.Ref.Tenant).nullable(`,"id":`, r.Ref.ID).
		hop(`},"hop":`, r.Hop).
		text(`,"function":{"kind":`, f.Kind).text(`,"context":`, f.Context).text(`,"processor":`, f.Processor).text(`,"name":`, f.Name).
		text(`},"status":`, statusOf(r.Err))
	if r.Version > 0 {
		w = w.number(`,"version":`, r.Version)
	} else {
		w = w.raw(`,"version":null`)
	}
	w = w.flag(`,"duplicate":`, r.Duplicate).failure(`,"error":`, r.Err)
	w = list(w, `,"results":{},"derived":`, r.Derived, writer.text).number(`,"signalTime":`, time.Now().UnixMilli())
	return list(w.flag(`,"transformedFrom":null,"chainEnded":`, len(r.Pending) > 0), `,"pending":`, r.Pending, writer.hop).raw("}")
}

func (w writer) failure(syntax string, err *domain.Error) writer {
	if err == nil {
		return w.raw(syntax).raw("null")
	}
	e := resultError{err.Code, err.Message, err.Violations, jsontext.Value("{}"), err.Status}
	if details := jsontext.Value(err.Details); details.Kind() == '{' && details.IsValid() {
		e.Extensions = details
	}
	return append(w.raw(syntax), marshal(&e)...)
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

func functionOf(r *wait.Report) function {
	switch name, kind := r.Hop.Subscription, r.Ref.Kind; {
	case name == "":
		return function{"command", kind.Context, kind.Name, r.Command}
	case name == wait.Snapshot:
		return function{"snapshot", kind.Context, kind.Name, r.Command}
	case r.Projected:
		return function{"project", r.Hop.Context, name, cmp.Or(r.Command, name)}
	default:
		return function{"saga", r.Hop.Context, name, cmp.Or(r.Command, name)}
	}
}
