package aggregate

import "github.com/troupe/troupe/domain"

// What one command may store, and one aggregate hold; sizes are in bytes of JSON. They bind
// decisions only. A load ignores them, so none of them can make a commit unreadable.
const (
	maxEvents    = 1 << 16 // changes to timers included
	maxCommit    = 4 << 20
	maxRejection = 32 << 10
	maxReply     = 32 << 10
	maxState     = 32 << 20

	// stateSlack is how many bytes of events may pass unmeasured near maxState.
	stateSlack = maxState / 32
)

// bulk is what counts against maxState, as of the last measure.
func (a *Instance) bulk() int { return a.measured + len(a.timers)*timerOverhead }

// full reports whether the state is beyond maxState. If it is, its bulk is exact.
func (a *Instance) full() bool {
	if a.growth > 0 && a.bulk() > maxState || a.growth > stateSlack && a.bulk()+a.growth > maxState {
		a.Measure()
	}
	return a.bulk() > maxState
}

// withinLimit runs a commit, and fails if that has added to a state that was full.
// So a full aggregate can still be read, changed and emptied.
func (a *Instance) withinLimit(commit func() error) error {
	full := a.full()
	before := a.bulk()
	if err := commit(); err != nil || !full {
		return err
	}
	if a.Measure(); a.bulk() > before {
		return publicError{domain.ErrFailed.Withf("the state is larger than %d bytes, and the command would add to it", maxState)}
	}
	return nil
}
