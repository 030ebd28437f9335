package wire

import (
	"cmp"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// The usual result and the usual call are read without reflection, which cost more than the rest of a command in a
// batch. A shortcut knows only the layout that troupe writes. It leaves all else to the general decoder, and never disagrees with that.

// plainReader is a cursor whose methods, like those of a [strictjson.Writer], first pass the given syntax.
type plainReader struct{ strictjson.Cursor }

func (r *plainReader) text(syntax string) string {
	r.Expect(syntax)
	return string(r.Text())
}

func (r *plainReader) nullable(syntax string) string {
	if r.Expect(syntax); r.Accept("null") {
		return ""
	}
	return string(r.Text())
}

// known returns usual if that is the next string, which spares a copy.
func (r *plainReader) known(syntax, usual string) string {
	r.Expect(syntax)
	if text := r.Text(); string(text) != usual {
		return string(text)
	}
	return usual
}

// readPlainResult reads a commit's result that has no reply. It shares the strings of the command that it is likely to be for.
func readPlainResult(data []byte, cmd *message.Command) (o message.Outcome, ok bool) {
	r := plainReader{strictjson.NewCursor(data)}
	o.CommandID = r.known(`{"format":1,"commandId":`, cmd.ID)
	o.RequestID, o.CorrelationID = r.known(`,"requestId":`, cmd.RequestID), r.known(`,"correlationId":`, o.CommandID)
	o.Ref.Kind = domain.Kind{Context: r.known(`,"ref":{"type":{"context":`, cmd.Ref.Kind.Context), Name: r.known(`,"name":`, cmd.Ref.Kind.Name)}
	o.Ref.Tenant, o.Ref.ID = r.known(`},"tenantId":`, cmp.Or(cmd.Ref.Tenant, domain.DefaultTenant)), r.known(`,"id":`, cmd.Ref.ID)
	o.Hop = domain.Committed(r.known(`},"hop":{"stage":"committed","context":`, o.Ref.Kind.Context))
	r.known(`,"subscription":null},"function":{"kind":"command","context":`, o.Ref.Kind.Context)
	r.known(`,"processor":`, o.Ref.Kind.Name)
	o.Command = r.known(`,"name":`, cmd.Name)
	r.Expect(`},"status":"succeeded","version":`)
	o.Version = r.Int()
	r.Expect(`,"duplicate":`)
	o.Duplicate = r.Bool()
	r.Expect(`,"error":null,"results":{},"derived":[],"signalTime":`)
	r.Int()
	r.Expect(`,"transformedFrom":null,"chainEnded":false,"pending":[]}`)
	return o, r.Done() && o.CommandID != "" && o.RequestID != "" && o.CorrelationID != "" && o.Ref.Kind.Name != ""
}

// readPlainCall reads a call that carries no wait and no fact.
func readPlainCall(data []byte) (c call, ok bool) {
	r := plainReader{strictjson.NewCursor(data)}
	c.Format, c.CommandID, c.Tenant = format, r.text(`{"format":1,"commandId":`), r.known(`,"tenantId":`, domain.DefaultTenant)
	c.Owner, c.Space = nullable(r.nullable(`,"ownerId":`)), nullable(r.nullable(`,"spaceId":`))
	c.Causation.CorrelationID = r.text(`,"causation":{"correlationId":`)
	c.Causation.CausationID = nullable(r.nullable(`,"causationId":`))
	r.Expect(`,"depth":`)
	depth := r.Int()
	c.Causation.Depth = int(depth)
	if r.Expect(`},"operator":`); !r.Accept("null") {
		c.Operator = &domain.Operator{ID: r.text(`{"id":`), Tenant: r.known(`,"tenantId":`, c.Tenant)}
		r.Expect(`,"actedElsewhere":`)
		c.Operator.ActedElsewhere = r.Bool()
		r.Expect("}")
	}
	c.ActingTenant = nullable(r.known(`,"wait":null,"facts":{},"actingTenant":`, c.Tenant))
	r.Expect("}")
	return c, r.Done() && int64(c.Causation.Depth) == depth
}
