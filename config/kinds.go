package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/wire"
)

// kind is a type of value. It parses both TOML values and the strings of the environment. Its errors never quote
// the value, which may be a secret.
type kind[T any] struct {
	name  string
	parse func(value any) (T, error)
}

var (
	text = textual("text", func(value string) (string, error) {
		if value == "" {
			return "", errors.New("is empty")
		}
		return value, nil
	})
	boolean = scalar("boolean", "true or false", func(value string) (bool, bool) {
		truth, err := strconv.ParseBool(value)
		return truth, err == nil
	})
	stateCheck = scalar("check", `"flush", "command" or "never"`, func(value string) (troupe.StateCheck, bool) {
		check, ok := map[string]troupe.StateCheck{"flush": troupe.CheckEachFlush, "command": troupe.CheckEachCommand, "never": troupe.CheckNever}[value]
		return check, ok
	})
	// No number may be zero, because a config would replace zero with the default.
	count = scalar("count", "a whole number above 0", func(value string) (int, bool) {
		n, err := strconv.Atoi(value)
		return n, err == nil && n > 0
	})
	size = scalar("size", `a size above 0, such as "64MiB"`, func(value string) (int64, bool) {
		n, err := humanize.ParseBytes(value)
		return int64(n), err == nil && n > 0 && n <= math.MaxInt64 && !strings.Contains(value, ",") // ParseBytes would read 1,5 as 15
	})
	duration = scalar("duration", `a duration above 0 with a unit, such as "10s" or "250ms"`, func(value string) (time.Duration, bool) {
		d, err := time.ParseDuration(value)
		return d, err == nil && d > 0
	})
	address = addressOf(`an address, such as ":8080" or "10.0.0.1:8080"`, func(host string) bool {
		return host == "" || host == "localhost" || net.ParseIP(strings.Split(host, "%")[0]) != nil
	})
	hostAndPort = addressOf(`a host and a port, such as "localhost:7200"`, func(host string) bool {
		return host != "" && !strings.ContainsAny(host, "/@")
	})
	serviceName = scalar("text", "letters, digits, dots, dashes and underscores", func(value string) (string, bool) {
		return value, wire.IsServiceName(value)
	})
	baseURL = scalar("URL", "an http or https URL with no query", func(value string) (string, bool) {
		_, err := discovery.Static(map[string][]string{"": {value}})
		return value, err == nil
	})
	commandPattern = scalar("pattern", `a pattern of commands, such as "reserve-stock" or "warehouse.stock.*"`, func(value string) (string, bool) {
		return value, auth.Permits{"*": {value}}.Check() == nil
	})
	gossipKey = scalar("key", "16, 24 or 32 bytes in base64", func(value string) ([]byte, bool) {
		key, err := base64.StdEncoding.DecodeString(value)
		return key, err == nil && (len(key) == 16 || len(key) == 24 || len(key) == 32)
	})
)

func addressOf(wanted string, isHost func(string) bool) kind[string] {
	return scalar("address", wanted, func(value string) (string, bool) {
		host, port, err := net.SplitHostPort(value)
		_, notPort := strconv.ParseUint(port, 10, 16)
		return value, value == "" || err == nil && notPort == nil && isHost(host)
	})
}

// textual is a kind that TOML must give as a string.
func textual[T any](name string, parse func(string) (T, error)) kind[T] {
	return kind[T]{name, func(value any) (none T, _ error) {
		text, isText := value.(string)
		if !isText {
			return none, errors.New("must be text, in quotes")
		}
		return parse(strings.TrimSpace(text))
	}}
}

// scalar is a kind that is parsed from the text of its value, which may or may not be quoted.
func scalar[T any](name, wanted string, parse func(string) (T, bool)) kind[T] {
	return kind[T]{name, func(value any) (none T, _ error) {
		switch value.(type) {
		case string, int64, bool:
			if parsed, ok := parse(strings.TrimSpace(fmt.Sprint(value))); ok {
				return parsed, nil
			}
		}
		return none, fmt.Errorf("must be %s", wanted)
	}}
}

// listOf accepts an array, or a string whose items are separated by commas or white space.
func listOf[T any](item kind[T]) kind[[]T] {
	return kind[[]T]{item.name + " list", func(value any) (list []T, _ error) {
		items, isArray := value.([]any)
		if text, isText := value.(string); isText {
			for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
				items = append(items, word)
			}
		} else if !isArray {
			items = []any{value}
		}
		var faults []string
		for i, value := range items {
			parsed, err := item.parse(value)
			if list = append(list, parsed); err != nil {
				faults = append(faults, fmt.Sprintf("item %d %v", i+1, err))
			}
		}
		if faults != nil {
			return nil, errors.New(strings.Join(faults, "; "))
		}
		return list, nil
	}}
}

// nonEmpty refuses an empty list.
func nonEmpty[T any](list kind[[]T]) kind[[]T] {
	return kind[[]T]{list.name, func(value any) ([]T, error) {
		items, err := list.parse(value)
		if err == nil && len(items) == 0 {
			err = errors.New("is empty")
		}
		return items, err
	}}
}
