package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/troupe/troupe"
)

// draft is a config that settings are being laid over. It shares nothing that
// they change with the program's own.
type draft struct {
	troupe.Config
	// database is the store's URL, if it is one, and databaseOrigin where that came from.
	database, databaseOrigin         string
	publicTLS, internalTLS, adminTLS keyPair
	faults                           []error
}

// resolve reports all faults at once.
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

// checkTimeoutsHavePeers catches a misspelt context, whose timeout would count for nothing.
func (d *draft) checkTimeoutsHavePeers(settings layer) {
	for _, context := range slices.Sorted(maps.Keys(d.CallTimeouts)) {
		timeout, isSet := settings[peerTimeout.fill(context)]
		_, hasURL := settings[peerURL.fill(context)]
		if isSet && !hasURL && d.Peers[context] == nil && d.Resolver == nil {
			d.fault(timeout.origin, fmt.Errorf("needs %s", peerURL.fill(context)))
		}
	}
}
