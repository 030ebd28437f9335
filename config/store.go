package config

import (
	"errors"
	"regexp"
	"strings"
)

var (
	// In a databaseURL an @ can only end the user's part, so no piece of a password is taken for a host, and shown as one.
	databaseURL = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)
	// What meansDatabase must not become an empty store, in a directory that is named after a password.
	meansDatabase = regexp.MustCompile(`(?i)://|^\W*postgres(ql)?:|:.*@|\b(host|dbname|user|password)\s*=`)
)

var location = textual("location", func(value string) (string, error) {
	if meansDatabase.MatchString(value) && !databaseURL.MatchString(value) {
		return "", errors.New("must be a directory or a postgres:// URL, with any @, /, ? and # in its password percent-encoded")
	}
	return text.parse(value)
})

// locateStore overrides both ways in which the program may have chosen a store.
func (d *draft) locateStore(s setting, location string) {
	d.Store, d.Dir = nil, ""
	if strings.Contains(location, "://") {
		d.database, d.databaseOrigin = location, s.origin
	} else {
		d.Dir = s.path(location)
	}
}
