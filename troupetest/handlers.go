package troupetest

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/troupe/troupe/internal/subscription/spec"
	"github.com/troupe/troupe/saga"
)

// handlerTimeout is how far the clock moves, at the end of a scenario, for handlers that have not returned.
const handlerTimeout = 24 * time.Hour

// handlers knows which functions of sagas and projections are running.
type handlers struct {
	mu      sync.Mutex
	running map[*spec.Delivery]runningHandler
	// returned has a value once one has returned.
	returned chan struct{}
}

type runningHandler struct {
	subscription string
	*spec.Delivery
	began time.Time
}

func newHandlers() *handlers {
	return &handlers{running: map[*spec.Delivery]runningHandler{}, returned: make(chan struct{}, 1)}
}

func (h *handlers) list() []runningHandler {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.running))
}

func (h *handlers) begin(handler runningHandler) (end func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.running[handler.Delivery] = handler
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.running, handler.Delivery)
		select {
		case h.returned <- struct{}{}:
		default:
		}
	}
}

// adopt changes the copy of a subscription, so that the scenario follows its handlers and stubs their steps.
// Its own policy gets it no second attempt either: a failure that waited for one would leave the test green.
func (s *Scenario) adopt(subscription *spec.Subscription) {
	name := subscription.NameAt(subscription.Revision)
	subscription.Policy.Attempts, subscription.Policy.OverloadAttempts = 0, 0
	subscription.Reactions = slices.Clone(subscription.Reactions)
	for i, reaction := range subscription.Reactions {
		subscription.Reactions[i].Handle = func(ctx context.Context, d spec.Delivery) error {
			defer s.handlers.begin(runningHandler{name, &d, time.Now()})()
			switch scope := d.Scope.(type) {
			case spec.Handling:
				d.Scope = stubbedHandling{scope, s, d.Commit.Ref.ID}
			case *transaction:
				scope.keep(name, reaction, d)
				return nil
			}
			return reaction.Handle(ctx, d)
		}
	}
}

func (s *Scenario) adoptSagas(sagas []*saga.Saga) (adopted []*saga.Saga) {
	for _, declared := range sagas {
		if declared != nil { // the start reports a nil one
			declared = new(*declared)
			s.adopt(&declared.Spec().Subscription)
		}
		adopted = append(adopted, declared)
	}
	return adopted
}

type adoptedProjection struct{ spec spec.Projection }

// Spec implements [saga.AnyProjection].
func (p *adoptedProjection) Spec() *spec.Projection { return &p.spec }

func (s *Scenario) adoptProjections(projections []saga.AnyProjection) (adopted []saga.AnyProjection) {
	for _, declared := range projections {
		if declared != nil {
			own := &adoptedProjection{*declared.Spec()}
			if s.adopt(&own.spec.Subscription); own.spec.Tables != nil {
				own.spec.Tables = s.tables.transactions
			}
			declared = own
		}
		adopted = append(adopted, declared)
	}
	return adopted
}

// awaitHandlers moves the clock until no handler is running, so that one which fails late still fails the test.
func (s *Scenario) awaitHandlers() {
	s.t.Helper()
	ended, patience := time.Now(), time.NewTimer(handlerTimeout)
	defer patience.Stop()
	for synctest.Wait(); len(s.handlers.list()) > 0; synctest.Wait() {
		select {
		case <-s.handlers.returned:
		case <-patience.C:
			synctest.Wait()
			for _, h := range s.handlers.list() {
				if h.began.Sub(ended) < handlerTimeout/2 { // a recurring timer may always have a younger one running
					s.t.Fatalf("the handler of %s for %s has not returned, %s after the scenario's end", h.subscription, h.Commit.Ref, handlerTimeout)
				}
			}
			return
		}
	}
}
