package wire

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// Call is the metadata that one service sends to another with a command, in [HeaderCall].
type Call struct {
	CommandID string
	Tenant    string
	// Origin lacks the trace, which has headers of its own.
	Origin domain.Origin
}

// call is a call as it is read. [Call.Encode] writes the same members.
type call struct {
	Format    int      `json:"format"`
	CommandID string   `json:"commandId"`
	Tenant    string   `json:"tenantId"`
	Owner     nullable `json:"ownerId"`
	Space     nullable `json:"spaceId"`
	Causation struct {
		CorrelationID string   `json:"correlationId"`
		CausationID   nullable `json:"causationId"`
		Depth         int      `json:"depth"`
	} `json:"causation"`
	Operator     *domain.Operator  `json:"operator"`
	Wait         *callWait         `json:"wait"`
	Facts        map[string]string `json:"facts"`
	ActingTenant nullable          `json:"actingTenant"`
}

type callWait struct {
	ID     string `json:"waitId"`
	Origin struct {
		Node    string `json:"node"`
		Address string `json:"address"`
		Service string `json:"service"`
	} `json:"origin"`
	Remaining []hop `json:"remaining"`
	Deadline  int64 `json:"deadline"`
}

// Encode writes the value of [HeaderCall].
func (c *Call) Encode() string {
	o := &c.Origin
	w := make(strictjson.Writer, 0, 512).Int(`{"format":`, format).Text(`,"commandId":`, c.CommandID).Text(`,"tenantId":`, c.Tenant).
		Nullable(`,"ownerId":`, o.Owner).Nullable(`,"spaceId":`, o.Space).
		Text(`,"causation":{"correlationId":`, cmp.Or(o.CorrelationID, c.CommandID)).Nullable(`,"causationId":`, o.CausationID).Int(`,"depth":`, int64(o.Depth))
	if who := o.Operator; who != nil {
		w = w.Text(`},"operator":{"id":`, who.ID).Text(`,"tenantId":`, who.Tenant).Bool(`,"actedElsewhere":`, who.ActedElsewhere).Raw("}")
	} else {
		w = w.Raw(`},"operator":null`)
	}
	if wait := o.Wait; wait != nil {
		w = w.Text(`,"wait":{"waitId":`, wait.ID).Text(`,"origin":{"node":`, wait.Node).Text(`,"address":`, wait.Address).Text(`,"service":`, wait.Service)
		w = writeList(w, `},"remaining":`, wait.Remaining, writeHop).Int(`,"deadline":`, wait.Deadline).Raw("}")
	} else {
		w = w.Raw(`,"wait":null`)
	}
	if facts := message.PropagatedFacts(o.Facts); facts != nil {
		w = w.Value(`,"facts":`, marshal(facts))
	} else {
		w = w.Raw(`,"facts":{}`)
	}
	return base64.RawURLEncoding.EncodeToString(w.Nullable(`,"actingTenant":`, c.Tenant).Raw("}"))
}

// DecodeCall parses the value of [HeaderCall] that a service sent. It drops a wait whose client is waiting at a
// different service.
func DecodeCall(value, service string) (Call, error) {
	data, err := base64.RawURLEncoding.DecodeString(value)
	if err != nil {
		return Call{}, errors.New("is not JSON in unpadded base64url")
	}
	c, plain := readPlainCall(data)
	if !plain {
		c, err = decodeAnyCall(data)
	}
	switch {
	case err != nil:
		return Call{}, fmt.Errorf("is unreadable: %w", err)
	case c.Format != format:
		return Call{}, fmt.Errorf("has format %d, not %d", c.Format, format)
	case c.CommandID == "" || c.Tenant == "" || c.Causation.CorrelationID == "" || c.Causation.Depth < 0:
		return Call{}, errors.New("lacks its commandId, tenantId or causation")
	}
	decoded := Call{CommandID: c.CommandID, Tenant: c.Tenant, Origin: domain.Origin{
		Owner: string(c.Owner), Space: string(c.Space), Operator: c.Operator, Facts: message.PropagatedFacts(c.Facts),
		CorrelationID: c.Causation.CorrelationID, CausationID: string(c.Causation.CausationID), Depth: c.Causation.Depth,
	}}
	if w := c.Wait; w != nil && w.Origin.Service == service && len(w.Remaining) <= domain.MaxHops && httpguts.ValidHostHeader(w.Origin.Address) {
		decoded.Origin.Wait = &domain.Wait{
			ID: w.ID, Node: w.Origin.Node, Address: w.Origin.Address, Service: service,
			Remaining: mapAll(w.Remaining, hop.domain), Deadline: w.Deadline,
		}
	}
	return decoded, nil
}

func decodeAnyCall(data []byte) (c call, _ error) {
	err := strictjson.UnmarshalMessage(data, &c)
	return c, err
}

// MaxTraceHeader limits the size of a trace header, since it is stored and passed on with each call.
const MaxTraceHeader = 1024

var (
	traceParent    = regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)
	reservedParent = regexp.MustCompile(`^ff|-0{16,}-`) // version ff, or an id of zeros
)

// ReadTrace returns the trace context of a request. As the W3C standard requires, it drops an invalid header, and
// drops all of them if the parent is invalid.
func ReadTrace(header http.Header) domain.Trace {
	parents := header["Traceparent"]
	if len(parents) != 1 || !traceParent.MatchString(parents[0]) || reservedParent.MatchString(parents[0]) {
		return domain.Trace{}
	}
	short := func(name string) string {
		value := strings.Join(header.Values(name), ",")
		if len(value) > MaxTraceHeader || !utf8.ValidString(value) {
			return ""
		}
		return value
	}
	return domain.Trace{Parent: parents[0], State: short("Tracestate"), Baggage: short("Baggage")}
}

// WriteTrace continues a trace in a request.
func WriteTrace(header http.Header, trace domain.Trace) {
	if trace == (domain.Trace{}) {
		return
	}
	for name, value := range map[string]string{"Traceparent": trace.Parent, "Tracestate": trace.State, "Baggage": trace.Baggage} {
		if value != "" {
			header.Set(name, value)
		}
	}
}
