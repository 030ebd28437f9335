// Package secret keeps passwords and keys out of errors that quote a setting.
package secret

import "regexp"

var suspect = regexp.MustCompile(`[@=\n]|[?#].|://[^/]*:\d*[^\d/]`)

// MayBeIn reports whether text may hold PEM, or the password or query of a URL, even a malformed one.
func MayBeIn(text string) bool { return suspect.MatchString(text) }
