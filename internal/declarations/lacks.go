package declarations

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe/troupe/deploy"
)

// Lack is a thing or a field that one build does not have.
type Lack struct {
	deploy.Finding
	// Stranded says that no running build has it either.
	Stranded bool
}

// Lacks lists what the build with a number lacks, given the numbers of those that are running.
func (l *Ledger) Lacks(build int, running []int) (lacks []Lack) {
	add := func(finding deploy.Finding, has func(build int) bool) {
		lacks = append(lacks, Lack{finding, !slices.ContainsFunc(running, has)})
	}
	for _, t := range l.Lacking(build) {
		add(l.Held(t), func(other int) bool { return l.Declares(other, t) })
	}
	for _, t := range l.Things {
		if !l.Declares(build, t) {
			continue
		}
		for _, path := range t.fieldsAfter(build) {
			add(held(deploy.Field, l.LatestName(t)+":"+path), func(other int) bool { return l.Declares(other, t) && other >= t.Added[path] })
		}
	}
	return lacks
}

// fieldsAfter lists those that came after the build with a number and are not ignored. It leaves out what lies within another.
func (t *Thing) fieldsAfter(build int) []string {
	later := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Added)), func(path string) bool { return t.Added[path] <= build })
	return slices.DeleteFunc(slices.Clone(later), func(path string) bool {
		field := t.Shape.field(path)
		return field == nil || field.Ignored || slices.ContainsFunc(later, func(outer string) bool { return strings.HasPrefix(path, outer+".") })
	})
}
