package troupe_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/remote/auth"
	"github.com/troupe/troupe/remote/discovery"
	"github.com/troupe/troupe/saga"
)

// The builds of a patient differ in which fields are marked.
type (
	plainVisit struct{ Name, Phone, Ward string }
	namedVisit struct {
		Name        string `troupe:"personal"`
		Phone, Ward string
	}
	privateVisit struct {
		Name, Phone string `troupe:"personal"`
		Ward        string
	}
	visitType interface {
		plainVisit | namedVisit | privateVisit
	}
	chart struct{ Visits []plainVisit }
)

var (
	patientKind = domain.Kind{Context: "clinic", Name: "patient"}
	errNoWard   = domain.NewRejection(patientKind, "no-ward")

	visitPatient  = domain.NewCommand[plainVisit](patientKind, "visit", domain.MayCreate)
	recallPatient = domain.NewCommand[plainVisit](patientKind, "recall")
	forgetPatient = domain.Forget(patientKind).To("p", domain.Empty{})
	deletePatient = domain.Delete(patientKind).To("p", domain.Empty{})

	annsVisit   = plainVisit{"Secret Ann", "555", "east"}
	maskedVisit = plainVisit{"", "555", "east"}
)

func visitedAs[V visitType]() domain.Event[V] { return domain.NewEvent[V](patientKind, "visited") }

func patients[V visitType]() *domain.Aggregate[chart] {
	visited, reply, recall := visitedAs[V](), domain.NewReply[V](), domain.NewTimer[V](patientKind, "recall")
	hourly, _ := domain.NewSchedule("0 * * * *", "UTC")
	return domain.NewAggregate(patientKind,
		domain.Handle(domain.NewCommand[V](patientKind, "visit", domain.MayCreate, domain.Replies(reply)), func(_ chart, v V) (domain.Events, error) {
			if plainVisit(v).Ward == "" {
				return nil, errNoWard.Withf("%v needs a ward", v).WithDetails(v)
			}
			return visited.Of(v).And(reply.Of(v)), nil
		}),
		domain.Handle(domain.NewCommand[V](patientKind, "recall"), func(_ chart, v V) (domain.Events, error) { return recall.Every(hourly, v), nil }),
		domain.OnTimer(recall, func(_ chart, v V) (domain.Events, error) { return visited.Of(v), nil }),
		domain.Apply(visited, func(c *chart, v V) { c.Visits = append(c.Visits, plainVisit(v)) }),
	)
}

// clinic configures a node that takes itself for the owner of every partition, and snapshots often.
func clinic[V visitType](projections ...saga.AnyProjection) func(*troupe.Config) {
	return func(c *troupe.Config) {
		rig.Portless(c)
		c.Service, c.Aggregates, c.Projections, c.SnapshotInterval = "clinic", []domain.Definition{patients[V]()}, projections, 2
	}
}

func visitsOn(t *testing.T, n *rig.Node) []plainVisit {
	t.Helper()
	state, err := troupe.State(t.Context(), n.Node, patients[plainVisit](), "p")
	require.NoError(t, err)
	return state.Value.Visits
}

func historyOn(t *testing.T, n *rig.Node) (text string) {
	t.Helper()
	for from, more := uint64(0), true; more; more = from > 0 {
		page, err := n.History(t.Context(), patientKind.Ref("p"), from, 1)
		require.NoError(t, err)
		text, from = text+fmt.Sprintf("%v %s\n", page.Commits[0].Origin, page.Commits[0].Events), page.Next
	}
	return text
}

// inBubble runs a test in which time passes at once.
func inBubble(t *testing.T, test func(t *testing.T, s *rig.Service)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		test(t, rig.New(t).Service("clinic", 0, func(c *troupe.Config) { c.Timeouts.Poll = 10 * time.Minute }))
	})
}

