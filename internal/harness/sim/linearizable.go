package sim

import (
	"fmt"
	"slices"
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
	// expiring lists the expiries of those among them that have one: see [World.expiryOf].
	expiring []int64
}

// checkLinearizable has porcupine look for an order of an aggregate's operations that the model accepts.
//
// A version never comes back, so all operations that saw one must come before the commit of the next.
// Refusing that commit until they have loses no valid order, and spares the search nearly all its dead ends.
func (w *World) checkLinearizable(ref domain.Ref, operations []porcupine.Operation) {
	saw, expiries := map[int64]int{}, map[any]int64{}
	for _, o := range operations {
		if v := o.Output.(verdict); v.seesVersion() {
			saw[v.version]++
		} else if expiry := w.expiryOf(o.Input.(*command), v); expiry > 0 {
			saw[expiry]++
			expiries[o.Input] = expiry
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
				before.seen = len(slices.DeleteFunc(slices.Clone(before.expiring), func(expiry int64) bool { return expiry != told.version }))
			} else if expiry := expiries[input]; told.seesVersion() || expiry > 0 && expiry == before.verdict.version {
				before.seen++
			} else if expiry > 0 {
				before.expiring = append(slices.Clip(before.expiring), expiry)
			}
			return due == told, searchState{after, before.seen, before.expiring}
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

// expiryOf returns the last version at which a repeat can get its verdict, or 0 unless an erasure has changed that.
// Like an operation that saw that version, it must come before the next commit.
func (w *World) expiryOf(c *command, told verdict) int64 {
	latest := w.db.foldOf(c.Ref)
	if told.commits || c.IsRead() || latest.erasedAt == 0 {
		return 0
	}
	for f := range latest.records {
		if _, due := f.decide(c); due == told && f == latest {
			return 0
		} else if due == told {
			return f.verdict.version
		}
	}
	return 0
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
