package troupetest_test

import (
	"context"
	"testing"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/troupetest"
)

type (
	Book struct{ Reader string }
	Loan struct{ Reader string }
)

var (
	book    = domain.Kind{Context: "library", Name: "book"}
	lend    = domain.NewCommand[Loan](book, "lend", domain.MayCreate)
	lent    = domain.NewEvent[Loan](book, "lent")
	missed  = domain.NewEvent[Loan](book, "missed")
	due     = domain.NewTimer[Loan](book, "due")
	errLent = domain.NewRejection(book, "lent-out")

	books = domain.NewAggregate(book,
		domain.Handle(lend, func(b Book, loan Loan) (domain.Events, error) {
			if b.Reader != "" {
				return nil, errLent
			}
			return lent.Of(loan).And(due.Set(14*24*time.Hour, loan)), nil
		}),
		domain.OnTimer(due, func(_ Book, loan Loan) (domain.Events, error) { return missed.Of(loan), nil }),
		domain.Apply(lent, func(b *Book, loan Loan) { b.Reader = loan.Reader }),
		domain.Apply(missed, func(*Book, Loan) {}),
	)

	remind    = domain.NewCommand[Loan](domain.Kind{Context: "post", Name: "letter"}, "remind", domain.MayCreate)
	reminders = saga.New("library", "reminders", saga.Calls(remind), saga.On(missed, func(_ context.Context, run *saga.Run, loan Loan) error {
		run.Then(remind.To(run.Source.ID, loan))
		return nil
	}))
)

// t stands for the argument of a test. An example has none, so this test runs them.
var t *testing.T

func TestExamples(test *testing.T) {
	t = test
	ExampleRun()
	ExampleScenario_Advance()
	ExampleStub()
}

func ExampleRun() {
	troupetest.Run(t, troupe.Config{Aggregates: []domain.Definition{books}}, func(s *troupetest.Scenario) {
		s.Given("emma", lent.Of(Loan{"ann"}))
		s.When(lend.To("emma", Loan{"bob"})).ThenRejected(errLent)
		s.When(lend.To("persuasion", Loan{"bob"})).Then("persuasion", lent.Of(Loan{"bob"}))
		troupetest.ThenState(s, books, "emma", Book{Reader: "ann"})
	})
}

func ExampleScenario_Advance() {
	troupetest.Run(t, troupe.Config{Aggregates: []domain.Definition{books}}, func(s *troupetest.Scenario) {
		s.When(lend.To("emma", Loan{"ann"}))
		s.Advance(13*24*time.Hour).Then("emma", nil)
		s.Advance(24*time.Hour).Then("emma", missed.Of(Loan{"ann"}))
	})
}

func ExampleStub() {
	library := troupe.Config{Aggregates: []domain.Definition{books}, Sagas: []*saga.Saga{reminders}}

	troupetest.Run(t, library, func(s *troupetest.Scenario) {
		troupetest.Stub(s, remind, nil)
		s.WhenEvents("emma", missed.Of(Loan{"ann"})).ThenCalls(remind.To("emma", Loan{"ann"}))
	})
}