func TestForgettingMasksAtOnceOnEveryNodeAndKeepsWhatComesLater(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		one, other := s.Start(clinic[namedVisit]()), s.Start(clinic[namedVisit]())
		first, rejected := visitPatient.To("p", annsVisit).WithRequestID("first"), visitPatient.To("p", plainVisit{Name: "Secret"}).WithRequestID("bad")
		_, err := one.Send(troupe.As(t.Context(), domain.Principal{Operator: "nurse", Facts: map[string]string{"ip": "Secret"}}), first)
		require.NoError(t, err)
		_, err = one.Send(t.Context(), rejected)
		require.ErrorContains(t, err, "Secret")
		one.Must(visitPatient.To("p", annsVisit))
		require.Len(t, visitsOn(t, other), 2)
		require.Contains(t, historyOn(t, other), "ip:Secret")

		require.EqualValues(t, 3, one.Must(forgetPatient.WithRequestID("forget")).Version)
		for _, n := range []*rig.Node{other, one, s.Start(clinic[namedVisit]())} { // the first has not heard of it
			repeat := n.Must(first)
			assert.True(t, repeat.Duplicate)
			assert.JSONEq(t, `{"Phone":"555","Ward":"east"}`, string(repeat.Reply))
			assert.True(t, n.Must(visitPatient.To("p", plainVisit{Ward: "another body"}).WithRequestID("first")).Duplicate)
			_, err = n.Send(t.Context(), rejected)
			require.ErrorIs(t, err, errNoWard)
			assert.NotContains(t, fmt.Sprintf("%v %s", err, err.(*domain.Error).Details), "Secret") //nolint:errorlint // it is not wrapped
			assert.Equal(t, []plainVisit{maskedVisit, maskedVisit}, visitsOn(t, n))
			assert.NotContains(t, historyOn(t, n), "Secret")
		}

		for range 3 { // and so a snapshot
			other.Must(visitPatient.To("p", annsVisit))
		}
		assert.True(t, one.Must(forgetPatient.WithRequestID("forget")).Duplicate)
		cold := s.Start(clinic[namedVisit]())
		assert.Equal(t, []plainVisit{maskedVisit, maskedVisit, annsVisit, annsVisit, annsVisit}, visitsOn(t, cold))
		assert.Equal(t, 3, strings.Count(historyOn(t, cold), "Secret"))
		cold.Must(forgetPatient)
		assert.Equal(t, slices.Repeat([]plainVisit{maskedVisit}, 5), visitsOn(t, other))
	})
}

func TestATimerThatWasSetBeforeForgettingFiresMaskedAndNoneAfterDeleting(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		n := s.Start(func(c *troupe.Config) { // a parked saga keeps the store from being scrubbed
			clinic[namedVisit]()(c)
			c.Sagas = []*saga.Saga{saga.New("clinic", "stuck", saga.On(visitedAs[namedVisit](), func(context.Context, *saga.Run, namedVisit) error {
				return saga.Unrecoverable(errors.New("it is stuck"))
			}))}
		})
		n.Must(visitPatient.To("p", annsVisit))
		n.Must(recallPatient.To("p", annsVisit))
		forgotten := n.Must(forgetPatient).Version
		time.Sleep(2*time.Hour + time.Minute)
		assert.Equal(t, slices.Repeat([]plainVisit{maskedVisit}, 3), visitsOn(t, n))
		for _, record := range s.Records(s.Store, patientKind.Ref("p"))[forgotten:] {
			assert.NotContains(t, fmt.Sprintf("%s", record.Events), "Secret")
		}

		n.Must(recallPatient.To("p", annsVisit))
		time.Sleep(time.Hour)
		assert.Equal(t, annsVisit, visitsOn(t, n)[3])
		deleted := n.Must(deletePatient).Version
		time.Sleep(3 * time.Hour)
		assert.Len(t, s.Records(s.Store, patientKind.Ref("p")), int(deleted))
	})
}

func TestADeletedAggregateStaysSoAndKeepsItsRequestIDs(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		one, other := s.Start(clinic[plainVisit]()), s.Start(clinic[plainVisit]())
		ann := troupe.As(t.Context(), domain.Principal{Owner: "ann", Operator: "Secret"})
		first := visitPatient.To("p", annsVisit).WithRequestID("first")
		_, err := other.Send(ann, first)
		require.NoError(t, err)
		_, err = other.Send(ann, deletePatient)
		require.ErrorIs(t, err, domain.ErrForbidden)
		_, err = one.Send(t.Context(), deletePatient.Expecting(7))
		require.ErrorIs(t, err, domain.ErrVersionMismatch)
		one.Must(deletePatient)

		for i, n := range []*rig.Node{other, one} {
			repeat, err := n.Send(ann, first)
			require.NoError(t, err)
			assert.True(t, repeat.Duplicate)
			assert.Empty(t, repeat.Reply)
			_, err = n.Send(ann, visitPatient.To("p", annsVisit).WithRequestID(fmt.Sprint("late", i)))
			require.ErrorIs(t, err, domain.ErrDeleted)
			_, err = n.Send(troupe.As(t.Context(), domain.Principal{Owner: "bob"}), visitPatient.To("p", annsVisit))
			require.ErrorIs(t, err, domain.ErrNotFound)
			_, err = troupe.State(t.Context(), n.Node, patients[plainVisit](), "p")
			require.ErrorIs(t, err, domain.ErrNotFound)
			assert.EqualValues(t, 2, n.Must(deletePatient).Version)
			assert.EqualValues(t, 2, n.Must(forgetPatient).Version)
			assert.NotContains(t, historyOn(t, n), "Secret")
		}
		for _, record := range s.Records(s.Store, patientKind.Ref("p"))[2:] {
			assert.True(t, record.Erased && record.Digest == 0)
			assert.JSONEq(t, `{"owner":"ann"}`, string(record.Origin))
		}
	})
}

