package owner

import (
	"math"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

const (
	// sampleEvery says that one in this many of a partition's commands is timed.
	sampleEvery = 16

	// LatencyBuckets is the length of [Stats.Latency].
	LatencyBuckets = 44
	firstBound     = 25 * time.Microsecond
)

// LatencyBound returns the upper bound of a bucket. The bounds double every two buckets, and end above the longest
// wait.
func LatencyBound(bucket int) time.Duration {
	return time.Duration(float64(firstBound) * math.Exp2(float64(bucket)/2))
}

func latencyBucket(d time.Duration) int {
	return min(int(math.Ceil(2*math.Log2(float64(max(d, firstBound))/float64(firstBound)))), LatencyBuckets-1)
}

// Stats counts commands where they are decided or turned away, and so each once in the cluster. Reads do not count.
type Stats struct {
	// Committed includes the commands that succeeded without events.
	Committed, Rejected, Duplicate, Failed, Busy uint64
	// InFlight is how many commands and reads are admitted and not finished.
	InFlight int
	// Latency counts a sample of commands by the time from admission to outcome.
	Latency [LatencyBuckets]uint64
}

// Add adds another partition's figures.
func (s *Stats) Add(other Stats) {
	s.Committed += other.Committed
	s.Rejected += other.Rejected
	s.Duplicate += other.Duplicate
	s.Failed += other.Failed
	s.Busy += other.Busy
	s.InFlight += other.InFlight
	for i, count := range other.Latency {
		s.Latency[i] += count
	}
}

func (s *Stats) count(cmd *message.Command, outcome *message.Outcome) {
	switch err := outcome.Err; {
	case cmd.IsRead():
	case outcome.Duplicate:
		s.Duplicate++
	case err == nil:
		s.Committed++
	case err.Rejected:
		s.Rejected++
	case err.Is(domain.ErrBusy):
		s.Busy++
	case !err.Is(domain.ErrClosing): // such a command is counted on another node
		s.Failed++
	}
}
