package aggregate

import "github.com/troupe/troupe/domain"

// These limit what one command may store and one aggregate may hold. Sizes are in bytes of JSON. They apply only to
// decisions. A load ignores them, so they cannot make a commit unreadable.
const (
	maxEvents    = 1 << 16 // changes to timers included
	maxCommit    = 4 << 20
	maxRejection = 32 << 10
	maxReply     = 32 << 10
	maxState     = 32 << 20

	// stateSlack is how many bytes of events may be applied without measuring a state that is near maxState.
	stateSlack = maxState / 32
)

// bulk returns the size that counts against maxState, as last measured.
func (a *Instance) bulk() int { return a.measured + len(a.timers)*timerOverhead }

// full reports whether the state is beyond maxState. If it is, its bulk is exact.
func (a *Instance) full() bool {
	if a.growth > 0 && a.bulk() > maxState || a.growth > stateSlack && a.bulk()+a.growth > maxState {
		a.Measure()
	}
	return a.bulk() > maxState
}

// withinLimit runs a commit, and fails if it grows a state that was already full. So a full aggregate can still be
// read, changed and emptied.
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