func TestAnAggregateWithOnlyRejectionsCanBeDeleted(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		n, rejected := s.Start(clinic[namedVisit]()), visitPatient.To("p", plainVisit{Name: "Secret"}).WithRequestID("bad")
		_, err := n.Send(t.Context(), deletePatient)
		require.ErrorIs(t, err, domain.ErrNotFound)
		_, err = n.Send(t.Context(), rejected)
		require.ErrorContains(t, err, "Secret")
		_, err = n.Send(t.Context(), forgetPatient)
		require.ErrorIs(t, err, domain.ErrNotFound)
		n.Must(deletePatient)
		_, err = n.Send(t.Context(), rejected)
		require.EqualError(t, err, "clinic.patient.no-ward: the reason was erased")
	})
}

func TestMarksBindEveryBuildAndReachWhatWasForgottenBefore(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		old := s.Start(clinic[plainVisit]())
		old.Must(visitPatient.To("p", annsVisit))
		old.Leave()
		s.Accept(clinic[namedVisit]())

		old = s.Start(clinic[plainVisit]())
		old.Must(forgetPatient)
		old.Must(visitPatient.To("p", annsVisit)) // which has a snapshot
		assert.Equal(t, []plainVisit{maskedVisit, annsVisit}, visitsOn(t, old))

		s.Accept(clinic[privateVisit]())
		time.Sleep(11 * time.Minute)
		assert.Equal(t, []plainVisit{{Ward: "east"}, annsVisit}, visitsOn(t, old))
	})
}

func TestWhatABuildCannotFoldCanStillBeErased(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		first := s.Start(clinic[namedVisit]())
		first.Must(visitPatient.To("p", annsVisit))
		first.Leave()

		retired := s.Start(func(c *troupe.Config) {
			rig.Portless(c)
			c.Service, c.Changes = "clinic", []deploy.Change{deploy.Retire(deploy.Aggregate, patientKind.String())}
			c.Aggregates = []domain.Definition{domain.NewAggregate[chart](domain.Kind{Context: "clinic", Name: "ward"})}
		})
		retired.Must(forgetPatient)
		retired.Leave()
		again := s.Start(clinic[namedVisit]())
		assert.Equal(t, []plainVisit{maskedVisit}, visitsOn(t, again))

		careless := s.Start(func(c *troupe.Config) {
			clinic[namedVisit]()(c)
			c.Changes = []deploy.Change{
				deploy.Retire(deploy.Command, "clinic.patient.visit"), deploy.Retire(deploy.Command, "clinic.patient.recall"),
				deploy.Retire(deploy.Timer, "clinic.patient.recall"), deploy.Retire(deploy.Aggregate, "clinic.ward"),
			}
			c.Aggregates = []domain.Definition{domain.NewAggregate(patientKind, domain.Apply(visitedAs[namedVisit](), func(initial *byte, v namedVisit) { *initial = v.Name[0] }))}
		})
		_, err := troupe.State(t.Context(), careless.Node, patients[namedVisit](), "p")
		require.ErrorIs(t, err, domain.ErrFailed)
		careless.Must(deletePatient)
		_, err = troupe.State(t.Context(), careless.Node, patients[namedVisit](), "p")
		require.ErrorIs(t, err, domain.ErrNotFound)
	})
}

// names is a projection with a row for each patient.
func names[V visitType](erasures ...domain.Event[domain.Empty]) *saga.Projection[string] {
	rules := []saga.ProjectionRule[string]{saga.Project(visitedAs[V](), func(rows *saga.Rows[string], v V) error {
		rows.Put(rows.Source.ID, plainVisit(v).Name)
		return nil
	})}
	for _, event := range erasures {
		rules = append(rules, saga.Project(event, func(rows *saga.Rows[string], _ domain.Empty) error {
			rows.Delete(rows.Source.ID)
			return nil
		}))
	}
	return saga.NewProjection("clinic", "names", rules...)
}

