package troupe

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/internal/subscription"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/remote/wire"
)

// settings is a [Config] with its defaults filled in, checked and parsed.
type settings struct {
	Config
	catalog *aggregate.Catalog
	// The node does not listen on an address that is left invalid.
	public, internal, gossip netip.AddrPort
	// advertised holds the addresses at which others reach the internal port and gossip. A port may be 0, and host
	// is empty if it is unknown.
	advertised struct {
		host   string
		port   uint16
		gossip netip.AddrPort
	}
	faults []error
}

// newSettings fills in a config's defaults and validates it. The error lists all faults.
func newSettings(config Config) (*settings, error) {
	s := &settings{Config: config}
	s.Logger = cmp.Or(s.Logger, slog.Default())
	s.prepareNumbers()
	s.prepareTLS()
	s.prepareAddresses()
	s.prepareAdmin()
	s.preparePeers()
	s.prepareModel()
	if s.Store != nil && s.Dir != "" {
		s.fault("Dir", "cannot be set beside Store")
	}
	s.Dir = cmp.Or(s.Dir, "troupe-data")
	if err := errors.Join(s.faults...); err != nil {
		return nil, fmt.Errorf("troupe: bad config:\n%w", err)
	}
	return s, nil
}

func (s *settings) fault(field, format string, args ...any) {
	s.faults = append(s.faults, fmt.Errorf("%s: %s", field, fmt.Sprintf(format, args...)))
}

func positive[T int | int64 | time.Duration](s *settings, field string, value *T, byDefault T) {
	if *value < 0 {
		s.fault(field, "must be positive, not %v", *value)
	}
	*value = cmp.Or(*value, byDefault)
}

func (s *settings) prepareNumbers() {
	limits, timeouts, policy := &s.Limits, &s.Timeouts, &s.Subscriptions
	positive(s, "SnapshotInterval", &s.SnapshotInterval, 100)
	if s.StateCheck > CheckNever {
		s.faults = append(s.faults, fmt.Errorf("StateCheck is %d, which is none of its constants", s.StateCheck))
	}
	positive(s, "Limits.Commands", &limits.Commands, 4096)
	positive(s, "Limits.CommandsPerAggregate", &limits.CommandsPerAggregate, 1024)
	positive(s, "Limits.CommandBytes", &limits.CommandBytes, 128<<20)
	positive(s, "Limits.ForwardsPerPeer", &limits.ForwardsPerPeer, 1024)
	positive(s, "Limits.SlotsPerPeer", &limits.SlotsPerPeer, 512)
	positive(s, "Limits.CallsPerContext", &limits.CallsPerContext, 512)
	positive(s, "Limits.Watchers", &limits.Watchers, s.defaultWatchers())
	positive(s, "Limits.CacheBytes", &limits.CacheBytes, 128<<20)
	if limits.CommandBytes > 0 && limits.CommandBytes < message.MaxSize {
		s.fault("Limits.CommandBytes", "must be at least %d, or the largest command would be busy for ever", message.MaxSize)
	}

	positive(s, "Timeouts.Forward", &timeouts.Forward, 10*time.Second)
	positive(s, "Timeouts.Grace", &timeouts.Grace, 2*time.Second)
	positive(s, "Timeouts.Connect", &timeouts.Connect, 5*time.Second)
	positive(s, "Timeouts.Silence", &timeouts.Silence, 2*time.Second)
	positive(s, "Timeouts.Call", &timeouts.Call, 10*time.Second)
	positive(s, "Timeouts.CallConnect", &timeouts.CallConnect, 2*time.Second)
	positive(s, "Timeouts.Drain", &timeouts.Drain, 10*time.Second)
	positive(s, "Timeouts.Probe", &timeouts.Probe, time.Second)
	positive(s, "Timeouts.Poll", &timeouts.Poll, 250*time.Millisecond)

	positive(s, "Subscriptions.Attempts", &policy.Attempts, 5)
	positive(s, "Subscriptions.OverloadAttempts", &policy.OverloadAttempts, 20)
	positive(s, "Subscriptions.Pause", &policy.Pause, 100*time.Millisecond)
	positive(s, "Subscriptions.SlowRetry", &policy.SlowRetry, 3*time.Minute)
	positive(s, "Subscriptions.SlowRetries", &policy.SlowRetries, 10)
	positive(s, "Subscriptions.Timeout", &policy.Timeout, 0)
	positive(s, "Subscriptions.Concurrency", &policy.Concurrency, 1024)
	positive(s, "Subscriptions.ProbeInterval", &policy.ProbeInterval, time.Second)
	positive(s, "Subscriptions.InFlight", &policy.InFlight, 1024)
	positive(s, "Subscriptions.SaveInterval", &policy.SaveInterval, time.Second)
	positive(s, "Subscriptions.StopTimeout", &policy.StopTimeout, 10*time.Second)
}

func (s *settings) preparePeers() {
	switch {
	case s.Resolver == nil:
		var err error
		if s.Resolver, err = discovery.Static(s.Peers); err != nil {
			s.fault("Peers", "%v", err)
		}
	case len(s.Peers) > 0:
		s.fault("Peers", "cannot be set beside Resolver")
	default:
		s.Resolver = &checkedResolver{s.Resolver, s.bypassesTLS, s.Logger, rate.Sometimes{Interval: time.Minute}}
	}
	for _, context := range slices.Sorted(maps.Keys(s.Peers)) {
		if slices.ContainsFunc(s.Peers[context], s.bypassesTLS) {
			s.fault("Peers", plainCallsFault, context)
		}
	}
	s.CallTimeouts = maps.Clone(s.CallTimeouts)
	for _, context := range slices.Sorted(maps.Keys(s.CallTimeouts)) {
		if timeout := s.CallTimeouts[context]; timeout <= 0 {
			s.fault("CallTimeouts", "that of %q must be positive, not %s", context, timeout)
		}
	}
	for _, fault := range s.Permits.Check() {
		s.fault("Permits", "%v", fault)
	}
}

func (s *settings) prepareModel() {
	var err error
	s.catalog, err = aggregate.NewCatalog(s.Aggregates)
	s.faults = append(append(s.faults, err), subscription.Check(s.Sagas, s.Projections, s.catalog, s.Resolver.Reaches)...)
	for _, fault := range declarations.CheckChanges(s.Changes) {
		s.fault("Changes", "%v", fault)
	}
	if s.Service != "" && !wire.IsServiceName(s.Service) {
		s.fault("Service", "%q must be letters, digits, dots, dashes and underscores", s.Service)
	}
	if s.Service == "" && len(s.Aggregates) > 0 && s.Aggregates[0] != nil {
		s.Service = s.Aggregates[0].Kind().Context
	}
	s.Service = cmp.Or(s.Service, "troupe")
}
