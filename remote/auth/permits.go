package auth

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/remote/wire"
)

// Permits lists, by calling service, the commands that it may call on the internal port. A pattern is a command's
// name, or "context.aggregate.command", and * matches any text. A service without an entry uses the entry "*". If
// there is no such entry either, it may call every command.
//
// The commands that erase need a pattern that ends in their name, "wow.forget" or "wow.delete".
//
// A caller's service name is not verified, so permits prevent mistakes, not attacks.
type Permits map[string][]string

var permitPattern = regexp.MustCompile(`^[\w.*-]+$`)

// Check reports each name and pattern that can match nothing. It also reports each empty list, which looks as if it
// permits nothing but is treated like a missing entry.
func (p Permits) Check() (faults []error) {
	for _, service := range slices.Sorted(maps.Keys(p)) {
		if service != "*" && !wire.IsServiceName(service) {
			faults = append(faults, fmt.Errorf("%q is no service name", service))
		}
		if len(p[service]) == 0 {
			faults = append(faults, fmt.Errorf(`%q has an empty list; give it "*" for all commands, or a name that no command has for none`, service))
		}
		for _, pattern := range p[service] {
			if !permitPattern.MatchString(pattern) {
				faults = append(faults, fmt.Errorf("the pattern %q of %q has more than names, dots and *", pattern, service))
			} else if strings.HasPrefix(pattern, "wow.") && !model.IsErasureCommand(pattern) {
				faults = append(faults, fmt.Errorf("the pattern %q of %q is for built-in commands, which are only wow.forget and wow.delete", pattern, service))
			}
		}
	}
	return faults
}

// Allow reports whether a service may call a command.
func (p Permits) Allow(service string, contract *domain.Contract) bool {
	patterns := p[service]
	if len(patterns) == 0 {
		patterns = p["*"]
	}
	erases := model.IsErasureCommand(contract.Name)
	return len(patterns) == 0 && !erases || slices.ContainsFunc(patterns, func(pattern string) bool {
		short, _ := path.Match(pattern, contract.Name) // Check has refused a bad pattern
		full, _ := path.Match(pattern, contract.String())
		return (short || full) && (!erases || strings.HasSuffix(pattern, contract.Name))
	})
}
