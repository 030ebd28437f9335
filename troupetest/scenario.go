// Package troupetest tests aggregates, sagas, projections and timers in the form
// given, when, then.
//
// A scenario runs a real node on an in-memory store, inside a [synctest] bubble. So each step returns only when all
// of its effects have happened, and the clock moves only when the test advances it. Other services are stubs.
//
// [Run] gives a test its [Scenario]. [Scenario.Given] stores an aggregate's past.
// [Scenario.When], [Scenario.WhenEvents] and [Scenario.Advance] are the steps, and
// what starts with Then checks the last one. [Stub] answers for another service,
// and [StubStep] for an outside system.
//
// A scenario also finds mistakes in an aggregate's functions. It fails if a decide
// function changes its state, or if a decide or apply function waits, as one does that
// calls the node. At its end it applies the stored events again, a day later, and
// fails if an apply function then gives another state.
package troupetest

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// Scenario is one run of a service. It works in the default tenant, until [Scenario.InTenant].
//
// Its steps are When, WhenEvents and Advance. The methods that start with Then check what the last step caused, and
// fail the test with a diff on a mismatch. The test also fails on an error that no ThenRejected expects, and on a
// parked aggregate that no ThenParked expects.
type Scenario struct {
	t      testing.TB
	config troupe.Config
	store  *memory.Store
	peers  *peers
	node   *troupe.Node      // nil until the first step or check
	tenant string            // empty until InTenant
	sender *domain.Principal // nil for the service itself

	handlers *handlers
	tables   tables
	sockets  *socketWatch
	// steps has a [stepStub] by name, and answering is full while one is called.
	steps     sync.Map
	answering chan struct{}

	// These fields describe the last step.
	since      uint64 // the log's head before it
	result     domain.Result
	unexpected error // its command's error, until that is checked
	// expectedParked holds the subscriptions and aggregates that ThenParked has named.
	expectedParked map[string]bool
	// mistake is set by the node's goroutines, as when an aggregate's function has waited.
	mistake atomic.Pointer[error]
}

// Run runs a scenario for the aggregates, sagas and projections of a config. Its
// store, ports and peers are replaced. A handler that fails gets no second
// attempt, so that the test shows why at once. Handlers that are still running at the end get a day to return.
//
// The clock cannot move while a goroutine of the scenario waits for a real socket. After 10 s of that, Run panics with its stack.
func Run(t *testing.T, config troupe.Config, scenario func(s *Scenario)) {
	t.Helper()
	sockets := new(socketWatch)
	defer sockets.start(sampleInterval, func(message string) { panic(t.Name() + ": " + message) })() // nothing else can end a bubble that is stuck
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		play(t, sockets, config, scenario)
	})
}

