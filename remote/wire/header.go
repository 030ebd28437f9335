// Package wire holds the HTTP contract that the gateway, the command caller and
// the client share: headers, results and problems. docs/http.md describes it.
package wire

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
	"github.com/sosodev/duration"

	"github.com/troupe/troupe/internal/message"
)

// The request headers of the contract.
const (
	HeaderRequestID   = "Wow-Request-Id"
	HeaderWait        = "Wow-Wait"
	HeaderWaitTimeout = "Wow-Wait-Timeout"
	HeaderService     = "Wow-Service"
	HeaderCall        = "Wow-Call"
	HeaderScope       = "Wow-Scope"
	// HeaderIdempotencyKey is the usual name for [HeaderRequestID].
	HeaderIdempotencyKey = "Idempotency-Key"
)

// The media types of the contract.
const (
	TypeJSON        = "application/json"
	TypeProblem     = "application/problem+json"
	TypeEventStream = "text/event-stream"
)

// These paths do not belong to an aggregate.
const (
	PathHealth    = "/healthz"
	PathReady     = "/readyz"
	PathManifest  = "/wow/manifest"
	PathOpenAPI   = "/wow/openapi.json"
	PathSignals   = "/wow/internal/signals"
	PathNudge     = "/wow/internal/nudge"
	PathPeerAdmin = "/wow/admin/"
	PathChannel   = "/wow/internal/channel"
)

const maxServiceName = 253

var entityTag = regexp.MustCompile(`^"(0|[1-9][0-9]*)(?:-[0-9A-Fa-f]+)?"$`)

// IsServiceName reports whether name is a valid value for [HeaderService].
func IsServiceName(name string) bool {
	for i, c := range []byte(name) {
		if ('a' > c || c > 'z') && ('A' > c || c > 'Z') && ('0' > c || c > '9') && (i == 0 || c != '.' && c != '_' && c != '-') {
			return false
		}
	}
	return name != "" && len(name) <= maxServiceName
}

// ParseRequestID returns the id that a request gives in either of the two headers for it, if any.
func ParseRequestID(header http.Header) (id string, given bool, _ error) {
	if values := header[HeaderRequestID]; values != nil {
		id, given = values[0], true
	}
	for _, key := range header[HeaderIdempotencyKey] {
		if strings.HasPrefix(key, `"`) {
			item, err := httpsfv.UnmarshalItem([]string{key})
			if err != nil {
				return "", false, fmt.Errorf("%s starts with a quote, and is no quoted string of ASCII", HeaderIdempotencyKey)
			}
			key, _ = item.Value.(string)
		}
		if given && key != id {
			return "", false, fmt.Errorf("%s and %s must all name the same request id", HeaderIdempotencyKey, HeaderRequestID)
		}
		id, given = key, true
	}
	return id, given, nil
}

// ParseIfMatch reads the values of If-Match: the version that they all name, or
// whether they are "*".
func ParseIfMatch(values []string) (version *int64, wildcard bool, err error) {
	if len(values) == 1 && strings.TrimSpace(values[0]) == "*" {
		return nil, true, nil
	}
	for _, value := range values {
		for tag := range strings.SplitSeq(value, ",") {
			match := entityTag.FindStringSubmatch(strings.TrimSpace(tag))
			if match == nil {
				return nil, false, errors.New(`If-Match takes "*" or a strong tag such as "3"`)
			}
			named, err := strconv.ParseInt(match[1], 10, 64)
			if err != nil || version != nil && *version != named {
				return nil, false, errors.New("If-Match must name one version, of 64 bits")
			}
			version = &named
		}
	}
	return version, false, nil
}

// FormatIfMatch writes an expected version.
func FormatIfMatch(version int64) string { return `"` + strconv.FormatInt(version, 10) + `"` }

// ParseWaitTimeout parses [HeaderWaitTimeout], and caps it at limit.
func ParseWaitTimeout(value string, limit time.Duration) (time.Duration, error) {
	var timeout time.Duration
	if value = strings.TrimSpace(value); isShortTimeout(value) {
		var err error
		if timeout, err = time.ParseDuration(value); err != nil {
			timeout = limit // it can only have overflowed
		}
	} else if iso, err := duration.Parse(strings.ToUpper(value)); err == nil && !iso.Negative {
		timeout = limit
		if max(iso.Years, iso.Months, iso.Weeks, iso.Days, iso.Hours, iso.Minutes, iso.Seconds) < limit.Seconds() {
			timeout = iso.ToTimeDuration()
		}
	}
	if timeout < time.Millisecond {
		return 0, fmt.Errorf("%s must be at least 1 ms, written like 1500ms, 10s or PT10S", HeaderWaitTimeout)
	}
	return min(timeout, limit), nil
}

// isShortTimeout reports whether a value is 1 to 9 digits, and then ms, s or m.
func isShortTimeout(value string) bool {
	unit := strings.TrimLeft(value, "0123456789")
	digits := len(value) - len(unit)
	return digits >= 1 && digits <= 9 && (unit == "ms" || unit == "s" || unit == "m")
}

// FormatWaitTimeout writes a timeout, as at least 1 ms.
func FormatWaitTimeout(timeout time.Duration) string {
	milliseconds := max(timeout.Milliseconds(), 1)
	if milliseconds%1000 == 0 {
		return strconv.FormatInt(milliseconds/1000, 10) + "s"
	}
	return strconv.FormatInt(milliseconds, 10) + "ms"
}

// Scope is the value of [HeaderScope]. Omitted members are empty.
type Scope = message.Scope

// ParseScope reads the values of [HeaderScope], an RFC 8941 dictionary.
func ParseScope(values []string) (scope Scope, err error) {
	dictionary, err := httpsfv.UnmarshalDictionary(values)
	if err != nil {
		return scope, fmt.Errorf("%s is no structured dictionary: %w", HeaderScope, err)
	}
	fields := map[string]*string{"tenant": &scope.Tenant, "owner": &scope.Owner, "space": &scope.Space}
	for _, name := range dictionary.Names() {
		member, _ := dictionary.Get(name)
		item, _ := member.(httpsfv.Item)
		text, _ := item.Value.(string)
		if fields[name] == nil || text == "" {
			return scope, fmt.Errorf("%s takes tenant, owner and space as quoted strings, and %q is no such member", HeaderScope, name)
		}
		*fields[name] = text
	}
	return scope, nil
}

// FormatScope writes a scope that names a tenant.
func FormatScope(tenant string) (string, error) {
	dictionary := httpsfv.NewDictionary()
	dictionary.Add("tenant", httpsfv.NewItem(tenant))
	return httpsfv.Marshal(dictionary)
}
