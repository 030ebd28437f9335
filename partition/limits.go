package partition

import "github.com/troupe/troupe/domain"

// What one command may store, and one aggregate hold; sizes are in bytes of JSON. They bind
// decisions only. A load ignores them, so none of them can make a commit unreadable.
const (
	maxEvents    = 1 << 16 // changes to timers included
	maxCommit    = 4 << 20
	maxRejection = 32 << 10
	maxState     = 32 << 20

	// stateSlack is how many bytes of events may pass unmeasured near maxState.
	stateSlack = maxState / 32
)

// bulk is what counts against maxState, as of the last measure.
func (m *image) bulk() int { return m.measured + len(m.timers)*timerOverhead }

// full reports whether the state is beyond maxState. If it is, its bulk is exact.
func (m *image) full() bool {
	if m.growth > 0 && m.bulk() > maxState || m.growth > stateSlack && m.bulk()+m.growth > maxState {
		m.measure()
	}
	return m.bulk() > maxState
}

// withinLimit runs a commit, and fails if that has added to a state that was full.
// So a full aggregate can still be read, changed and emptied.
func (m *image) withinLimit(commit func() error) error {
	full := m.full()
	before := m.bulk()
	if err := commit(); err != nil || !full {
		return err
	}
	if m.measure(); m.bulk() > before {
		return plainError{domain.ErrFailed.Withf("the state is larger than %d bytes, and the command would add to it", maxState)}
	}
	return nil
}
