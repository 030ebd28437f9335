// Package subscription runs the sagas, projections and timers of a node.
//
// Each rides on a subscription, which hands it the commits in order for each
// aggregate, and concurrently across aggregates. A commit that keeps failing
// parks its aggregate, durably, and holds up no other.
//
// The [Engine] has a consumer for each subscription, and that has a runner, an
// actor, for each partition. While the node owns the partition, the runner has a
// session, and that has a track for each aggregate with unfinished commits.
package subscription
