package wait

import (
	"slices"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

// maxDerived limits the number of calls that a signal lists.
const maxDerived = 1000

// Signals returns what a wait is told when a subscription has handled a commit. Handled is the
// commit at that hop, calls are in the order in which they were decided, and later is the rest of the chain.
//
// Of the calls that lead on, it tells the first rejection and the first success. Another service
// signals its own hops too, but may have no way back. The subscription's own hop comes last, so
// that no rejection arrives after the wait has ended.
func Signals(handled message.Outcome, calls []message.Outcome, later []domain.Hop) (signals []message.Outcome) {
	onward := onwardCalls(handled.Ref.Tenant, calls, later)
	var told []string
	for _, rejected := range [...]bool{true, false} {
		if i := slices.IndexFunc(onward, func(call message.Outcome) bool { return (call.Err != nil) == rejected }); i >= 0 {
			signals, told = append(signals, ownSignals(onward[i], later)...), append(told, onward[i].CommandID)
		}
	}
	handled.Derived = told // first, so that they are never cut off
	for i := 0; i < len(calls) && len(handled.Derived) < maxDerived; i++ {
		if !slices.Contains(told, calls[i].CommandID) {
			handled.Derived = append(handled.Derived, calls[i].CommandID)
		}
	}
	if len(onward) == 0 && len(later) > 0 {
		handled.Pending = later
	}
	return append(signals, handled)
}

// onwardCalls returns the calls that can reach the next hop. The client may not see those to another tenant.
func onwardCalls(tenant string, calls []message.Outcome, later []domain.Hop) (onward []message.Outcome) {
	for _, call := range calls {
		if call.Ref.Tenant == tenant && Concerns(later, call.Ref.Kind.Context) {
			onward = append(onward, call)
		}
	}
	return onward
}

// ownSignals returns the signals of a decided call: its rejection, or those of the hops that it has reached by itself.
func ownSignals(call message.Outcome, hops []domain.Hop) (signals []message.Outcome) {
	if call.Err != nil {
		return []message.Outcome{call}
	}
	own, _ := split(hops)
	for _, hop := range own {
		signals = append(signals, at(call, hop))
	}
	return signals
}
