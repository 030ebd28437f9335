package troupetest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing/synctest"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/model"
	"github.com/troupe/troupe/internal/base/panics"
	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/declarations"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store"
	"github.com/troupe/troupe/store/memory"
)

// ThenErased checks that forgetting and deleting have left none of the texts, in upper or lower case, in any tenant:
// not in an id, event, timer, reply, rejection or origin, and not in a row or its key. So it finds a field that
// lacks its mark, and a value that a saga has copied to another aggregate.
//
// It then builds the projections' rows anew from the erased events, and fails if one cannot take those.
func (s *Scenario) ThenErased(texts ...string) *Scenario {
	s.t.Helper()
	s.endStep()
	if len(texts) == 0 || slices.Contains(texts, "") {
		s.t.Fatal("ThenErased needs texts to look for")
	}
	log := s.erasedLog()
	for i := range log {
		record := &log[i]
		where := fmt.Sprintf("%s at version %d", record.Ref, record.Version)
		s.lookFor(texts, "an id of "+where, []byte(record.Ref.ID+" "+record.RequestID))
		s.lookFor(texts, "the origin of "+where, record.Origin)
		s.lookFor(texts, "the reply of "+where, record.Reply)
		s.lookFor(texts, "a rejection of "+where, record.Rejection)
		for _, event := range record.Events {
			s.lookFor(texts, fmt.Sprintf("the event %q of %s", event.Name, where), event.Data)
		}
	}
	for cells, err := range store.CellPages(s.t.Context(), s.store, store.Range{Prefix: "row/", Limit: 1024}) {
		s.must(err)
		for _, cell := range cells {
			s.lookFor(texts, "a row", slices.Concat([]byte(cell.Key+" "), cell.Value))
		}
	}
	s.rebuildFrom(log)
	return s
}

func (s *Scenario) lookFor(texts []string, where string, stored []byte) {
	s.t.Helper()
	for _, text := range texts {
		quoted, err := strictjson.Marshal(&text)
		s.must(err)
		for _, form := range [][]byte{[]byte(text), quoted[1 : len(quoted)-1]} {
			if bytes.Contains(bytes.ToLower(stored), bytes.ToLower(form)) {
				s.t.Fatalf("%q is still in %s: %s", text, where, stored)
			}
		}
	}
}

// erasedLog returns the log as it is once all erasures so far are complete.
func (s *Scenario) erasedLog() []store.Record {
	log, ledger, latest := s.log(0), s.ledger(), map[domain.Ref]aggregate.Erasure{}
	for i := range log {
		latest[log[i].Ref] = latest[log[i].Ref].Then(log[i : i+1])
	}
	for i := range log {
		if erasure := latest[log[i].Ref]; erasure.Covers(&log[i]) {
			var err error
			log[i], err = erasure.Erase(&log[i], ledger.Marks(log[i].Ref.Kind))
			s.must(err)
		}
	}
	return log
}

func (s *Scenario) ledger() *declarations.Ledger {
	ledger, err := declarations.Read(s.t.Context(), s.store)
	s.must(err)
	return ledger
}

// rebuildFrom runs the projections that have rows over a log, on a node and a store of their own.
func (s *Scenario) rebuildFrom(log []store.Record) {
	s.t.Helper()
	ctx, config := s.t.Context(), s.config
	config.Store, _ = memory.NewPartitioned(1)
	config.Sagas = nil
	config.Projections = slices.DeleteFunc(slices.Clone(config.Projections), func(p saga.AnyProjection) bool { return p.Spec().Tables != nil })
	results, err := config.Store.Append(ctx, []store.Append{{Records: log, Copy: true}})
	s.must(err)
	s.must(results[0].Err)
	node, err := troupe.Start(ctx, config)
	s.must(err)
	defer func() { s.must(node.Stop(ctx)) }()
	synctest.Wait()
	parked, err := node.Parked(ctx)
	s.must(err)
	for _, p := range parked {
		if strings.Contains(p.Subscription, "@") && !s.expectedParked[p.Subscription+" "+p.Ref.String()] {
			s.t.Fatalf("once it is rebuilt from erased events, %s parks %s: %s", p.Subscription, p.Ref, p.Reason)
		}
	}
}

// rehearseForgetting applies events without their personal fields, as each load does once their aggregate is forgotten.
func rehearseForgetting(declared *model.Aggregate, events []store.Event, marks *declarations.Marks) error {
	if !slices.ContainsFunc(events, func(event store.Event) bool { return marks.Has(deploy.Event, event.Name) }) {
		return nil
	}
	state := declared.State.New()
	for _, event := range events {
		if err := panics.Catch(func() error {
			data, err := marks.Mask(deploy.Event, event.Name, event.Data)
			if err != nil {
				return err
			}
			value, err := declared.Appliers[event.Name].Read(event.Name, data, nil)
			if err == nil {
				declared.Appliers[event.Name].Apply(state, value)
			}
			return err
		}); err != nil {
			return fmt.Errorf("once it is forgotten, its personal fields are zero, and the event %q cannot be applied: %w", event.Name, err)
		}
	}
	return nil
}
