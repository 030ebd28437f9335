package troupe

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/gateway"
)

// describe gives the gateway the documents that describe the service.
func (s *settings) describe(config *gateway.Config) (err error) {
	config.Manifest, err = domain.NewManifest(s.Service, s.Aggregates).MarshalJSON()
	return err
}
