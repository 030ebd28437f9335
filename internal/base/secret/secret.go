// Package secret keeps passwords and keys out of errors that quote a setting.
package secret

import "regexp"

var suspect = regexp.MustCompile(`[@=\n]|[?#].|://[^/]*:\d*[^\d/]`)

// MayBeIn reports whether text may hold a URL's password or query, however
// malformed the URL is, or PEM.
func MayBeIn(text string) bool { return suspect.MatchString(text) }
