package caller_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func TestNodeThatCouldNotCallItsPeersDoesNotStart(t *testing.T) {
	t.Parallel()
	peers := func(urls ...string) map[string][]string { return map[string][]string{"warehouse": urls} }
	for fault, config := range map[string]troupe.Config{
		`no URL is known for the context "warehouse"`: {},
		`the context "warehouse" has no URL`:          {Peers: peers()},
		`"ftp://a" is not an http or https URL`:       {Peers: peers("ftp://a")},
		`"a:9090" is not an http or https URL`:        {Peers: peers("a:9090")},
		`"http://a?" is not an http or https URL`:     {Peers: peers("http://a?")},
		`"http://:80" is not an http or https URL`:    {Peers: peers("http://:80")},
		`that of "warehouse" must be positive`:        {Peers: peers("http://a"), CallTimeouts: map[string]time.Duration{"warehouse": 0}},
	} {
		config.Store, config.Sagas = memory.New(), []*saga.Saga{relay(addOne, nil)}
		config.Aggregates = []domain.Definition{rig.New(t).Aggregate(rig.NewCounter("sales"), "")}
		_, err := troupe.Start(t.Context(), config)
		assert.ErrorContains(t, err, fault)
	}
}

func TestNodeStartsWithoutLookingForItsPeers(t *testing.T) {
	t.Parallel()
	found := new(registry)
	startSales(rig.New(t), 1, addOne, nil, rig.Portless, func(config *troupe.Config) { config.Peers, config.Resolver = nil, found })
	assert.Zero(t, found.lookups.Load())
}
