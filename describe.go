package troupe

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/ops/openapi"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/wire"
)

// OpenAPI returns the OpenAPI 3.1 document of a service's public port, as JSON.
// It starts nothing, and needs only the config's name and declarations.
func OpenAPI(config Config) ([]byte, error) {
	s, err := declarationSettings(config)
	if err != nil {
		return nil, err
	}
	return openapi.Document(s.Service, s.Aggregates, subscription.Outline(s.Sagas, s.Projections))
}

// declarationSettings checks only a config's name and declarations.
func declarationSettings(config Config) (*settings, error) {
	s := &settings{Config: config}
	s.Resolver = reachesAll{}
	s.prepareModel()
	if err := errors.Join(s.faults...); err != nil {
		return nil, fmt.Errorf("troupe: bad config:\n%w", err)
	}
	return s, nil
}

// reachesAll is a resolver that claims to know every context, so that declarations can be checked without the
// peers' addresses.
type reachesAll struct{ discovery.EndpointResolver }

func (reachesAll) Reaches(string) bool { return true }

// documents returns the documents that describe the service, by path. Each is generated on first use, so that none
// can delay or fail the start.
func (s *settings) documents() map[string]func() ([]byte, error) {
	aggregates, subscriptions := slices.Clone(s.Aggregates), subscription.Outline(s.Sagas, s.Projections)
	return map[string]func() ([]byte, error){
		wire.PathManifest: sync.OnceValues(func() ([]byte, error) {
			return domain.NewManifest(s.Service, aggregates, subscriptions...).MarshalJSON()
		}),
		wire.PathOpenAPI: sync.OnceValues(func() ([]byte, error) { return openapi.Document(s.Service, aggregates, subscriptions) }),
	}
}
