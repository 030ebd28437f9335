package saga

import (
	"errors"
	"time"

	"github.com/troupe/troupe/internal/subscription/spec"
)

// Policy says how sagas, projections and timers retry, park and save. A zero field has the default named.
type Policy struct {
	// Attempts is how often a commit is tried before its aggregate is parked: 5.
	Attempts int
	// OverloadAttempts is the separate budget for calls that are answered busy
	// or wait timeout: 20.
	OverloadAttempts int
	// Pause is the first pause between attempts: 100 ms. It doubles, up to 50
	// times that, or 100 times under overload.
	Pause time.Duration
	// SlowRetry is how long a parked aggregate rests before it is tried again:
	// 3 min. That doubles each time, for SlowRetries times in all: 10.
	SlowRetry   time.Duration
	SlowRetries int
	// ProbeInterval is how often a called context that is down is checked: 1 s.
	// While the store is down, the pause between its checks doubles up to 30 times that.
	ProbeInterval time.Duration
	// InFlight bounds the unfinished commits of one subscription in one partition: 1,024.
	InFlight int
	// SaveInterval is how often progress is stored: 1 s. What was handled since is
	// handled again after a crash.
	SaveInterval time.Duration
	// StopTimeout is how long running handlers get when their partition moves or
	// the node stops: 10 s.
	StopTimeout time.Duration
}

// Unrecoverable marks a handler's error as one that another attempt cannot
// mend, so that the aggregate is parked at once.
func Unrecoverable(err error) error {
	if err == nil {
		return nil
	}
	return spec.UnrecoverableError{Err: err}
}

// Why a resume or a skip changed nothing.
var (
	ErrNotParked = errors.New("the aggregate is not parked")
	ErrResuming  = errors.New("the aggregate is being resumed")
)
