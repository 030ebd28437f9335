package troupe_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/ops/openapi"
	"github.com/troupe/troupe/remote/client"
	"github.com/troupe/troupe/saga"
)

type (
	quoteLine struct {
		SKU      string `json:"sku" troupe:"required"`
		Quantity int8   `json:"quantity"`
	}
	quoteTerms struct {
		Days int `json:"days,string"`
	}
	quote struct {
		quoteTerms
		Total *int               `json:"total" troupe:"required"`
		Lines []quoteLine        `json:"lines"`
		Extra map[int]*quoteLine `json:"extra"`
		Pair  [2]int             `json:"pair"`
		Until time.Time          `json:"until"`
		Trick string             `json:"trick"`
	}
	laxQuote quote
)

func (q *quote) Validate(v *domain.Violations) {
	for i, line := range q.Lines {
		if line.Quantity < 1 {
			v.Addf(fmt.Sprintf("lines/%d/quantity", i), "too few")
		}
	}
	if *q.Total < 0 {
		v.Addf("/total", "%s", strings.Repeat("€\x00", 1000))
	}
	switch *q.Total = -1; q.Trick { // which no decide function may see
	case "panic":
		panic("a secret")
	case "exit":
		runtime.Goexit()
	case "block":
		time.Sleep(time.Minute)
	}
}

var (
	quoteKind = domain.Kind{Context: "till", Name: "quote"}
	makeQuote = domain.NewCommand[quote](quoteKind, "make", domain.MayCreate)
	quotes    = domain.NewAggregate(quoteKind, domain.Handle(makeQuote, func(_ struct{}, q quote) (domain.Events, error) {
		if *q.Total < 0 {
			return nil, errors.New("an invalid body was decided")
		}
		return nil, nil
	}))
)

func withQuotes(config *troupe.Config) { config.Aggregates = append(config.Aggregates, quotes) }

func placesOf(violations []domain.Violation) string {
	var places []string
	for _, v := range violations {
		places = append(places, v.Path+":"+v.Code)
	}
	return strings.Join(places, " ")
}

func TestAllFaultsOfABodyComeBackTogether(t *testing.T) {
	s := rig.New(t).Service("till", 1, withQuotes)
	post := func(path, body string) []domain.Violation {
		status, answer, err := s.Nodes[0].Post(t.Context(), path, body, http.Header{"Wow-Request-Id": {"r"}})
		require.NoError(t, err)
		require.Equal(t, http.StatusBadRequest, status, answer)
		var problem domain.Error
		require.NoError(t, json.Unmarshal([]byte(answer), &problem))
		require.ErrorIs(t, &problem, domain.ErrMalformed)
		return problem.Violations
	}
	for _, c := range [][2]string{
		{`{}`, "/total:required"},
		{`{"total":null,"lines":[{"sku":null}]}`, "/lines/0/sku:required /total:required /lines/0/quantity:invalid"},
		{`{"total":"1","a/b":{},"days":"x"}`, "/total:malformed /a~1b:unknown /days:malformed"},
		{`{"total":-1,"days":"3","until":"May","pair":[1]}`, "/until:malformed /pair:malformed /total:invalid"},
		{
			`{"total":1,"lines":[null,{"sku":"","quantity":300},{"quantity":1e0},{"sku":""}]}`,
			"/lines/0:malformed /lines/1/quantity:malformed /lines/2/sku:required /lines/3/quantity:invalid",
		},
		{`{"total":1,"extra":{"1":{},"2":null}}`, "/extra/1/sku:required"},
		{`{"total":1,"extra":{"x":{},"2":{"sku":2}},"lines":{}}`, "/extra/x:malformed /extra/2/sku:malformed /lines:malformed"},
		{`{"total":`, ""},
	} {
		assert.Equal(t, c[1], placesOf(post("/till/quote/q/make", c[0])), c[0])
	}
	for _, line := range []string{`{}`, `7`, `{"sku":""}`} {
		assert.Len(t, post("/till/quote/q/make", `{"total":1,"lines":[`+strings.Repeat(line+",", 999)+line+`]}`), 50)
	}
	assert.Equal(t, "/x:unknown /y:unknown", placesOf(post("/till/counter/c/add", `{"x":1,"y":2}`)), "a body with no rules")
	assert.Empty(t, s.Records(s.Store, quoteKind.Ref("q")))
	assert.False(t, s.Nodes[0].Must(makeQuote.To("q", quote{Total: new(0)}).WithRequestID("r")).Duplicate)
}

