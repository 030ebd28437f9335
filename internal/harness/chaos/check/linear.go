package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

// account is the sequential specification of an account.
type account struct {
	bank.Account
	version int64
}

func (a account) step(r bank.Request) (account, bank.Outcome) {
	outcome := bank.Outcome{Version: a.version}
	switch {
	case r.Read && a.version == 0:
		outcome.Code = domain.ErrNotFound.Error()
	case r.Read:
		outcome.State = a.Account
	case r.Expecting && r.Expected != a.version:
		outcome.Code = domain.ErrVersionMismatch.Error()
	case a.Balance+r.By < 0:
		outcome.Code = bank.ErrOverdrawn.Error()
	case r.By != 0:
		a.Apply(r.Change)
		a.version++
		outcome.Version++
	}
	return a, outcome
}

func commits(r bank.Request, o bank.Outcome) bool { return !r.Read && r.By != 0 && o.Code == "" }

// byVersion is the only order of operations that is worth trying. Every outcome
// names its version, which a commit makes and the rest merely see. Those commute,
// so if any order of them keeps to real time, that of their calls does.
func byVersion(a, b Attempt) int {
	place := func(a Attempt) int64 {
		if commits(a.Request, a.Answer.Outcome) {
			return 2 * a.Answer.Version
		}
		return 2*a.Answer.Version + 1
	}
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Call, b.Call))
}

// linearize checks that operations, which it sorts, are linearizable.
//
// The model takes them in the order of [byVersion] alone. Otherwise the search
// would try every subset of the reads that a node answers when it wakes.
func linearize(operations []Attempt, patience time.Duration) error {
	slices.SortFunc(operations, byVersion)
	type state struct {
		account
		done int
	}
	model := porcupine.Model{
		Init: func() any { return state{} },
		Step: func(before, input, output any) (bool, any) {
			s := before.(state)
			if input != s.done {
				return false, nil
			}
			after, outcome := s.step(operations[s.done].Request)
			return output == outcome, state{after, s.done + 1}
		},
	}
	history := make([]porcupine.Operation, len(operations))
	for i, o := range operations {
		history[i] = porcupine.Operation{Input: i, Output: o.Answer.Outcome, Call: int64(o.Call), Return: int64(o.Return)}
	}
	switch porcupine.CheckOperationsTimeout(model, history, patience) {
	case porcupine.Ok:
		return nil
	case porcupine.Illegal:
		return fmt.Errorf("not linearizable: %s", explain(operations))
	default:
		return fmt.Errorf("not checked: porcupine did not finish %d operations in %s", len(operations), patience)
	}
}

// explain names the first fault in sorted operations that are not linearizable.
func explain(operations []Attempt) string {
	var state account
	var latest Attempt
	for _, o := range operations {
		var due bank.Outcome
		if state, due = state.step(o.Request); due != o.Answer.Outcome {
			return fmt.Sprintf("%s, where the model gives %s", o, due)
		}
		if o.Return < latest.Call {
			return fmt.Sprintf("%s, although %s", latest, o)
		}
		if o.Call > latest.Call {
			latest = o
		}
	}
	return "no order fits"
}
