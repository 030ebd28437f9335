package core

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// target is a context that sagas call. While aggregates are parked for want of it,
// one probe at a time watches for its return.
type target struct {
	alarm    *alarm
	watching bool
	// A context can answer probes and still fail calls. So unless it was seen to
	// be down, each wake-up that comes soon after another waits twice as long.
	seenDown bool
	lastWake time.Time
	wakes    int
}

// await probes a context, and resumes the aggregates that await it once it answers. Code is why one of them was parked.
func (s *sagas) await(context, code string) {
	t := s.targets[context]
	if t == nil {
		t = &target{}
		t.alarm = s.alarms.new(func() {
			probe := &Probe{Context: context}
			probe.await(func() { s.probed(t, probe) })
			s.emit(probe)
		})
		s.targets[context] = t
	}
	t.seenDown = t.seenDown || code == domain.ErrPeerUnavailable.Error() || code == domain.ErrClosing.Error()
	if !t.watching {
		t.watching = true
		t.alarm.ringBy(s.now.Add(s.config.Policy.ProbeInterval))
	}
}

func (s *sagas) probed(t *target, probe *Probe) {
	policy, rested := &s.config.Policy, s.now.Sub(t.lastWake)
	if t.seenDown = t.seenDown || !probe.Up; t.seenDown || rested > 2*policy.SlowRetry {
		t.wakes = 0
	}
	if !probe.Up || rested < doubled(policy.ProbeInterval, t.wakes, policy.SlowRetry) {
		t.alarm.ringBy(s.now.Add(policy.ProbeInterval))
		return
	}
	t.watching, t.seenDown, t.lastWake = false, false, s.now
	t.wakes++
	s.rescanParked(probe.Context)
}
