package auth_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/saga"
)

// entry is the body of every command and event. Its other fields tell the saga "relay" what to call.
type entry struct {
	By int `json:"by"`
	// Kind and To name an aggregate, and For is "service", "nobody", an owner, or empty to inherit one.
	Kind string `json:"kind,omitzero"`
	To   string `json:"to,omitzero"`
	For  string `json:"for,omitzero"`
	Pass int    `json:"pass,omitzero"`
	// Park has the saga leave a rejection unhandled.
	Park bool `json:"park,omitzero"`
}

type sum struct {
	Total int `json:"total"`
}

var admins = domain.Roles("root", "admin")

// book is a kind of aggregate with a command for everyone, one for administrators and an internal one.
type book struct {
	kind                domain.Kind
	add, refund, settle domain.Command[entry]
	added               domain.Event[entry]
	errNegative         domain.Code
	aggregate           *domain.Aggregate[sum]
}

func newBook(name string, declare func(*domain.Aggregate[sum]) *domain.Aggregate[sum]) *book {
	kind := domain.Kind{Context: "shop", Name: name}
	b := &book{
		kind: kind, added: domain.NewEvent[entry](kind, "added"), errNegative: domain.NewRejection(kind, "negative"),
		add:    domain.NewCommand[entry](kind, "add", domain.MayCreate),
		refund: domain.NewCommand[entry](kind, "refund", domain.Allow(admins)),
		settle: domain.NewCommand[entry](kind, "settle", domain.Internal),
	}
	decide := func(s sum, e entry) (domain.Events, error) {
		if s.Total+e.By < 0 {
			return nil, b.errNegative.Withf("there is only %d", s.Total)
		}
		return b.added.Of(e), nil
	}
	b.aggregate = domain.NewAggregate(kind, domain.Handle(b.add, decide), domain.Handle(b.refund, decide), domain.Handle(b.settle, decide),
		domain.Apply(b.added, func(s *sum, e entry) { s.Total += e.By }))
	if declare != nil {
		b.aggregate = declare(b.aggregate)
	}
	return b
}

func totals(name string) *saga.Projection[sum] {
	return saga.NewProjection("shop", name, saga.Project(account.added, func(rows *saga.Rows[sum], e entry) error {
		rows.Update("total", func(s *sum) { s.Total += e.By })
		return nil
	})).Published()
}

var (
	account = newBook("account", nil)
	price   = newBook("price", (*domain.Aggregate[sum]).Shared)
	audit   = newBook("audit", func(a *domain.Aggregate[sum]) *domain.Aggregate[sum] { return a.Shared().ReadableBy(admins) })
	books   = map[string]*book{"account": account, "price": price, "audit": audit}

	views = map[string]*saga.Projection[sum]{
		"closed": totals("closed"), "shared": totals("shared").Shared(), "own": totals("own").PerOwner(),
		"guarded": totals("guarded").Shared().ReadableBy(admins),
	}

	// relay calls refund, so each of its successes shows that a saga is not subject to rules.
	relay = saga.New("shop", "relay", saga.Calls(account.refund, price.refund, audit.refund, account.add),
		saga.On(account.added, func(ctx context.Context, run *saga.Run, e entry) error {
			if e.Kind == "" {
				return nil
			}
			call := account.add.To(e.To, entry{By: e.Pass})
			if e.Kind != "new" {
				call = books[e.Kind].refund.To(e.To, entry{By: e.Pass})
			}
			switch e.For {
			case "":
			case "service":
				call = call.ForService()
			case "nobody":
				call = call.ForOwner("")
			default:
				call = call.ForOwner(e.For)
			}
			_, err := run.Call(ctx, call)
			if rejection, ok := errors.AsType[*domain.Error](err); ok && rejection.Decided() && !e.Park {
				return nil
			}
			return err
		}))

	principals = map[string]auth.Principal{
		"anonymous":  {},
		"clerk":      {Operator: "clerk", Roles: []string{"clerk"}},
		"admin":      {Operator: "admin", Roles: []string{"clerk", "admin"}},
		"privileged": {Operator: "support", Privileged: true},
		"ann":        {Operator: "ann", Owner: "ann"},
		"ann-admin":  {Operator: "ann's boss", Owner: "ann", Roles: []string{"admin"}},
		"bob":        {Operator: "bob", Owner: "bob"},
		"stranger":   {Tenant: "other", Operator: "admin", Roles: []string{"admin"}},
	}
)

func declare(config *troupe.Config) {
	config.Aggregates = append(config.Aggregates, account.aggregate, price.aggregate, audit.aggregate)
	config.Sagas, config.Subscriptions.SaveInterval = []*saga.Saga{relay}, 20*time.Millisecond
	for _, view := range views {
		config.Projections = append(config.Projections, view)
	}
	config.Authenticate = func(r *http.Request) (auth.Principal, error) { return principals[r.Header.Get("Authorization")], nil }
}

// shop has the accounts "ann" and "bob" of those owners, with 1 and 10, and "house" of none, with 100.
// Ann has created the price "p" and the audit "a".
type shop struct {
	*rig.Service
	t *testing.T
}

func startShop(t *testing.T, nodes int) shop {
	t.Helper()
	s := shop{rig.New(t).Service("shop", nodes, declare), t}
	s.must("ann", price.add.To("p", entry{By: 7}))
	s.must("ann", audit.add.To("a", entry{By: 7}))
	s.must("ann", account.add.To("ann", entry{By: 1}))
	s.must("bob", account.add.To("bob", entry{By: 10}))
	s.must("admin", account.add.To("house", entry{By: 100}))
	for name := range views {
		s.must("admin", account.add.To("house", entry{}).WaitFor(domain.Handled("shop", name)))
	}
	return s
}

// as returns the service's own context for a name that no principal has.
func (s shop) as(who string) context.Context {
	if principal, ok := principals[who]; ok {
		return troupe.As(s.t.Context(), principal)
	}
	return s.t.Context()
}

func (s shop) node() *troupe.Node { return s.Live()[0].Node }

func (s shop) send(who string, request domain.Request) (domain.Result, error) {
	return s.node().Send(s.as(who), request)
}

func (s shop) must(who string, request domain.Request) domain.Result {
	s.t.Helper()
	result, err := s.send(who, request)
	require.NoError(s.t, err)
	return result
}

func (s shop) state(b *book, id string) domain.State[sum] {
	s.t.Helper()
	state, err := troupe.State(s.t.Context(), s.node(), b.aggregate, id)
	require.NoError(s.t, err)
	return state
}

func (s shop) records(b *book, id string) int { return len(s.Records(s.Store, b.kind.Ref(id))) }
