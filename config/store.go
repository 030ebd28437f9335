package config

import "github.com/troupe/troupe/store/anystore"

// place is where a store is.
type place struct {
	location   string
	isDatabase bool
}

var location = textual("location", func(value string) (place, error) {
	isDatabase, err := anystore.IsDatabase(value)
	return place{value, isDatabase}, err
})

// locateStore overrides both ways in which the program may have chosen a store.
func (d *draft) locateStore(s setting, at place) {
	d.Store, d.Dir = nil, ""
	if at.isDatabase {
		d.database, d.databaseOrigin = at.location, s.origin
	} else {
		d.Dir = s.path(at.location)
	}
}
