// Package sim runs whole nodes in one goroutine, in virtual time and from one seeded queue of
// events, so that a seed replays exactly. It is a second shell around the real cores: owners,
// routers, channels and subscriptions. See docs/simulation.md.
//
//	the run        world, setup, storm, faults, broken
//	users' code    service, build, behaviour, handlers, erasure
//	outside        database, network, socket, membership, client, operator, feed
//	a node         node, mailbox, router, channel, server, host, owner, committer, watchdog, subscriptions
//	the checks     model, linearizable, command, logindex, stored, and each file whose name starts with check
package sim
