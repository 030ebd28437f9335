package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// otherTools matches, after the prefix, the variables of the troupe command and of the project's tests.
var otherTools = regexp.MustCompile(`^(ADMIN|CA|TOKEN|URL|(BENCH|CHAOS|TEST)_.*)$`)

func (d *draft) readEnvironment(keys []key, environment []string, file layer) layer {
	settings := layer{}
	subjects := slices.Sorted(maps.Keys(d.Permits))
	for _, name := range slices.Sorted(maps.Keys(file)) {
		subjects = append(subjects, file[name].subject)
	}
	for _, variable := range slices.Sorted(slices.Values(environment)) {
		variable, value, _ := strings.Cut(variable, "=")
		name, ours := strings.CutPrefix(variable, variablePrefix)
		if !ours || otherTools.MatchString(name) {
			continue
		}
		s, known := find(keys, name, envName)
		s.value, s.origin = value, printable(variable)+" in the environment"
		s.subject = subjectFromEnv(s, subjects)
		if !known {
			d.fault(s.origin, fmt.Errorf("is unknown; the nearest variable is %s", variablePrefix+envName(nearest(keys, name))))
		} else if err := settings.add(s); err != nil {
			d.fault(s.origin, err)
		}
	}
	return settings
}

// subjectFromEnv finds a subject's name again. A context's has only small letters, digits
// and dashes, so that loses nothing. A service's may have more, if it is already known.
func subjectFromEnv(s setting, known []string) string {
	for _, name := range known {
		if s.pattern == permit && envName(name) == s.subject {
			return name
		}
	}
	return strings.ToLower(strings.ReplaceAll(s.subject, "_", "-"))
}
