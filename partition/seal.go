package partition

import (
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
)

// A decide function gets a copy of the state, but not of its maps, slices and pointers.
// Changing those would make the live state differ from the replayed one, and a snapshot
// would keep that. So such a state is sealed after each commit, and the seal
// is checked before and after each decision.
const (
	// freeSteps is the size of a state up to which every decision is checked.
	freeSteps = 256
	// stepsPerSecond is what one command's checks of larger states may cost on a node: some hundredths of a core.
	stepsPerSecond = 1 << 20
)

var errMeddled = errors.New("its state changed between two commands: a decide or apply function " +
	"has kept a pointer, slice or map of it, or has put one into it that others use")

func errMutated(cmd *Command) error {
	return plainError{domain.ErrFailed.Withf("the decide function of %s changed the state that it was given", cmd.Name)}
}

// reseal seals the state as it is, and reports whether the seal before, if any, still held.
func (m *image) reseal() (held bool) {
	before := m.seal.Sum
	m.seal = m.kind.State.Fingerprint(m.state)
	m.growth = max(m.growth, m.seal.Size-m.measured) // a small event can make a large state
	return before == 0 || before == m.seal.Sum || m.kind.State.Wavers(m.state, m.seal)
}

// vigil says which of one command's decisions are checked. Each command has its own
// allowance, so a frequent one does not use up that of a rare one.
type vigil struct {
	allowance *rate.Limiter
	caught    atomic.Bool // it has changed a state, so all are
}

func newVigil() *vigil { return &vigil{allowance: rate.NewLimiter(stepsPerSecond, stepsPerSecond)} }

// affords reports whether to check a decision on the state that last had the seal.
func (v *vigil) affords(seal model.Fingerprint, now time.Time) bool {
	return seal.Steps <= freeSteps || v.caught.Load() || v.allowance.AllowN(now, min(seal.Steps, stepsPerSecond))
}
