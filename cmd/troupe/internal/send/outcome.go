package send

import (
	"fmt"
	"strings"
)

// Outcome says how a line ended.
type Outcome string

// The values of Outcome. The first three are final; a line with another may be sent again.
const (
	Committed Outcome = "committed"
	Duplicate Outcome = "duplicate" // it had committed before
	Rejected  Outcome = "rejected"  // by its aggregate, now or before
	Failed    Outcome = "failed"    // it is bad, was refused, or got no answer
	Unsent    Outcome = "unsent"    // an earlier line of its aggregate failed, or the run stopped
)

// Outcomes lists all outcomes.
var Outcomes = []Outcome{Committed, Duplicate, Rejected, Failed, Unsent}

// Result is the outcome of one line.
type Result struct {
	Line      int     `json:"line"`
	Outcome   Outcome `json:"outcome"`
	Aggregate string  `json:"aggregate,omitzero"`
	ID        string  `json:"id,omitzero"`
	RequestID string  `json:"requestId,omitzero"`
	Version   int64   `json:"version,omitzero"`
	// Repeat says that the request id had been decided before.
	Repeat bool `json:"repeat,omitzero"`
	// Code is the code of the service's error. Reason is empty for a line that is unsent only because the run stopped.
	Code   string `json:"code,omitzero"`
	Reason string `json:"reason,omitzero"`
	// Offset is roughly the number of input bytes up to the end of this line.
	Offset int64 `json:"-"`
}

// maxSpans is how many runs of line numbers a summary names for each outcome.
const maxSpans = 8

// Summary adds up results, which come in the order of their lines.
type Summary struct {
	Lines   int
	Repeats int
	Counts  map[Outcome]int

	spans map[Outcome][][2]int // a span beyond maxSpans marks that there are more
	last  Outcome
}

func newSummary() *Summary {
	return &Summary{Counts: map[Outcome]int{}, spans: map[Outcome][][2]int{}}
}

func (s *Summary) add(r *Result) {
	s.Lines++
	s.Counts[r.Outcome]++
	if r.Repeat {
		s.Repeats++
	}
	if spans := s.spans[r.Outcome]; r.Outcome == s.last {
		spans[len(spans)-1][1] = r.Line
	} else if len(spans) <= maxSpans {
		s.spans[r.Outcome] = append(spans, [2]int{r.Line, r.Line})
	}
	s.last = r.Outcome
}

// Numbers names the first lines with an outcome, as in "1-4, 7".
func (s *Summary) Numbers(outcome Outcome) string {
	var parts []string
	for i, span := range s.spans[outcome] {
		switch {
		case i == maxSpans:
			parts = append(parts, "...")
		case span[0] == span[1]:
			parts = append(parts, fmt.Sprint(span[0]))
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", span[0], span[1]))
		}
	}
	return strings.Join(parts, ", ")
}
