package wait

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// Access rules are applied here, where the client waits, since a repeat may come from another
// principal than the first request. Calls for another owner never get here: the saga leaves them out.

func (f *follower) isSubjectToRules() bool { return f.cmd.EndUser && f.waits.config.Rules != nil }

// hides reports whether an outcome is that of a saga's call to an aggregate which the client may not read.
func (f *follower) hides(outcome message.Outcome) bool {
	return f.isSubjectToRules() && outcome.CommandID != f.cmd.ID && !f.waits.config.Rules.MayRead(f.cmd, outcome.Ref.Kind)
}

// redact replaces the rejection that has parked a commit, unless the client may read all aggregates.
// The rejection does not say which one it is from.
func (f *follower) redact(outcome message.Outcome) message.Outcome {
	if f.isSubjectToRules() && !isOwn(outcome.Hop) && outcome.Err != nil && outcome.Err.Decided() && !f.waits.config.Rules.MayReadAll(f.cmd) {
		outcome.Err = domain.ErrParked.Withf("%s/%s has parked the aggregate at version %d", outcome.Hop.Context, outcome.Hop.Subscription, outcome.Version)
	}
	return outcome
}
