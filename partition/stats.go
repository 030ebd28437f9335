package partition

import (
	"math"
	"time"

	"github.com/troupe/troupe/domain"
)

const (
	// sampleEvery is how many of a partition's commands pass for each one that is timed.
	sampleEvery = 16

	// LatencyBuckets is the length of [Stats.Latency].
	LatencyBuckets = 44
	firstBound     = 25 * time.Microsecond
)

// LatencyBound returns the upper end of a bucket. Every second one is twice as
// high, up to beyond the longest wait.
func LatencyBound(bucket int) time.Duration {
	return time.Duration(float64(firstBound) * math.Exp2(float64(bucket)/2))
}

func latencyBucket(d time.Duration) int {
	return min(int(math.Ceil(2*math.Log2(float64(max(d, firstBound))/float64(firstBound)))), LatencyBuckets-1)
}

// Stats is what a host has counted since it started. A command counts where it is
// decided or turned away, and so once in the cluster. Reads do not count.
type Stats struct {
	Started time.Time
	// Committed includes the commands that succeeded without events.
	Committed, Rejected, Duplicate, Failed, Busy uint64
	// InFlight is how many commands and reads are admitted and not finished.
	InFlight int
	// Latency counts a sample of commands by the time from admission to outcome.
	Latency [LatencyBuckets]uint64
}

// Stats sums up the partitions, each as of its own moment.
func (h *Host) Stats() Stats {
	sum := Stats{Started: h.owners[0].gate.tally.Started}
	for _, o := range h.owners {
		o.gate.mu.Lock()
		part, inFlight := o.gate.tally.Stats, o.gate.count
		o.gate.mu.Unlock()
		sum.Committed += part.Committed
		sum.Rejected += part.Rejected
		sum.Duplicate += part.Duplicate
		sum.Failed += part.Failed
		sum.Busy += part.Busy
		sum.InFlight += inFlight
		for i, count := range part.Latency {
			sum.Latency[i] += count
		}
	}
	return sum
}

// turnAway counts a command that got to no gate, and returns its outcome.
func (h *Host) turnAway(cmd *Command, refusal *domain.Error) Outcome {
	o, _ := h.locate(cmd.Ref)
	outcome := Failure(refusal)
	o.gate.mu.Lock()
	defer o.gate.mu.Unlock()
	o.gate.tally.count(cmd, outcome)
	return outcome
}

// tally is one partition's share of the stats. Its gate's mutex guards it, which
// every command takes anyway, so counting costs no lock or atomic of its own.
type tally struct {
	admitted uint64
	Stats
}

func (t *tally) begin(j *job) {
	if j.cmd.IsRead() {
		return
	}
	if t.admitted%sampleEvery == 0 {
		j.sampledAt = max(time.Since(t.Started), 1)
	}
	t.admitted++
}

func (t *tally) end(j *job, outcome Outcome) {
	t.count(j.cmd, outcome)
	if j.sampledAt != 0 {
		t.Latency[latencyBucket(time.Since(t.Started)-j.sampledAt)]++
	}
}

func (t *tally) count(cmd *Command, outcome Outcome) {
	switch err := outcome.Err; {
	case cmd.IsRead():
	case outcome.Duplicate:
		t.Duplicate++
	case err == nil:
		t.Committed++
	case err.Rejected:
		t.Rejected++
	case err.Is(domain.ErrBusy):
		t.Busy++
	case !err.Is(domain.ErrClosing): // another node gets that one
		t.Failed++
	}
}
