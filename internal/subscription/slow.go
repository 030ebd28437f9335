package subscription

import (
	"time"

	"github.com/troupe/troupe/domain"
)

// slowHandler is how long a saga's handler runs before the log names it, and how often it does so.
// Nothing more is done: a handler may be waiting for good reason.
const slowHandler = time.Minute

type runningHandler struct {
	version int64
	since   time.Time
}

func (r *runner) isRunning(ref domain.Ref) bool {
	_, running := r.running[ref]
	return running
}

// reportSlowHandlers names the one that has run longest.
func (r *runner) reportSlowHandlers() {
	if len(r.running) == 0 {
		return
	}
	now := time.Now()
	var slowest domain.Ref
	oldest := runningHandler{since: now}
	for ref, handler := range r.running {
		if handler.since.Before(oldest.since) {
			slowest, oldest = ref, handler
		}
	}
	if due := oldest.since.Add(slowHandler); due.After(now) {
		r.slowAlarm.RingBy(due)
		return
	}
	r.consumer.stalls.Do(func() {
		r.logger.Warn("a handler has not returned", "aggregate", slowest, "version", oldest.version, "after", now.Sub(oldest.since).Round(time.Second))
	})
	r.slowAlarm.RingBy(now.Add(slowHandler))
}
