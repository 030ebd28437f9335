package check

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/chaos/bank"
)

// literal is the specification with none of the checker's short cuts: each
// attempt is an operation, in any order, and an open one may run at any later time.
var literal = porcupine.NondeterministicModel{
	Init: func() []any { return []any{literalState{}} },
	Step: func(state, input, output any) []any {
		before, request, answer := state.(literalState), input.(bank.Request), output.(bank.Answer)
		after, first := before, before.decided[request.Op]
		due := bank.Answer{Outcome: first.Outcome, Duplicate: true}
		if !first.Duplicate {
			after.account, due.Outcome = before.step(request)
			after.decided[request.Op], due.Duplicate = due, false
		}
		switch {
		case answer.Class() == bank.Refused:
			return []any{before}
		case answer.Class() == bank.Open:
			return []any{before, after}
		case answer == due:
			return []any{after}
		}
		return nil
	},
}

type literalState struct {
	account
	decided [8]bank.Answer
}

// randomAttempts runs some requests on the model in one order, at times that mostly fit it.
// Every request is settled in the end, so that no log is needed.
func randomAttempts(random *rand.Rand) (attempts []Attempt) {
	var state account
	add := func(request bank.Request, answer bank.Answer, at int) {
		call := time.Duration(10*at + 12 - random.IntN(30))
		attempts = append(attempts, Attempt{Request: request, Answer: answer, Call: call, Return: call + time.Duration(random.IntN(30))})
	}
	for op := range 1 + random.IntN(7) {
		request := bank.Request{Change: bank.Change{Op: bank.Op(op), By: random.Int64N(5) - 2}, Read: random.IntN(3) == 0}
		var outcome bank.Outcome
		state, outcome = state.step(request)
		if request.Read || random.IntN(3) > 0 {
			add(request, bank.Answer{Outcome: outcome}, op)
		} else {
			add(request, bank.Failure([]domain.Code{domain.ErrUnknown, domain.ErrWaitTimeout, domain.ErrBusy}[random.IntN(3)]), op)
			add(request, bank.Answer{Outcome: outcome, Duplicate: random.IntN(4) > 0}, op+random.IntN(4))
		}
		if !request.Read && random.IntN(5) == 0 {
			add(request, bank.Answer{Outcome: outcome, Duplicate: random.IntN(8) > 0}, op+random.IntN(4))
		}
	}
	return attempts
}

func TestShortCutsChangeNoVerdict(t *testing.T) {
	random, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 3000 {
		attempts := randomAttempts(random)
		var history []porcupine.Operation
		for _, a := range attempts {
			if a.Answer.Class() == bank.Open {
				a.Return = never
			}
			history = append(history, porcupine.Operation{Input: a.Request, Output: a.Answer, Call: int64(a.Call), Return: int64(a.Return)})
		}
		want := porcupine.CheckOperations(literal.ToModel(), history)

		requests, violations := fold(attempts)
		var operations []Attempt
		for _, r := range requests {
			operation, _ := r.operation()
			operations = append(operations, operation)
		}
		if err := linearize(operations, patience); want != (err == nil && violations == nil) {
			t.Fatalf("linearizable is %t, but the checker says %v and %v of\n%v", want, violations, err, attempts)
		}
		verdicts[want]++
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("the histories are one-sided: %v", verdicts)
	}
}

func TestACheckThatTimesOutFails(t *testing.T) {
	reads := make([]Attempt, 30_000)
	for i := range reads {
		reads[i] = Attempt{Request: bank.Request{Read: true}, Answer: bank.Failure(domain.ErrNotFound), Return: time.Second}
	}
	if err := linearize(reads, time.Nanosecond); err == nil || !strings.Contains(err.Error(), "not checked") {
		t.Errorf("got %v", err)
	}
}
