package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/troupe/troupe"
)

// draft is a config to which settings are being applied. Whatever they change is copied first, so the program's own
// config stays as it was.
type draft struct {
	troupe.Config
	// database is the store's URL if the store is a database, and databaseOrigin is the source of that setting.
	database, databaseOrigin         string
	publicTLS, internalTLS, adminTLS keyPair
	faults                           []error
}

// resolve applies the file and the environment to base. The error lists all faults.
func resolve(file string, environment []string, base troupe.Config) (*draft, error) {
	d := &draft{Config: base}
	keys := d.keys()
	settings := d.readFile(keys, file)
	maps.Copy(settings, d.readEnvironment(keys, environment, settings))
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := settings[name].apply(); err != nil {
			d.fault(settings[name].origin, err)
		}
	}
	d.pair(&d.TLS, d.publicTLS, settings, "public")
	d.pair(&d.InternalTLS, d.internalTLS, settings, "internal")
	d.pair(&d.Admin.TLS, d.adminTLS, settings, "admin")
	d.checkTimeoutsHavePeers(settings)
	return d, errors.Join(d.faults...)
}

func (d *draft) fault(origin string, err error) {
	d.faults = append(d.faults, fmt.Errorf("%s: %w", origin, err))
}

// checkTimeoutsHavePeers catches a misspelt context, whose timeout would be silently ignored.
func (d *draft) checkTimeoutsHavePeers(settings layer) {
	for _, context := range slices.Sorted(maps.Keys(d.CallTimeouts)) {
		timeout, isSet := settings[peerTimeout.fill(context)]
		_, hasURL := settings[peerURL.fill(context)]
		if isSet && !hasURL && d.Peers[context] == nil && d.Resolver == nil {
			d.fault(timeout.origin, fmt.Errorf("needs %s", peerURL.fill(context)))
		}
	}
}