func TestAProjectionOfPersonalFieldsMustHandleErasure(t *testing.T) {
	var config troupe.Config
	clinic[namedVisit](names[namedVisit](domain.Forgotten(patientKind)), saga.NewSQLProjection("clinic", "table",
		saga.Write(visitedAs[namedVisit](), func(context.Context, int, saga.Cause, namedVisit) error { return nil })))(&config)
	plan, err := troupe.PlanDeploy(config, nil)
	require.NoError(t, err)
	require.Len(t, plan.Refused, 3)
	const kind = `domain.Kind{Context:"clinic", Name:"patient"}`
	require.ErrorContains(t, plan.Err(), "does not say what deleting does to its rows; add the rule saga.Project(domain.Deleted("+kind)
	require.ErrorContains(t, plan.Err(), "does not say what forgetting does to its rows; add the rule saga.Write(domain.Forgotten("+kind)
}

func TestAnOlderBuildsProjectionWaitsAtAnErasure(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		careful := names[namedVisit](domain.Forgotten(patientKind), domain.Deleted(patientKind))
		s.Accept(clinic[plainVisit](names[plainVisit]()))
		s.Accept(clinic[namedVisit](careful))

		old := s.Start(clinic[plainVisit](names[plainVisit]()))
		old.Must(visitPatient.To("p", annsVisit))
		old.Must(forgetPatient)
		old.Must(visitPatient.To("q", annsVisit))
		time.Sleep(time.Minute)
		_, found, _ := troupe.View(old.Node, names[plainVisit]()).Get(t.Context(), "q")
		assert.False(t, found)
		status, err := old.Projections(t.Context())
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprintf("%+v", status), `lacks the event "wow.forgotten", or a handler for it`)
		old.Leave()

		current := s.Start(clinic[namedVisit](careful))
		time.Sleep(time.Minute)
		page, err := troupe.View(current.Node, careful).List(t.Context(), domain.Range{})
		require.NoError(t, err)
		assert.Equal(t, []domain.Row[string]{{Key: "q", Value: annsVisit.Name}}, page.Rows)
	})
}

func TestASagaThatIsBehindGetsTheTrueValuesAndThenTheErasure(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		open, handled := make(chan struct{}), make(chan string, 2)
		n := s.Start(func(c *troupe.Config) {
			clinic[namedVisit]()(c)
			c.Subscriptions.Attempts = 1
			c.Sagas = []*saga.Saga{saga.New("clinic", "letters",
				saga.On(visitedAs[namedVisit](), func(_ context.Context, _ *saga.Run, v namedVisit) error {
					select {
					case <-open:
						handled <- v.Name
						return nil
					default:
						return errors.New("the post is closed")
					}
				}),
				saga.On(domain.Deleted(patientKind), func(context.Context, *saga.Run, domain.Empty) error { handled <- "deleted"; return nil }))}
		})
		n.Must(visitPatient.To("p", annsVisit))
		n.Must(deletePatient)
		time.Sleep(time.Minute)
		close(open)
		require.NoError(t, n.Resume(t.Context(), "clinic/letters", patientKind.Ref("p")))
		assert.Equal(t, []string{annsVisit.Name, "deleted"}, []string{<-handled, <-handled})
	})
}

func TestAnImportMayBeRepeatedAfterForgettingAndBringsNothingBack(t *testing.T) {
	inBubble(t, func(t *testing.T, s *rig.Service) {
		n := s.Start(clinic[namedVisit]())
		const count = 300 // more than an import loads at a time
		entries := func(yield func(domain.Entry, error) bool) {
			entry := domain.Entry{Ref: patientKind.Ref("p"), Event: "visited", Body: []byte(`{"Name":"Secret","Phone":"555","Ward":"east"}`), Time: time.Unix(1, 0)}
			for i := 0; i < count && yield(entry, nil); {
				i++
			}
		}
		_, err := n.Import(t.Context(), entries)
		require.NoError(t, err)
		n.Must(forgetPatient)
		time.Sleep(time.Hour)
		again, err := n.Import(t.Context(), entries)
		require.NoError(t, err)
		assert.Equal(t, domain.Imported{Duplicates: count}, again)
		assert.Equal(t, slices.Repeat([]plainVisit{maskedVisit}, count), visitsOn(t, n))
	})
}

