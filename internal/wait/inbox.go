package wait

import (
	"slices"
	"sync"

	"github.com/troupe/troupe/domain"
)

// maxSignals bounds the reports that one wait keeps. Those that would end the
// wait, or lead it on, have as many places again.
const maxSignals = 1024

// inbox holds the signals of one wait. They come in any order and may repeat: a
// saga's own hop, for one, is reached after those of the commands that it calls.
type inbox struct {
	arrived chan struct{}

	mu      sync.Mutex
	reports []Report
}

func newInbox() *inbox { return &inbox{arrived: make(chan struct{}, 1)} }

func (b *inbox) put(report Report) {
	limit := maxSignals
	if report.Err != nil || !isOwn(report.Hop) {
		limit *= 2
	}
	b.mu.Lock()
	if len(b.reports) < limit {
		b.reports = append(b.reports, report)
	}
	b.mu.Unlock()
	select {
	case b.arrived <- struct{}{}:
	default:
	}
}

// find returns a report by which one of the given commands reached the hop. A
// report of an error comes first: one of them may have been rejected on its
// way there, or parked at it.
func (b *inbox) find(hop domain.Hop, commandIDs []string) (found Report, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, report := range b.reports {
		reached := satisfies(report.Hop, hop)
		ended := report.Err != nil && (reached || isOwn(report.Hop))
		if (ended || reached && !ok) && slices.Contains(commandIDs, report.CommandID) {
			if found, ok = report, true; ended {
				break
			}
		}
	}
	return found, ok
}
