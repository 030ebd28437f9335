package admin

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// Each normalise function fills in the defaults of one part of a request, and validates it.

const defaultPage = 100

func invalid(format string, args ...any) error { return domain.ErrQueryInvalid.Withf(format, args...) }

func (p *Paging) normalise() error {
	if p.Limit = cmp.Or(p.Limit, defaultPage); p.Limit < 1 || p.Limit > MaxPage {
		return invalid("a page has 1 to %d items, not %d", MaxPage, p.Limit)
	}
	return nil
}

func normaliseRef(ref *domain.Ref) error {
	ref.Tenant = cmp.Or(ref.Tenant, domain.DefaultTenant)
	if _, err := ParseKind(ref.Kind.Context + "/" + ref.Kind.Name); err != nil {
		return err
	}
	if err := domain.CheckID(ref.Tenant); err != nil {
		return invalid("the tenant id %v", err)
	}
	if err := domain.CheckID(ref.ID); err != nil {
		return invalid("the aggregate id %v", err)
	}
	return nil
}

func (f *Filter) normalise() error {
	if f.Aggregate == "" {
		return nil
	}
	kind, err := ParseKind(f.Aggregate)
	f.Aggregate = kind.Context + "/" + kind.Name
	return err
}

func (s *Selection) normalise() error {
	switch {
	case s.All == (len(s.Refs) > 0):
		return invalid("a selection has either refs or all")
	case len(s.Refs) > MaxPage:
		return invalid("a selection has at most %d refs, not %d", MaxPage, len(s.Refs))
	case s.Shown != nil && (s.All || len(s.Shown) != len(s.Refs) || s.Subscription == ""):
		return invalid("shown needs a subscription, and has one entry for each of the refs")
	}
	for i := range s.Refs {
		if err := normaliseRef(&s.Refs[i]); err != nil {
			return err
		}
	}
	return s.Filter.normalise()
}

// facts returns log attributes for the selection: the aggregates that it names, and each part of its filter.
func (s *Selection) facts() []any {
	const named = 10
	facts := []any{"all", true}
	if !s.All {
		var refs []string
		for _, ref := range s.Refs[:min(len(s.Refs), named)] {
			refs = append(refs, ref.String())
		}
		if len(s.Refs) > named {
			refs = append(refs, fmt.Sprintf("and %d more", len(s.Refs)-named))
		}
		facts = []any{"refs", strings.Join(refs, ", ")}
	}
	if s.AllHeld {
		facts = append(facts, "allHeld", true)
	}
	for _, p := range s.parameters() {
		if p.value != "" {
			facts = append(facts, "filter."+p.name, fmt.Sprintf("%.200s", p.value))
		}
	}
	return facts
}

func (c *Cause) normalise() error {
	picks := 0
	for _, given := range []bool{c.RequestID != "", c.CommandID != "", c.Version != 0, c.CorrelationID != ""} {
		if given {
			picks++
		}
	}
	switch ofAggregate := c.Ref != (domain.Ref{}); {
	case picks != 1 || ofAggregate == (c.CorrelationID != ""):
		return invalid("name either an aggregate with one of requestId, commandId and version, or a correlationId")
	case ofAggregate && !c.Since.IsZero():
		return invalid("since goes only with a correlationId")
	case c.Version < 0 || c.Within < 0:
		return invalid("neither version nor within may be negative")
	case c.Version == 0 && message.CheckRequestID(c.RequestID+c.CommandID+c.CorrelationID) != nil:
		return invalid("an id has 1 to 256 characters, with no control character and no padding")
	case c.Since.UTC().Year() < 0 || c.Since.UTC().Year() > 9999:
		return invalid("since must be in the years 0 to 9999, in UTC")
	}
	return nil
}
