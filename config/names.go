package config

import (
	"math"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	variablePrefix = "TROUPE_"
	fileSuffix     = "-file"
	// maxCompared limits how much of a name is compared in the search for the nearest key.
	maxCompared = 100
)

// pattern is a key's name. A <placeholder> in it stands for a subject: the name of a context or service.
type pattern string

var (
	placeholder = regexp.MustCompile(`<\w+>`)
	word        = regexp.MustCompile(`[A-Za-z0-9]+`)
	underscores = strings.NewReplacer(".", "_", "-", "_")
)

func (p pattern) fill(subject string) string {
	return placeholder.ReplaceAllLiteralString(string(p), subject)
}

// match reports whether a name matches the pattern. The function spell converts the pattern to the spelling of the
// name's source.
func (p pattern) match(name string, spell func(string) string) (subject string, ok bool) {
	parts := placeholder.Split(string(p), 2)
	rest, ok := strings.CutPrefix(name, spell(parts[0]))
	if len(parts) == 1 {
		return "", ok && rest == ""
	}
	subject, ends := strings.CutSuffix(rest, spell(parts[1]))
	return subject, ok && ends && subject != ""
}

// asWritten spells a key as the file does.
func asWritten(name string) string { return name }

// envName spells a key as the environment does, after its prefix.
func envName(name string) string { return strings.ToUpper(underscores.Replace(name)) }

// nearest returns the key that an unknown name was most likely meant to be.
func nearest(keys []key, unknown string) (best string) {
	unknown = unknown[:min(len(unknown), maxCompared)]
	least := math.MaxInt
	consider := func(name string, distance int) {
		if distance < least {
			best, least = name, distance
		}
	}
	typed := envName(unknown)
	for _, k := range keys {
		if placeholder.MatchString(string(k.pattern)) {
			for _, subject := range phrases(unknown) {
				name := k.pattern.fill(subject)
				// A placeholder matches any subject, so such a key gets a penalty.
				consider(name, 2+levenshtein.ComputeDistance(typed, envName(name)))
			}
			continue
		}
		name := string(k.pattern)
		known := envName(name)
		consider(name, levenshtein.ComputeDistance(typed, known))
		if strings.HasSuffix(known, "_"+typed) || strings.HasSuffix(typed, "_"+known) || known == typed+"_ADDRESS" {
			consider(name, 2) // the right name in the wrong table, or a port's name without ".address"
		}
	}
	return best
}

// phrases returns every sequence of consecutive words in a name.
func phrases(name string) (runs []string) {
	words := word.FindAllString(strings.ToLower(name), -1)
	for from := range words {
		for to := from; to < len(words); to++ {
			runs = append(runs, strings.Join(words[from:to+1], "-"))
		}
	}
	return runs
}
