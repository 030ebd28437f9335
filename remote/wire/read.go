package wire

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/query"
)

// FormatRead writes a read of a projection's rows as the query of a URL.
func FormatRead(r query.Read) string {
	parameters := url.Values{"key": r.Keys}
	for name, value := range map[string]string{"index": r.Index, "prefix": r.Prefix, "after": r.After} {
		if value != "" {
			parameters.Set(name, value)
		}
	}
	if r.Descending {
		parameters.Set("order", "desc")
	}
	if r.Limit != 0 {
		parameters.Set("limit", strconv.Itoa(r.Limit))
	}
	for _, c := range r.Where {
		parameters.Add(c.Field+"."+string(c.Operator), c.Value)
	}
	return parameters.Encode()
}

// ParseRead reads what [FormatRead] writes. Whether the parts fit each other and the projection is for the node to say.
func ParseRead(rawQuery string) (r query.Read, refusal *domain.Error) {
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return r, domain.ErrQueryInvalid.Withf("the query is unreadable: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		values := parameters[name]
		field, operator, isCondition := strings.Cut(name, ".")
		switch value := values[0]; {
		case name == "key":
			r.Keys = values
		case len(values) > 1:
			return r, domain.ErrQueryInvalid.Withf("the parameter %.80q is repeated", name)
		case isCondition:
			r.Where = append(r.Where, query.Condition{Field: field, Operator: query.Operator(operator), Value: value})
		default:
			if refusal := setParameter(&r, name, value); refusal != nil {
				return r, refusal
			}
		}
	}
	return r, nil
}

func setParameter(r *query.Read, name, value string) *domain.Error {
	switch name {
	case "index":
		if r.Index = value; value == "" {
			return domain.ErrQueryInvalid.Withf("the name of the index is empty")
		}
	case "prefix":
		r.Prefix = value
	case "after":
		r.After = value
	case "order":
		if r.Descending = value == "desc"; value != "asc" && value != "desc" {
			return domain.ErrQueryInvalid.Withf("the order is asc or desc, not %.80q", value)
		}
	case "limit":
		if r.Limit, _ = strconv.Atoi(value); r.Limit < 1 {
			return domain.ErrQueryInvalid.Withf("the limit is a number from 1 to %d, not %.80q", query.MaxLimit, value)
		}
	default:
		return domain.ErrQueryInvalid.Withf("%.80q is none of key, index, prefix, after, order and limit, nor a condition such as price.gte", name)
	}
	return nil
}
