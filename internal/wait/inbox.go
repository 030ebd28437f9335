package wait

import (
	"slices"
	"sync"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// maxSignals limits the signals that one wait keeps. Those that end the wait or lead to further commands are kept
// up to twice that limit.
const maxSignals = 1024

// inbox holds the signals of one wait. They may come in any order, and more than once. For example, a saga's own
// hop is reached after those of the commands that it calls.
type inbox struct {
	arrived chan struct{}

	mu       sync.Mutex
	outcomes []message.Outcome
}

func newInbox() *inbox { return &inbox{arrived: make(chan struct{}, 1)} }

func (b *inbox) put(outcome message.Outcome) {
	limit := maxSignals
	if outcome.Err != nil || !isOwn(outcome.Hop) {
		limit *= 2
	}
	b.mu.Lock()
	if len(b.outcomes) < limit {
		b.outcomes = append(b.outcomes, outcome)
	}
	b.mu.Unlock()
	select {
	case b.arrived <- struct{}{}:
	default:
	}
}

// find returns an outcome by which one of the given commands reached the hop. An
// outcome of an error comes first: one of them may have been rejected on its
// way there, or parked at it.
func (b *inbox) find(hop domain.Hop, commandIDs []string) (found message.Outcome, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, outcome := range b.outcomes {
		reached := satisfies(outcome.Hop, hop)
		ended := outcome.Err != nil && (reached || isOwn(outcome.Hop))
		if (ended || reached && !ok) && slices.Contains(commandIDs, outcome.CommandID) {
			if found, ok = outcome, true; ended {
				break
			}
		}
	}
	return found, ok
}