func TestGoSendersGetTheViolations(t *testing.T) {
	s := rig.New(t).Service("till", 2, withQuotes)
	c, err := client.New(client.Config{URLs: []string{"http://" + s.Nodes[0].Addresses().Public}})
	require.NoError(t, err)
	defer c.Close()
	for _, send := range []func(context.Context, domain.Request) (domain.Result, error){s.Nodes[0].Send, s.Nodes[1].Send, c.Send} {
		for want, body := range map[string]quote{"/total:required": {}, "/lines/0/quantity:invalid /total:invalid": {Total: new(-1), Lines: []quoteLine{{}}}} {
			_, err := send(t.Context(), makeQuote.To("q", body))
			refusal, ok := errors.AsType[*domain.Error](err)
			require.True(t, ok, err)
			assert.Equal(t, want, placesOf(refusal.Violations))
			assert.False(t, refusal.Decided())
			assert.Less(t, len(refusal.Message), 1000)
		}
		_, err := send(t.Context(), makeQuote.To("q", quote{Total: new(1)}))
		require.NoError(t, err)
	}
}

func TestAnOwnerValidatesWhatALaxerBuildForwards(t *testing.T) {
	s := rig.New(t).Service("till", 0, nil)
	makeLax := domain.NewCommand[laxQuote](quoteKind, "make", domain.MayCreate)
	lax := s.Start(func(config *troupe.Config) {
		config.Aggregates = append(config.Aggregates,
			domain.NewAggregate(quoteKind, domain.Handle(makeLax, func(struct{}, laxQuote) (domain.Events, error) { return nil, nil })))
	})
	s.Start(withQuotes)
	s.AwaitAgreement()
	for i := range 32 { // the strict build owns some, and its decide function would fail
		lax.Must(makeLax.To(fmt.Sprint(i), laxQuote{Total: new(-1)}))
	}
}

func TestAValidateMethodThatMisbehavesFailsOnlyItsCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("till", 0, rig.Portless)
		n := s.Start(withQuotes)
		for _, trick := range []string{"panic", "exit", "block"} {
			_, err := n.Send(t.Context(), makeQuote.To(trick, quote{Total: new(1), Trick: trick}))
			require.ErrorIs(t, err, domain.ErrFailed, trick)
			assert.NotContains(t, err.Error(), "secret")
			n.Must(makeQuote.To("q", quote{Total: new(1)}))
		}
		s.Await("the panic in the log", func() bool { return len(s.Logs("a secret")) > 0 })
		time.Sleep(time.Minute) // on the bubble's clock, so that the blocked call ends
	})
}

func TestASagasInvalidCallIsParkedAndNotCompensated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := rig.New(t).Service("till", 0, rig.Portless)
		n := s.Start(func(config *troupe.Config) {
			withQuotes(config)
			config.Sagas = []*saga.Saga{saga.New("till", "quoting", saga.Calls(makeQuote),
				saga.On(s.Added, func(_ context.Context, run *saga.Run, _ rig.Step) error {
					run.Then(makeQuote.To("q", quote{}))
					return nil
				}),
				saga.OnRejected(makeQuote, func(context.Context, *saga.Run, saga.Rejected[quote]) error { return nil }))}
			config.Timeouts.Poll = time.Minute
		})
		n.Must(s.Tagged("c", "one"))
		time.Sleep(10 * time.Minute) // on the bubble's clock
		_, err := n.Send(t.Context(), s.Tagged("c", "one").WaitFor(domain.Handled("till", "quoting")))
		require.ErrorIs(t, err, domain.ErrParked)
		assert.NotEmpty(t, s.Logs("parked", "/total"))
	})
}

type (
	misspeltTag struct {
		Name string `troupe:"requird"`
	}
	wrongValidate struct{}
	otherValidate struct{}
)

func (wrongValidate) Validate(*domain.Violations) error { return nil }
func (otherValidate) Validate() error                   { return nil }

func faultsOfBody[C any]() error {
	_, err := domain.NewAggregate(quoteKind,
		domain.Handle(domain.NewCommand[C](quoteKind, "make"), func(struct{}, C) (domain.Events, error) { return nil, nil })).Model()
	return err
}

func TestARuleThatWouldHaveNoEffectStopsTheStart(t *testing.T) {
	require.ErrorContains(t, faultsOfBody[struct{ All []misspeltTag }](), `misspeltTag.Name has the tag troupe:"requird"`)
	require.ErrorContains(t, faultsOfBody[wrongValidate](), "must be Validate(*domain.Violations)")
	require.NoError(t, faultsOfBody[otherValidate]())
}

func TestOpenAPIMarksRequiredFields(t *testing.T) {
	document, err := openapi.Document("till", []domain.Definition{quotes}, nil)
	require.NoError(t, err)
	assert.JSONEq(t, `["total"]`, memberAt(t, document, "components", "schemas", "till.quote.input", "required"))
	assert.JSONEq(t, `"integer"`, memberAt(t, document, "components", "schemas", "till.quote.input", "properties", "total", "type"))
	assert.JSONEq(t, `["sku"]`, memberAt(t, document, "components", "schemas", "till.quoteLine.input", "required"))
}
