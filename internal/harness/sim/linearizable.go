package sim

import (
	"fmt"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/troupe/troupe/domain"
)

// maxSearchSteps bounds porcupine's search, which can grow exponentially. A timeout would not replay.
const maxSearchSteps = 200_000

// searchState is an aggregate after some of its operations. Seen counts those among them that saw its latest version.
type searchState struct {
	*fold
	seen int
}

// checkLinearizable has porcupine look for an order of an aggregate's operations that the model accepts.
//
// A version never comes back, so all operations that saw one must come before the commit of the next.
// Refusing that commit until they have loses no valid order, and spares the search nearly all its dead ends.
func (w *World) checkLinearizable(ref domain.Ref, operations []porcupine.Operation) {
	saw := map[int64]int{}
	for _, o := range operations {
		if v := o.Output.(verdict); v.seesVersion() {
			saw[v.version]++
		}
	}
	steps := 0
	found := porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return searchState{fold: &fold{}} },
		Step: func(state, input, output any) (bool, any) {
			before, told := state.(searchState), output.(verdict)
			if steps++; steps > maxSearchSteps || told.commits && before.seen < saw[before.verdict.version] {
				return false, nil
			}
			after, due := before.decide(input.(*command))
			if told.commits {
				before.seen = 0
			} else if told.seesVersion() {
				before.seen++
			}
			return due == told, searchState{after, before.seen}
		},
		// Each verdict names its version, so the same operations make the same state in any order that the model accepts.
		Equal: func(a, b any) bool { return a.(searchState).verdict.version == b.(searchState).verdict.version },
	}, operations)
	if steps > maxSearchSteps {
		w.violate("no order of the history of %s is found in %d steps:%s", label(ref), maxSearchSteps, describeHistory(operations))
	} else if !found {
		w.violate("the history of %s is not linearizable:%s", label(ref), describeHistory(operations))
	}
}

// seesVersion reports whether a verdict can be given only at its version, and leaves that as it is.
func (v verdict) seesVersion() bool {
	return !v.commits && !v.duplicate && v.text != saysDeleted && v.code != domain.ErrRequestIDReused.Error()
}

func describeHistory(operations []porcupine.Operation) string {
	var text strings.Builder
	for _, o := range operations {
		fmt.Fprintf(&text, "\n\t%s, from tick %d to %d: %s", o.Input.(*command).ID, o.Call, o.Return, o.Output)
	}
	return text.String()
}
