package rig

import "go.uber.org/goleak"

// IgnoreLastProbe is for the leak check of tests whose nodes gossip at the default pace. Memberlist cannot cancel a
// probe, so one of a peer that has just stopped outlives its node by a second or so, and the check waits only half of that.
func IgnoreLastProbe() goleak.Option {
	return goleak.IgnoreTopFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode")
}