func play(tb testing.TB, sockets *socketWatch, config troupe.Config, scenario func(s *Scenario)) {
	tb.Helper()
	s := &Scenario{t: tb, peers: &peers{decided: map[string]message.Outcome{}}, expectedParked: map[string]bool{}}
	s.handlers, s.sockets, s.answering, s.tables.unwritten = newHandlers(), sockets, make(chan struct{}, 1), map[string][]write{}
	sockets.enter()
	s.store, _ = memory.NewPartitioned(1) // one log has everything in order, and one owner runs all aggregates
	s.config = troupe.Config{
		Service: config.Service, Aggregates: s.timed(config.Aggregates), Sagas: s.adoptSagas(config.Sagas), Projections: s.adoptProjections(config.Projections),
		SnapshotInterval: config.SnapshotInterval, Store: s.store, StateCheck: troupe.CheckEachCommand,
		Resolver: s.peers, HTTPClient: &http.Client{Transport: s.peers},
		Timeouts: troupe.Timeouts{Poll: math.MaxInt64 / 2}, // there is no other node, and a year must pass quickly
		Logger:   slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	s.config.Subscriptions.Attempts, s.config.Subscriptions.OverloadAttempts = 1, 1
	defer s.stop()
	scenario(s)
	s.endStep()
	s.awaitHandlers()
	s.endStep()
	s.rehearse()
}

// Given stores one commit as part of an aggregate's history. Projections see it, but sagas do only if they are
// declared FromStart. It must come before the first step.
func (s *Scenario) Given(id string, events domain.Events) *Scenario {
	s.t.Helper()
	if s.node != nil {
		s.t.Fatal("Given must come before the first step or check")
	}
	s.commit(id, events)
	return s
}

// When sends a command.
func (s *Scenario) When(request domain.Request) *Scenario {
	s.t.Helper()
	s.beginStep()
	ctx := s.t.Context()
	if request.Tenant = cmp.Or(request.Tenant, s.tenant); s.sender != nil {
		sender := *s.sender
		sender.Tenant = cmp.Or(sender.Tenant, s.tenant)
		ctx = troupe.As(ctx, sender)
	}
	s.result, s.unexpected = s.node.Send(ctx, request)
	synctest.Wait()
	return s
}

// WhenEvents stores one commit of an aggregate without running a command, so that sagas and projections react to it.
func (s *Scenario) WhenEvents(id string, events domain.Events) *Scenario {
	s.t.Helper()
	s.beginStep()
	s.stop()
	s.since = s.commit(id, events)
	s.start()
	return s
}

// Advance moves the clock forward, and fires the timers that become due.
func (s *Scenario) Advance(d time.Duration) *Scenario {
	s.t.Helper()
	s.beginStep()
	time.Sleep(d)
	synctest.Wait()
	return s
}

// Node returns the scenario's node, for code under test that needs one. [Scenario.WhenEvents]
// replaces the node, so that code should ask each time. It is nil before the first step.
func (s *Scenario) Node() *troupe.Node { return s.node }

func (s *Scenario) beginStep() {
	s.t.Helper()
	s.endStep()
	s.since, s.result = s.head().Position, domain.Result{}
	s.peers.forget()
}

// endStep fails the test for whatever went wrong and was not expected.
func (s *Scenario) endStep() {
	s.t.Helper()
	s.sockets.noteProgress()
	s.start()
	if err := s.mistake.Load(); err != nil {
		s.t.Fatal(*err)
	}
	if s.unexpected != nil {
		s.t.Fatalf("the command did not succeed: %v", s.unexpected)
	}
	for _, p := range s.parked() {
		if !s.expectedParked[p.Subscription+" "+p.Ref.String()] {
			s.t.Fatalf("%s has parked %s: %s", p.Subscription, p.Ref, p.Reason)
		}
	}
}

func (s *Scenario) start() {
	s.t.Helper()
	if s.node == nil {
		node, err := troupe.Start(s.t.Context(), s.config)
		s.must(err)
		s.node = node
		synctest.Wait()
	}
}

func (s *Scenario) stop() {
	s.t.Helper()
	if node := s.node; node != nil {
		s.node = nil
		s.must(node.Stop(context.Background()))
	}
}

// commit appends events to the log, and returns their position.
func (s *Scenario) commit(id string, events domain.Events) uint64 {
	s.t.Helper()
	if len(events) == 0 || events[0].IsReply() {
		s.t.Fatal("a commit needs an event")
	}
	head := s.head()
	record := store.Record{
		Ref: s.kindOf(events[0].Kind).Ref(id), Version: 1, Time: time.Now().UnixMilli(), Command: "given",
		CommandID: fmt.Sprint("given-", head.Position), RequestID: fmt.Sprint("given-", head.Position),
	}
	record.Ref.Tenant = s.currentTenant()
	for _, earlier := range s.log(0) {
		if earlier.Ref == record.Ref {
			record.Version = earlier.Version + 1
		}
	}
	for _, event := range events {
		if event.Timer != nil || event.IsReply() || event.Kind != events[0].Kind {
			s.t.Fatal("the events of a commit are those of one aggregate; to set a timer or get a reply, send a command")
		}
		data, err := strictjson.Marshal(event.Value)
		s.must(err)
		record.Events = append(record.Events, store.Event{Name: event.Type.Stored, Data: data})
	}
	results, err := s.store.Append(s.t.Context(), []store.Append{{Base: head, Token: head.Position, Records: []store.Record{record}}})
	s.must(err)
	s.must(results[0].Err)
	return results[0].Head.Position
}

func (s *Scenario) kindOf(name string) domain.Kind {
	s.t.Helper()
	for _, aggregate := range s.config.Aggregates {
		if aggregate != nil && aggregate.Kind().String() == name {
			return aggregate.Kind()
		}
	}
	s.t.Fatalf("the config has no aggregate %s", name)
	return domain.Kind{}
}

func (s *Scenario) head() store.Head {
	heads, err := s.store.Heads(s.t.Context())
	s.must(err)
	return heads[0]
}

// log returns the records beyond a position.
func (s *Scenario) log(after uint64) (records []store.Record) {
	for {
		tail, err := store.ReadTail(s.t.Context(), s.store, store.Span{After: after + uint64(len(records)), Limit: math.MaxInt})
		if s.must(err); len(tail.Records) == 0 {
			return records
		}
		records = append(records, tail.Records...)
	}
}

func (s *Scenario) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
