package troupetest

import (
	"context"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/saga"
)

// outside is a service whose saga does what an event's tag says.
type outside struct {
	rig.Counter
	far      rig.Counter
	counters *domain.Aggregate[rig.Count]
	last     *saga.Projection[int64]
	table    *saga.SQLProjection
	config   troupe.Config
}

func newOutside(charge func(context.Context, string) (int64, error)) *outside {
	o := &outside{Counter: rig.NewCounter("bank"), far: rig.NewCounter("far")}
	o.counters = domain.NewAggregate(o.Kind,
		domain.Handle(o.Add, func(_ rig.Count, step rig.Step) (domain.Events, error) { return o.Added.Of(step), nil }),
		domain.Apply(o.Added, func(count *rig.Count, step rig.Step) { count.Total += step.By }))
	o.last = saga.NewProjection("bank", "last", saga.Project(o.Added, func(rows *saga.Rows[int64], step rig.Step) error {
		rows.Put("last", step.By)
		return nil
	}))
	o.table = saga.NewSQLProjection("bank", "table", saga.Write(o.Added, func(_ context.Context, table *[]int64, _ saga.Cause, step rig.Step) error {
		if *table = append(*table, step.By); step.By < 0 {
			return errors.New("a check is violated")
		}
		return nil
	}))
	actor := saga.New("bank", "actor", saga.Calls(o.Add, o.far.Add), saga.WithPolicy(saga.Policy{Attempts: 3}),
		saga.On(o.Added, func(ctx context.Context, run *saga.Run, step rig.Step) error {
			switch step.Tag {
			case "sleep":
				time.Sleep(time.Hour)
			case "hang":
				<-ctx.Done()
			case "relay":
				run.Then(o.far.Add.To("x", rig.Step{}).ForTenant("zeta"))
			case "charge":
				amount, err := saga.Step(ctx, run, "charge", charge)
				run.Then(o.Add.To("paid", rig.Step{By: amount}))
				return err
			}
			if step.Text != "" {
				return errors.New(step.Text)
			}
			return nil
		}))
	o.config = troupe.Config{Aggregates: []domain.Definition{o.counters}, Sagas: []*saga.Saga{actor}, Projections: []saga.AnyProjection{o.last, o.table}}
	return o
}

func TestAScenarioCannotPassWrongly(t *testing.T) {
	o := newOutside(func(context.Context, string) (int64, error) { return 5, nil })
	one, fails := rig.Step{By: 1}, rig.Step{Text: "too bad"}
	add := func(tag string) domain.Request { return o.Add.To("c", rig.Step{Tag: tag}) }
	for want, scenario := range map[string]func(*Scenario){
		`the rows (?s).*acme`: func(s *Scenario) { ThenRows(s.When(o.Add.To("c", one).ForTenant("acme")), o.last, nil) },
		`the rows (?s).*\(0\)`: func(s *Scenario) {
			ThenRows(s.When(o.Add.To("c", one)).InTenant("acme"), o.last, map[string]int64{"last": 1})
		},
		`the events of c`: func(s *Scenario) {
			s.InTenant("acme").When(o.Add.To("c", one).ForTenant("zeta")).Then("c", o.Added.Of(one))
		},
		`the calls (?s).*zeta`: func(s *Scenario) {
			Stub(s, o.far.Add, nil)
			s.InTenant("acme").When(add("relay")).ThenCalls(o.far.Add.To("x", rig.Step{}))
		},
		`has parked .*too late`:  func(s *Scenario) { s.When(o.Add.To("c", rig.Step{Tag: "sleep", Text: "too late"})) },
		`has parked .*too bad`:   func(s *Scenario) { s.When(o.Add.To("c", fails)) },
		`actor .* not returned`:  func(s *Scenario) { s.When(add("hang")) },
		`cannot go back`:         func(s *Scenario) { s.StartAt(time.Unix(0, 0)) },
		`StartAt must come`:      func(s *Scenario) { s.When(add("")).StartAt(time.Now()) },
		`the tenant id`:          func(s *Scenario) { s.InTenant("") },
		`version 1 .*a check is`: func(s *Scenario) { WriteTables(s.Given("c", o.Added.Of(rig.Step{By: -1})), o.table, new([]int64)) },
		`has no projection`:      func(s *Scenario) { WriteTables(s, o.table.WithRevision(2), new([]int64)) },
		`has parked bank.counter/zeta/c`: func(s *Scenario) {
			s.InTenant("acme").When(o.Add.To("c", fails)).ThenParked("bank/actor", "c", "too bad").InTenant("zeta").When(o.Add.To("c", fails))
		},
		`returns string, and the step int64`: func(s *Scenario) {
			StubStep(s, "charge", func(_, _ string) (string, error) { return "", nil })
			s.When(add("charge")).ThenParked("bank/actor", "c", "")
		},
		`^$`: func(s *Scenario) {
			s.InTenant("acme").Given("c", o.Added.Of(one)).When(add("charge")).Then("paid", o.Added.Of(rig.Step{By: 5}))
			StubStep(s, "charge", func(id, _ string) (int64, error) { return int64(id[0]), nil })
			s.InTenant("zeta").WhenEvents("c", o.Added.Of(rig.Step{Tag: "charge"})).Then("paid", o.Added.Of(rig.Step{By: 'c'}))
			ThenState(s.InTenant("acme"), o.counters, "c", rig.Count{Total: 1})
			ThenTenantRows(s, o.last, map[string]map[string]int64{"acme": {"last": 5}, "zeta": {"last": 'c'}})
			var table []int64
			WriteTables(s, o.table, &table)
			WriteTables(s, o.table, &table)
			assert.Equal(t, []int64{1, 0, 5, 0, 'c'}, table)
			s.When(add("sleep"))
		},
	} {
		t.Run(want, func(t *testing.T) { assert.Regexp(t, want, failureOf(t, o.config, scenario)) })
	}
}

func TestARealSocketThatStopsTheClockIsNamed(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", silent.Addr().String())
	require.NoError(t, err)
	defer time.AfterFunc(rig.Patience, func() { _ = conn.Close() }).Stop()
	o := newOutside(func(context.Context, string) (int64, error) {
		time.Sleep(time.Minute)
		_, _ = conn.Read(make([]byte, 1))
		return 1, nil
	})

	sockets, reports := new(socketWatch), make(chan string, 1)
	defer sockets.start(5*time.Millisecond, func(message string) {
		reports <- message
		_ = conn.Close()
	})()
	synctest.Test(t, func(t *testing.T) {
		play(t, sockets, o.config, func(s *Scenario) { s.When(o.Add.To("c", rig.Step{Tag: "charge"})).Advance(time.Hour) })
	})
	require.Len(t, reports, 1)
	require.Regexp(t, `(?s)real socket.*StubStep.*strict_test.go`, <-reports)
}