func TestNoRouteShowsAForgottenValueAndOnlyAPermitErases(t *testing.T) {
	r := rig.New(t)
	s := r.Service("clinic", 2, func(c *troupe.Config) {
		c.Service, c.Aggregates, c.Admin.Address = "clinic", []domain.Definition{patients[namedVisit]()}, ":0"
		c.Permits = auth.Permits{"crm": {"*", "clinic.*.wow.forget"}}
	})
	n := s.Nodes[0]
	n.Must(visitPatient.To("p", annsVisit).WithRequestID("first"))
	routes := map[string]string{
		"GET /clinic/patient/p/state": n.Addresses().Public, "GET /clinic/patient/p/state?version=1": n.Addresses().Public,
		"GET /api/aggregates/clinic/patient/p": n.Addresses().Admin, "GET /api/aggregates/clinic/patient/p/history?limit=1": n.Addresses().Admin,
		"GET /api/aggregates/clinic/patient/p/caused?version=1": n.Addresses().Admin,
	}
	requireShown := func(shown bool) {
		for route, address := range routes {
			status, answer := askAdmin(t, address, route, "")
			require.Equal(t, http.StatusOK, status, "%s: %s", route, answer)
			require.Contains(t, answer, "east", route)
			require.Equal(t, shown, strings.Contains(answer, "Secret"), "%s: %s", route, answer)
		}
	}
	requireShown(true)
	status, _ := askAdmin(t, n.Addresses().Public, "POST /clinic/patient/p/wow.forget", "{}", "Content-Type", "application/json")
	require.Equal(t, http.StatusNotFound, status)

	ended := make(chan error, 2)
	crm := r.Service("crm", 0, nil)
	crm.Start(func(c *troupe.Config) {
		c.Resolver, _ = discovery.Static(map[string][]string{"clinic": s.InternalURLs()})
		c.Sagas = []*saga.Saga{saga.New("crm", "leaving", saga.Calls(domain.Forget(patientKind), domain.Delete(patientKind)),
			saga.WithPolicy(saga.Policy{Attempts: 1}),
			saga.On(domain.Forgotten(crm.Kind), func(ctx context.Context, run *saga.Run, _ domain.Empty) (err error) {
				for _, request := range []domain.Request{forgetPatient, deletePatient} {
					if _, err = run.Call(ctx, request); len(ended) < cap(ended) { // it is tried again
						ended <- err
					}
				}
				return err
			}))}
	})
	crm.Nodes[0].Must(crm.Add.To("c", rig.Step{By: 1}))
	crm.Nodes[0].Must(domain.Forget(crm.Kind).To("c", domain.Empty{}))
	require.NoError(t, rig.Receive(t, ended, "the forgetting"))
	require.ErrorIs(t, rig.Receive(t, ended, "the deleting"), domain.ErrCommandForbidden)
	requireShown(false)
}

type sealedName struct {
	Name string `troupe:"personal"`
}

func (s sealedName) MarshalText() ([]byte, error) { return []byte(s.Name), nil }
func (*sealedName) UnmarshalText([]byte) error    { return nil }

func faultsOfEvent[E any](event domain.Event[E]) error {
	_, err := troupe.PlanDeploy(troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(patientKind, domain.Apply(event, func(*chart, E) {}))}}, nil)
	return err
}

func TestAMarkThatWouldNotEraseStopsTheStart(t *testing.T) {
	type misspelt struct {
		Name string `troupe:"personnel"`
	}
	type inside struct{ Who []sealedName }
	type around struct {
		Who sealedName `troupe:"personal"`
	}
	require.ErrorContains(t, faultsOfEvent(domain.NewEvent[misspelt](patientKind, "met")), `misspelt.Name has the tag troupe:"personnel"`)
	require.ErrorContains(t, faultsOfEvent(domain.NewEvent[inside](patientKind, "met")), "mark the field that holds the troupe_test.sealedName")
	require.NoError(t, faultsOfEvent(domain.NewEvent[around](patientKind, "met")))
	require.ErrorContains(t, faultsOfEvent(domain.Evolve(visitedAs[plainVisit](), 2, func(v plainVisit) namedVisit { return namedVisit(v) })),
		`event "visited": "Name" of revision 1 becomes a personal field`)
	require.ErrorContains(t, faultsOfEvent(domain.Forgotten(patientKind)), "is for sagas and projections")
}
