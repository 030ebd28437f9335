package config

import (
	"maps"
	"slices"
)

const (
	peerURL     pattern = "wow.peers.<context>.url"
	peerTimeout pattern = "wow.peers.<context>.timeout"
	permit      pattern = "permits.<service>"
)

// key is the name of a setting, with the function that applies its value.
type key struct {
	pattern pattern
	// kind is the value's type, as docs/configuration.md names it.
	kind string
	set  func(setting) error
	// The value of a secret key is never shown. An inFile key takes a path, and its value is the content of that file.
	secret, inFile bool
}

// keys returns all keys, which write to d.
func (d *draft) keys() []key {
	limits, timeouts, policy := &d.Limits, &d.Timeouts, &d.Subscriptions
	return slices.Concat([]key{
		field("service", serviceName, &d.Service),
		field("snapshot-interval", count, &d.SnapshotInterval),
		field("state-check", stateCheck, &d.StateCheck),
		field("trusted-network", boolean, &d.TrustedNetwork),

		field("public.address", address, &d.Public),
		field("public.open", boolean, &d.Open),
		field("public.publish-manifest", boolean, &d.PublishManifest),
		field("public.batches", boolean, &d.PublicBatches),

		field("internal.address", address, &d.Internal),
		field("internal.advertise", hostAndPort, &d.AdvertiseInternal),
		assign("internal.tls.server-name", text, func(_ setting, name string) { cloneTLS(&d.InternalTLS).ServerName = name }),
		fromFile(assign("internal.tls.ca-file", authorities, d.trust)),

		field("gossip.address", address, &d.Gossip),
		field("gossip.advertise", address, &d.AdvertiseGossip),
		field("gossip.seeds", listOf(hostAndPort), &d.Seeds),

		field("admin.address", address, &d.Admin.Address),
		field("admin.open", boolean, &d.Admin.Open),
		field("telemetry.prometheus", boolean, &d.Telemetry.Prometheus),

		entry(peerURL, nonEmpty(listOf(baseURL)), &d.Peers),
		entry(peerTimeout, duration, &d.CallTimeouts),
		entry(permit, listOf(commandPattern), &d.Permits),

		field("limits.commands", count, &limits.Commands),
		field("limits.commands-per-aggregate", count, &limits.CommandsPerAggregate),
		field("limits.command-bytes", size, &limits.CommandBytes),
		field("limits.forwards-per-peer", count, &limits.ForwardsPerPeer),
		field("limits.slots-per-peer", count, &limits.SlotsPerPeer),
		field("limits.calls-per-context", count, &limits.CallsPerContext),
		field("limits.watchers", count, &limits.Watchers),
		field("limits.cache-bytes", size, &limits.CacheBytes),

		field("timeouts.forward", duration, &timeouts.Forward),
		field("timeouts.grace", duration, &timeouts.Grace),
		field("timeouts.connect", duration, &timeouts.Connect),
		field("timeouts.silence", duration, &timeouts.Silence),
		field("timeouts.call", duration, &timeouts.Call),
		field("timeouts.call-connect", duration, &timeouts.CallConnect),
		field("timeouts.drain", duration, &timeouts.Drain),
		field("timeouts.probe", duration, &timeouts.Probe),
		field("timeouts.poll", duration, &timeouts.Poll),

		field("subscriptions.attempts", count, &policy.Attempts),
		field("subscriptions.overload-attempts", count, &policy.OverloadAttempts),
		field("subscriptions.pause", duration, &policy.Pause),
		field("subscriptions.slow-retry", duration, &policy.SlowRetry),
		field("subscriptions.slow-retries", count, &policy.SlowRetries),
		field("subscriptions.timeout", duration, &policy.Timeout),
		field("subscriptions.concurrency", count, &policy.Concurrency),
		field("subscriptions.probe-interval", duration, &policy.ProbeInterval),
		field("subscriptions.in-flight", count, &policy.InFlight),
		field("subscriptions.save-interval", duration, &policy.SaveInterval),
		field("subscriptions.stop-timeout", duration, &policy.StopTimeout),
	},
		secretKeys(assign("store", location, d.locateStore)),
		secretKeys(field("gossip.keys", nonEmpty(listOf(gossipKey)), &d.GossipKeys)),
		secretKeys(field("admin.token", text, &d.Admin.Token)),
		d.publicTLS.keys("public"), d.internalTLS.keys("internal"), d.adminTLS.keys("admin"),
	)
}

func assign[T any](name pattern, kind kind[T], use func(setting, T)) key {
	return key{pattern: name, kind: kind.name, set: func(s setting) error {
		value, err := kind.parse(s.value)
		if err == nil {
			use(s, value)
		}
		return err
	}}
}

func field[T any](name pattern, kind kind[T], to *T) key {
	return assign(name, kind, func(_ setting, value T) { *to = value })
}

// entry is a key that sets one entry of a map, and keeps the others.
func entry[T any, M ~map[string]T](name pattern, kind kind[T], to *M) key {
	return assign(name, kind, func(s setting, value T) {
		entries := M{}
		maps.Copy(entries, *to)
		entries[s.subject], *to = value, entries
	})
}

func fromFile(k key) key {
	k.kind, k.inFile = "path", true
	return k
}

// secretKeys marks a key as secret, and returns it with a second key that reads the value from a file.
func secretKeys(k key) []key {
	k.secret = true
	twin := fromFile(k)
	twin.pattern += fileSuffix
	return []key{k, twin}
}
