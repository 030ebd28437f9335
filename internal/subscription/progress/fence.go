package progress

import "strings"

// FenceOf returns the key of a cell that changes with each write of the given one. For a row or an index's
// entry that is its edition's progress, and for any other cell the cell itself. What such keys start with will do too.
func FenceOf(key string) string {
	for _, space := range [...]string{rowSpace, indexSpace} {
		if rest, found := strings.CutPrefix(key, space); found {
			base, rest, _ := strings.Cut(rest, "@")
			edition, _, _ := strings.Cut(rest, "/")
			return projectionSpace + base + "@" + edition
		}
	}
	return key
}
