package config

import "github.com/troupe/troupe/store/anystore"

// place is the location of a store.
type place struct {
	location   string
	isDatabase bool
}

var location = textual("location", func(value string) (place, error) {
	isDatabase, err := anystore.IsDatabase(value)
	return place{value, isDatabase}, err
})

// locateStore sets the store's location. It overrides both the Store and the Dir that the program may have set.
func (d *draft) locateStore(s setting, at place) {
	d.Store, d.Dir = nil, ""
	if at.isDatabase {
		d.database, d.databaseOrigin = at.location, s.origin
	} else {
		d.Dir = s.path(at.location)
	}
}
