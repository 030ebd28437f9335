package admin

import (
	"net/url"
	"slices"
	"strconv"
	"time"
)

const typeArchive = "application/gzip"

// parameter binds a query parameter to a field. The client encodes it and the handler decodes it.
type parameter struct {
	name, wants string
	value       string // empty if the field is zero
	set         func(string) (ok bool)
}

type parameters []parameter

func (p *Paging) parameters() parameters {
	return parameters{text("after", &p.After), number("limit", &p.Limit)}
}

func (f *Filter) parameters() parameters {
	return parameters{
		text("subscription", &f.Subscription), text("code", &f.Code),
		text("aggregate", &f.Aggregate), text("tenant", &f.Tenant), text("id", &f.ID), text("search", &f.Search),
	}
}

func (c *Cause) parameters() parameters {
	return parameters{
		text("requestId", &c.RequestID), text("commandId", &c.CommandID), number("version", &c.Version),
		text("correlationId", &c.CorrelationID), text("after", &c.After),
		bind("since", "a time such as 2006-01-02T15:04:05Z", &c.Since, c.Since.Format(time.RFC3339Nano),
			func(s string) (time.Time, error) { return time.Parse(time.RFC3339, s) }),
		bind("within", "a duration such as 10m", &c.Within, c.Within.String(), time.ParseDuration),
	}
}

func text(name string, field *string) parameter {
	return bind(name, "text", field, *field, func(s string) (string, error) { return s, nil })
}

func number[T int | int64](name string, field *T) parameter {
	return bind(name, "a whole number", field, strconv.FormatInt(int64(*field), 10), func(s string) (T, error) {
		n, err := strconv.ParseInt(s, 10, 64)
		return T(n), err
	})
}

func bind[T comparable](name, wants string, field *T, value string, parse func(string) (T, error)) parameter {
	if *field == *new(T) {
		value = ""
	}
	return parameter{name, wants, value, func(s string) bool {
		var err error
		*field, err = parse(s)
		return err == nil
	}}
}

func (ps parameters) values() url.Values {
	query := url.Values{}
	for _, p := range ps {
		if p.value != "" {
			query.Set(p.name, p.value)
		}
	}
	return query
}

func (ps parameters) encode() string {
	query := ps.values()
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

// decode refuses unknown and repeated parameters. Otherwise a misspelt filter would match everything.
func (ps parameters) decode(raw string) error {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return invalid("the query is malformed: %v", err)
	}
	for name, values := range query {
		switch i := slices.IndexFunc(ps, func(p parameter) bool { return p.name == name }); {
		case i < 0:
			return invalid("this route has no parameter %.200q", name)
		case len(values) > 1:
			return invalid("the parameter %s is repeated", name)
		case values[0] != "" && !ps[i].set(values[0]):
			return invalid("the parameter %s must be %s, not %.200q", name, ps[i].wants, values[0])
		}
	}
	return nil
}
