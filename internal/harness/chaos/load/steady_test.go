package load

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

// stalling is a node that holds the commands to account "0" for a while, and fails one other.
type stalling struct {
	from, until time.Time
	failed      atomic.Bool
}

func (*stalling) Size() int   { return 1 }
func (*stalling) Up(int) bool { return true }

func (s *stalling) Ask(_ int, account string, _ bank.Request, _ time.Duration) bank.Answer {
	switch now := time.Now(); {
	case now.Before(s.from) || !now.Before(s.until):
	case account == "0":
		time.Sleep(s.until.Sub(now))
	case !s.failed.Swap(true):
		return bank.Failure(domain.ErrFailed)
	}
	return bank.Answer{}
}

func TestALapWaitsOutTheGapOfOnePartition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const period, stall = 20 * time.Millisecond, 700 * time.Millisecond
		from := time.Now().Add(5 * period)
		steady := StartSteady(&stalling{from: from, until: from.Add(stall)}, period)
		defer steady.Stop()
		time.Sleep(10 * period)
		lap, err := steady.Lap(t.Context())
		if err != nil || lap.Gap != stall+period || lap.Failed != 1 {
			t.Errorf("got %+v and %v", lap, err)
		}
	})
}
