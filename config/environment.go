package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// otherTools matches the variables that belong to the troupe command and to the project's tests, without their prefix.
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

// subjectFromEnv recovers a subject's name from its spelling in a variable. A context's name has only lower-case
// letters, digits and dashes, so it can always be recovered. A service's name may have other characters, so it is
// first looked up among the known names.
func subjectFromEnv(s setting, known []string) string {
	for _, name := range known {
		if s.pattern == permit && envName(name) == s.subject {
			return name
		}
	}
	return strings.ToLower(strings.ReplaceAll(s.subject, "_", "-"))
}
